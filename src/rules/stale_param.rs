//! `stale-param`: a `@param` tag names something that is not a parameter, or names one twice.
//!
//! The fix keeps the description and gives it to an undocumented parameter, found by the change itself, then by
//! spelling, then by position. Without one, it removes the tag.

use super::{Remedy, Rule, Subject, Violation, head};
use crate::java::{Method, MethodKind};
use crate::javadoc::{Javadoc, Slot, Tag};

/// Where one of these follows `@param`, the author forgot the name and began the description.
const OPENING_WORDS: [&str; 9] = ["the", "a", "an", "if", "true", "whether", "this", "to", "of"];
const MIN_SPELLING_SIMILARITY: f64 = 0.6;

/// A tag that documents nothing.
struct Stray<'doc> {
    index: usize,
    /// Its place among the tags of its kind: those for parameters, or those for type parameters.
    place: usize,
    tag: &'doc Tag,
    is_repeat: bool,
    partner: Option<String>,
}

pub(super) fn check(subject: &Subject, doc: &Javadoc, earlier: Option<&Subject>) -> Vec<Violation> {
    let mut strays = strays(subject, doc);
    let mut free: Vec<String> =
        names(subject.method).filter(|name| !subject.has_tag(&Slot::Param(name.clone()))).collect();
    let earlier_place = |name: &str| earlier.and_then(|earlier| place(earlier.method, name));
    let is_added = |name: &str| earlier_place(name).is_none();

    let by_change = |stray: &Stray, name: &str| {
        let type_of = |method: &Method, name: &str| {
            method.parameters.iter().find(|own| own.name == name).map(|own| own.type_name.clone())
        };
        let Some(earlier) = earlier.filter(|_| !is_added(&stray.tag.subject) && is_added(name)) else { return 0.0 };
        let same_place = earlier_place(&stray.tag.subject) == place(subject.method, name)
            && is_type(name) == is_type(&stray.tag.subject);
        let same_type = !is_type(name) && type_of(earlier.method, &stray.tag.subject) == type_of(subject.method, name);
        // A parameter of the same type elsewhere in the list is a rename only if the list kept its length.
        let kept_length = earlier.method.parameters.len() == subject.method.parameters.len();
        f64::from(u8::from(same_place && same_type) + u8::from(same_type && (same_place || kept_length)))
    };
    let by_spelling = |stray: &Stray, name: &str| {
        let bare = |name: &str| name.trim_matches(['<', '>', '_']).to_lowercase();
        let (theirs, ours) = (bare(&stray.tag.subject), bare(name));
        let is_part = theirs.len().min(ours.len()) >= 3
            && (theirs.contains(&ours) || ours.contains(&theirs))
            && !forgot_name(stray.tag);
        let similarity = strsim::normalized_damerau_levenshtein(&theirs, &ours).max(if is_part {
            MIN_SPELLING_SIMILARITY
        } else {
            0.0
        });
        if similarity >= MIN_SPELLING_SIMILARITY && !stray.is_repeat { similarity } else { 0.0 }
    };
    let by_position = |stray: &Stray, name: &str| {
        // A parameter that this change removed has not become one that was there beside it.
        let were_both_there = !stray.is_repeat && !is_added(&stray.tag.subject) && !is_added(name);
        f64::from(
            is_type(name) == is_type(&stray.tag.subject)
                && place(subject.method, name) == Some(stray.place)
                && !were_both_there,
        )
    };
    for evidence in [&by_change as &dyn Fn(&Stray, &str) -> f64, &by_spelling, &by_position] {
        for stray in strays.iter_mut().filter(|stray| stray.partner.is_none()) {
            let scores = free.iter().map(|name| evidence(stray, name)).enumerate().rev();
            let best = scores.filter(|&(_, score)| score > 0.0).max_by(|a, b| a.1.total_cmp(&b.1));
            stray.partner = best.map(|(index, _)| free.remove(index));
        }
    }

    let old_strays = earlier.and_then(|earlier| Some(self::strays(earlier, earlier.doc.as_ref()?))).unwrap_or_default();
    let violation = |stray: Stray| {
        let (name, method) = (&stray.tag.subject, &subject.method.name);
        let message = match &stray.partner {
            _ if name.is_empty() => format!("a `@param` of `{method}` names no parameter"),
            _ if stray.is_repeat => format!("the Javadoc of `{method}` has `@param {name}` twice"),
            Some(partner) => format!("`{method}` has no parameter `{name}`; it looks like `{partner}`"),
            None => format!("`{method}` has no parameter `{name}`"),
        };
        let is_old = old_strays.iter().any(|old| old.tag.subject == *name);
        let violation = Violation { is_old, ..Violation::new(Rule::StaleParam, &head(stray.tag), message) };
        match stray.partner {
            Some(partner) if forgot_name(stray.tag) && is_added(name) => {
                Violation { remedy: Some(Remedy::NameTag(stray.index, partner)), ..violation }
            }
            Some(partner) => Violation { remedy: Some(Remedy::RenameTag(stray.index, partner)), ..violation },
            None => violation.removing(stray.index, doc, !stray.is_repeat && !is_added(name)),
        }
    };
    strays.into_iter().map(violation).collect()
}

fn strays<'doc>(subject: &Subject, doc: &'doc Javadoc) -> Vec<Stray<'doc>> {
    let mut known: Vec<String> = names(subject.method).collect();
    if subject.method.kind == MethodKind::CompactConstructor {
        known.extend(
            subject.file.owner(subject.method).record_components.iter().map(|component| component.name.clone()),
        );
    }
    let (mut seen, mut counts, mut strays) = (Vec::new(), [0, 0], Vec::new());
    for (index, tag) in doc.tags.iter().enumerate().filter(|(_, tag)| tag.name == "param") {
        let count = &mut counts[usize::from(is_type(&tag.subject))];
        let is_repeat = seen.contains(&&tag.subject);
        if is_repeat || !known.contains(&tag.subject) {
            strays.push(Stray { index, place: *count, tag, is_repeat, partner: None });
        } else {
            seen.push(&tag.subject);
        }
        *count += 1;
    }
    strays
}

fn names(method: &Method) -> impl Iterator<Item = String> {
    Slot::of_signature(method)
        .into_iter()
        .filter_map(|slot| if let Slot::Param(name) = slot { Some(name) } else { None })
}

fn place(method: &Method, name: &str) -> Option<usize> {
    match name.strip_prefix('<').and_then(|name| name.strip_suffix('>')) {
        Some(name) => method.type_parameters.iter().position(|own| own == name),
        None => method.parameters.iter().position(|own| own.name == name),
    }
}

fn is_type(name: &str) -> bool {
    name.starts_with('<')
}

fn forgot_name(tag: &Tag) -> bool {
    // `@param a the first value` names a parameter `a`, and `@param a value` does not.
    let is_opening = |word: &str| OPENING_WORDS.contains(&word.to_lowercase().as_str());
    let next_word = tag.text.split_whitespace().next();
    tag.subject.is_empty()
        || is_opening(&tag.subject) && next_word.is_some_and(|next| tag.subject.len() > 2 || !is_opening(next))
}
