//! Small, certain corrections of the model's prose.

use std::collections::BTreeSet;

/// Verbs that often open a summary and are rarely a noun there.
const VERBS: &str = "\
    abbreviate accept acquire add adjust advance allocate allow append apply ask assert assign attach attempt \
    authenticate await bind build calculate call cancel change check clean clear clone close collect combine compare \
    compile compute concatenate configure connect construct consume convert copy count create decode define delete \
    describe deserialize destroy detach detect determine disable disconnect dispatch do draw drop dump emit enable \
    encode enqueue ensure escape evaluate execute expand expect extract fetch fill filter find finish fire flatten \
    flush format generate get give handle ignore increment indicate initialise initialize inject insert install \
    instantiate invert invoke iterate join keep load locate log look make mark merge migrate minimize move multiply \
    negate normalize notify obtain open parse perform populate prepare print process produce propagate provide publish \
    push put read rebind receive record reduce refresh register release remove rename render replace report reset \
    resolve restart restore resume retrieve return run save scan schedule search select send serialize set show shut \
    skip solve sort specify split start stop store submit subtract take tell test throw tokenize transform translate \
    transpose trim try turn unbind unregister unwrap update use validate verify visit wait wrap write";

/// Whether `summary` opens with a command, as in "add an item".
pub(super) fn is_imperative(summary: &str) -> bool {
    let mut words = summary.split(' ');
    // "set of keys" and "copy constructor" are no commands.
    words.next().is_some_and(is_verb)
        && !words.next().is_some_and(|next| ["of", "constructor", "method", "is"].contains(&next))
}

/// "create and return a copy" becomes "creates and returns a copy".
pub(super) fn third_person(summary: &str) -> String {
    if !is_imperative(summary) {
        return summary.to_owned();
    }
    let mut words: Vec<String> = summary.split(' ').map(str::to_owned).collect();
    // After an infinitive or in a clause, a further verb belongs to that.
    let clause = words
        .iter()
        .position(|word| ["to", "that", "which", "will", "can"].contains(&word.as_str()))
        .unwrap_or(words.len());
    for index in 0..clause {
        let takes_object = words
            .get(index + 1)
            .is_some_and(|next| ["a", "an", "the", "it", "them", "its", "all"].contains(&next.as_str()));
        let is_joined =
            index >= 2 && ["and", "or", "then"].contains(&words[index - 1].as_str()) && (index == 2 || takes_object);
        if (index == 0 || is_joined) && is_verb(&words[index]) {
            words[index] = inflected(&words[index]);
        }
    }
    words.join(" ")
}

/// Gives each name in `prose` the spelling that it has in `names`, and backticks if it cannot be an English word.
pub(super) fn mark_names(prose: &str, names: &BTreeSet<String>) -> String {
    let real = |text: &str| {
        let joined = text.replace(' ', "");
        // `Cart` and `cart` are both right in their places, so the first letter is never changed.
        let is_it = |name: &&String| name.eq_ignore_ascii_case(&joined) && name.bytes().next() == joined.bytes().next();
        names.get(text).or_else(|| names.iter().find(is_it)).cloned()
    };
    let mark = |word: &str| {
        let name = word.trim_end_matches([',', ';', ':']);
        real(name)
            .filter(|_| is_compound(name))
            .map_or(word.to_owned(), |real| format!("`{real}`{}", &word[name.len()..]))
    };
    let spans = prose.split('`').enumerate().map(|(index, span)| match index % 2 {
        0 => span.split(' ').map(mark).collect::<Vec<_>>().join(" "),
        _ => real(span).unwrap_or(span.to_owned()),
    });
    spans.collect::<Vec<_>>().join("`")
}

/// Whether `word` is spelled as only a name is, like `maxSize` or `MAX_SIZE`.
pub(super) fn is_compound(word: &str) -> bool {
    let has_hump = word.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    (has_hump || word.trim_matches('_').contains('_')) && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_verb(word: &str) -> bool {
    VERBS.split(' ').any(|verb| verb == word)
}

fn inflected(verb: &str) -> String {
    match verb.strip_suffix('y') {
        Some(root) if !root.ends_with(['a', 'e', 'o', 'u']) => format!("{root}ies"),
        _ if ["s", "sh", "ch", "x", "o"].iter().any(|ending| verb.ends_with(ending)) => format!("{verb}es"),
        _ => format!("{verb}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_become_statements() {
        for (command, statement) in [
            ("create and return a copy", "creates and returns a copy"),
            ("flush the stream and close it", "flushes the stream and closes it"),
            ("try to open and read the file", "tries to open and read the file"),
            ("copy the start and stop times", "copies the start and stop times"),
            ("consume an integer", "consumes an integer"),
            ("copy constructor", "copy constructor"),
        ] {
            assert_eq!(third_person(command), statement);
        }
    }

    #[test]
    fn only_real_names_are_marked() {
        let names = ["maxSize".to_owned(), "size".to_owned(), "ASTnode".to_owned()].into();
        assert_eq!(mark_names("an `As tnode` or AstNode", &names), "an `ASTnode` or `ASTnode`");
        assert_eq!(
            mark_names("the size of maxSize, `a maxSize` or minSize", &names),
            "the size of `maxSize`, `a maxSize` or minSize"
        );
    }
}
