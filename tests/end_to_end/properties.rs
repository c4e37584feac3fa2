//! Seeded random tests of the Javadoc parser, the editor and the text encoding.

use comgen::analysis::verify;
use comgen::java::{JavaFile, TripleSlash};
use comgen::javadoc::{Editor, Javadoc, Slot, Style};
use comgen::model::config::Encoding;
use comgen::model::vocabulary::Vocabulary;
use fastrand::Rng;

use crate::sandbox::{Sandbox, run};

const COMMENT_PARTS: [&str; 30] = [
    "\n * ",
    "\n * ",
    "\n * ",
    "\n",
    "\r\n\t*",
    " ",
    " ",
    "*",
    "word",
    "Other.",
    "é",
    "@param a ",
    "@param <T> ",
    "@param gone ",
    "@param",
    "@return ",
    "@throws IOException ",
    "@exception",
    "@see B",
    "@",
    "{@code ",
    "{@link",
    "}",
    "{",
    "<p>",
    "<",
    "```",
    "\n *\n * ",
    ".",
    "@since 1",
];
const HOSTILE_PARTS: [&str; 26] = [
    "*/",
    "*",
    "/",
    "\\u002a\\u002f",
    "\\",
    "u000a",
    "@deprecated",
    "@param x",
    "{@link X}",
    "{",
    "}",
    "<b>",
    "</p>",
    "<",
    ">",
    "&",
    "&amp;",
    "`",
    "`",
    " ",
    " ",
    " ",
    "\n",
    "é",
    "word",
    "averyveryverylongwordthatforcesalinebreak",
];

fn text(random: &mut Rng, parts: &[&str], most: usize) -> String {
    (0..random.usize(..=most)).map(|_| *random.choice(parts).unwrap()).collect()
}

fn style() -> Style {
    Style::of(&JavaFile::parse(Vec::new(), TripleSlash::Comment).unwrap(), 40)
}

fn in_class(comment: &[u8]) -> Vec<u8> {
    [b"class A {\n  ", comment, b"\n  int f(int a, int b) { return 0; }\n}\n"].concat()
}

fn words(comment: &[u8]) -> Vec<Vec<u8>> {
    Javadoc::parse(comment, 0..comment.len()).words(comment).map(<[u8]>::to_vec).collect()
}

#[test]
fn adding_a_tag_to_any_comment_keeps_its_words_and_the_code() {
    let order = [Slot::Param("a".into()), Slot::Param("b".into()), Slot::Return];
    for seed in 0..4000 {
        let mut random = Rng::with_seed(seed);
        let inside = text(&mut random, &COMMENT_PARTS, 14);
        let comment =
            if random.bool() { format!("/**{inside}*/") } else { format!("/// {}", inside.replace('\n', "\n///")) }
                .into_bytes();
        let mut editor = Editor::new(Some(&comment), b"  ", "\n", style());
        editor.write(&order[1], "fresh", &order);
        let edited = editor.finish(true);
        let context =
            format!("seed {seed}:\n{}\n{}", String::from_utf8_lossy(&comment), String::from_utf8_lossy(&edited));

        verify(&in_class(&comment), &in_class(&edited)).expect(&context);
        assert!(Javadoc::parse(&edited, 0..edited.len()).tag(&order[1]).is_some(), "{context}");
        let mut kept = words(&edited);
        let added = kept.windows(3).position(|run| run == [&b"@param"[..], b"b", b"fresh"]).expect(&context);
        kept.drain(added..added + 3);
        assert_eq!(kept, words(&comment), "{context}");
    }
}

