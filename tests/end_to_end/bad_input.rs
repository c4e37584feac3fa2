//! Input that is broken, or at and past the limits.

use comgen::java::{MAX_FILE_BYTES, MAX_PUNCTUATION, MAX_TYPE_NESTING};

use crate::sandbox::{Sandbox, class};

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_run_goes_on() {
    let nested = |depth: usize| "class N { ".repeat(depth) + &"}".repeat(depth);
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for (content, cause) in [
        (utf16("\u{feff}class B {}"), "UTF-16"),
        (utf16("class B {}"), "UTF-16"),
        (b"\xCA\xFE\xBA\xBE\0\0\0\x41".to_vec(), "binary"),
        (b"class B {\r  void f() {}\r}\r".to_vec(), "carriage return"),
        (vec![b' '; MAX_FILE_BYTES + 1], "16 MiB"),
        ("1,".repeat(MAX_PUNCTUATION + 1).into(), "punctuation"),
        (nested(MAX_TYPE_NESTING + 1).into(), "nested deeper"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("A.java", class("public void f() {}"));
        sandbox.write("B.java", &content);
        sandbox.write("C.java", nested(MAX_TYPE_NESTING));
        sandbox.write("Empty.java", "");
        let report = sandbox.report(&["."]);
        assert_eq!((report["findings"].as_array().unwrap().len(), report["skipped"].as_array().unwrap().len()), (1, 1));
        assert_eq!(report["skipped"][0]["path"], "B.java");
        assert!(report["skipped"][0]["reason"].as_str().unwrap().contains(cause), "{report}");
    }
}

#[test]
fn the_parts_that_parsed_are_checked_and_a_broken_method_is_never_edited() {
    let sandbox = Sandbox::new();
    sandbox.write("A.java", class("public void fine() {}\npublic void broken() { int x = ; }"));
    assert_eq!(sandbox.findings(&["."]), ["missing-javadoc A.fine()", "missing-javadoc A.broken()"]);
    let run = sandbox.apply(&["."]);
    assert!(run.stdout.contains("syntax error on line 5") && run.stdout.contains("A.java:6:"), "{}", run.stdout);
    assert_eq!(sandbox.findings(&["."]), ["missing-javadoc A.broken()"]);
}

#[test]
fn deep_and_long_code_is_documented() {
    let deep = format!("public int deep() {{ return {}1{}; }}", "(".repeat(20_000), ")".repeat(20_000));
    let long = format!("public String chain() {{ return \"a\"{}; }}", " + \"b\"".repeat(20_000));
    let wide =
        format!("public void wide({}) {{}}", (0..40).map(|n| format!("int p{n}")).collect::<Vec<_>>().join(", "));
    let sandbox = Sandbox::new();
    sandbox.write("A.java", class(&[deep, long, wide].join("\n")));
    assert_eq!(sandbox.apply(&["."]).code, 0);
    sandbox.assert_clean(&["."]);
}

#[test]
fn a_name_in_another_encoding_is_reported_and_not_guessed() {
    let source = b"public class A { public void f(int gr\xF6\xDFe) {} }";
    let sandbox = Sandbox::new();
    sandbox.write("A.java", source);
    assert!(sandbox.apply(&["."]).stdout.contains("not valid UTF-8"));
    assert_eq!(sandbox.bytes("A.java"), source);
}