#[test]
fn removing_a_tag_from_any_comment_takes_only_its_words() {
    for seed in 0..4000 {
        let mut random = Rng::with_seed(seed);
        let comment = format!("/**{}*/", text(&mut random, &COMMENT_PARTS, 14)).into_bytes();
        let doc = Javadoc::parse(&comment, 0..comment.len());
        let Some(index) = random.choice(0..doc.tags.len()) else { continue };
        let mut editor = Editor::new(Some(&comment), b"  ", "\n", style());
        editor.remove_tag(index);
        let edited = editor.finish(true);
        let context =
            format!("seed {seed}:\n{}\n{}", String::from_utf8_lossy(&comment), String::from_utf8_lossy(&edited));

        verify(&in_class(&comment), &in_class(&edited)).expect(&context);
        let is_kept = |word: &&[u8]| !doc.tags[index].range.contains(&(word.as_ptr().addr() - comment.as_ptr().addr()));
        let without_stars = |words: Vec<u8>| words.into_iter().filter(|&byte| byte != b'*').collect::<Vec<u8>>();
        assert_eq!(
            without_stars(words(&edited).concat()),
            without_stars(doc.words(&comment).filter(is_kept).collect::<Vec<_>>().concat()),
            "{context}"
        );
    }
}

#[test]
fn no_prose_can_end_the_comment_add_a_tag_or_break_the_html() {
    let mut members = String::new();
    for seed in 0..600 {
        let mut random = Rng::with_seed(seed);
        let mut editor = Editor::new(None, b"", "\n", style());
        for slot in [Slot::Summary, Slot::Return] {
            editor.write(
                &slot,
                &format!("{}x{}", text(&mut random, &HOSTILE_PARTS, 8), text(&mut random, &HOSTILE_PARTS, 8)),
                &[Slot::Return],
            );
        }
        let comment = editor.finish(true);
        verify(&in_class(b""), &in_class(&comment)).unwrap();
        let comment = String::from_utf8(comment).unwrap();
        assert!(comment.is_ascii() && !comment.contains('\\') && !comment.contains("@dep"), "{comment}");
        assert_eq!(Javadoc::parse(comment.as_bytes(), 0..comment.len()).tags.len(), 1, "{comment}");
        members += &format!("{comment}\nint f{seed}() {{ return 0; }}\n");
    }
    let sandbox = Sandbox::new();
    sandbox.write("A.java", format!("class A {{\n{members}}}"));
    let javac =
        run(sandbox.command("javac").args(["-Werror", "-Xlint:dep-ann", "-Xdoclint:all,-missing", "A.java"]), b"");
    assert_eq!((javac.code, javac.stderr.as_str()), (0, ""));
}

#[test]
fn the_vocabulary_keeps_case_spacing_and_punctuation() {
    let vocabulary = Vocabulary::parse(Encoding::Words, include_str!("../../models/vocabulary.txt")).unwrap();
    let parts = [
        "the",
        "URL",
        "getHTTPHeader",
        "x",
        "A",
        "Zq",
        "MAX_SIZE",
        "42",
        "utf8",
        "`",
        "(",
        ")",
        ".",
        "-",
        "<",
        "{",
        "#",
        "\"",
        "'",
        " ",
        " ",
        " ",
    ];
    for seed in 0..4000 {
        let prose = text(&mut Rng::with_seed(seed), &parts, 12).split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(vocabulary.decode_prose(&vocabulary.encode_target(&prose)), prose, "seed {seed}");
    }
}

#[test]
fn no_damage_to_a_file_crashes_a_command() {
    let (sandbox, source) = (Sandbox::new(), include_bytes!("../../examples/shop/Cart.java"));
    for seed in 0..300 {
        let (mut random, mut damaged) = (Rng::with_seed(seed), source.to_vec());
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..damaged.len());
            let inserted = *random
                .choice(&[&b""[..], b"{", b"}", b"/**", b"*/", b"\"", b"\xE9", b"@", b"(", b"\r", b"<"])
                .unwrap();
            damaged.splice(start..damaged.len().min(start + random.usize(..30)), inserted.iter().copied());
        }
        sandbox.write(&format!("Cart{seed}.java"), damaged);
    }
    for format in ["text", "json"] {
        let run = sandbox.comgen(&["check", ".", "--all-methods", "--format", format]);
        assert_eq!((run.code, run.stderr.as_str()), (1, ""));
    }
}
