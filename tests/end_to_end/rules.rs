//! Each rule with its fix and its defaults.

use crate::sandbox::{Sandbox, applied, assert_like, change, class, findings_in};

#[test]
fn a_new_comment_has_every_part_of_the_signature() {
    let method = "public <T> int count(T first, int limit) throws IOException {
    if (limit < 0) throw new IllegalArgumentException();
    if (limit > 9) throw new FileNotFoundException();
    try { throw new IllegalStateException(); } catch (IllegalStateException e) { }
    Runnable later = () -> { throw new UnsupportedOperationException(); };
    return 0;
}";
    let comment = "/**\n * ….\n *\n * @param <T> …\n * @param first …\n * @param limit …\n * @return …
 * @throws IOException …\n * @throws IllegalArgumentException …\n */";
    assert_like(&applied(&class(method)), &class(&format!("{comment}\n{method}")));
}

#[test]
fn a_placeholder_is_replaced_and_real_tags_stay() {
    let written = applied(&class(
        "/**\n * TODO\n *\n * @param a\n * @param b the second\n * @since 2\n */\npublic void f(int a, int b) {}",
    ));
    assert_like(
        &written,
        &class(
            "/**\n * ….\n *\n * @param a …\n * @param b the second\n * @since 2\n */\npublic void f(int a, int b) {}",
        ),
    );
    assert!(!written.contains("TODO"));
    assert_like(
        &applied(&class("/** @return the size */\npublic int f() { return 1; }")),
        &class("/**\n * ….\n *\n * @return the size\n */\npublic int f() { return 1; }"),
    );
    assert_like(&applied(&class("/** */\npublic void run() {}")), &class("/** …. */\npublic void run() {}"));
}

#[test]
fn a_reminder_in_an_authors_words_is_no_placeholder() {
    assert_eq!(findings_in(&class("/** TODO handle the empty list. */\npublic void f() {}")), [""; 0]);
}

#[test]
fn a_plain_comment_stays_above_the_new_one() {
    assert_like(
        &applied(&class("// Stops the pump at once.\npublic void halt() {}")),
        &class("// Stops the pump at once.\n/** …. */\npublic void halt() {}"),
    );
}

#[test]
fn missing_tags_go_in_their_places() {
    let method = "public int f(int a, int b, int c) throws IOException { return 0; }";
    let before = format!("/**\n * Adds.\n *\n * @param b the  second,\n *          aligned\n * @see B\n */\n{method}");
    let after = format!(
        "/**\n * Adds.\n *\n * @param a …\n * @param b the  second,\n *          aligned\n * @param c …\n * @return …\n * @throws IOException …\n * @see B\n */\n{method}"
    );
    assert_like(&applied(&class(&before)), &class(&after));
}

#[test]
fn a_bare_return_tag_gets_its_text() {
    let source = |text: &str| class(&format!("/**\n * Counts.\n * @return{text}\n */\npublic int f() {{ return 0; }}"));
    assert_like(&applied(&source("")), &source(" …"));
}

#[test]
fn a_summary_only_comment_is_asked_only_for_what_the_change_added() {
    let before = "/** Adds. */\npublic void f(int a) {}";
    assert_eq!(findings_in(&class(before)), [""; 0]);
    change(before, "/** Adds. */\npublic void f(int renamed) { g(); }").assert_clean(&[]);
    change("", before).assert_clean(&[]);

    let sandbox = change(before, "/** Adds. */\npublic void f(int a, int b) {}");
    assert_eq!(sandbox.findings(&[]), ["missing-param A.f(int, int)"]);
    sandbox.apply(&[]);
    sandbox.assert_clean(&["."]);
}

#[test]
fn a_renamed_parameter_keeps_its_description() {
    let doc = |a: &str, b: &str| format!("/**\n * Adds.\n *\n * @param {a} the start\n * @param {b} the name\n */\n");
    let sandbox = change(
        &(doc("x", "y") + "public void f(int x, String y) {}"),
        &(doc("x", "y") + "public void f(String label, int from) {}"),
    );
    sandbox.apply(&[]);
    assert_eq!(sandbox.read("A.java"), class(&(doc("from", "label") + "public void f(String label, int from) {}")));

    let by_spelling = "public void f(String username, int offset) {}";
    assert_eq!(
        applied(&class(&(doc("ofset", "userName") + by_spelling))),
        class(&(doc("offset", "username") + by_spelling))
    );
    let by_position = "public void f(int p, String q) {}";
    assert_eq!(applied(&class(&(doc("start", "name") + by_position))), class(&(doc("p", "q") + by_position)));
}

#[test]
fn a_tag_without_its_name_keeps_its_first_word() {
    let source = |tag: &str| class(&format!("/**\n * Adds.\n * @param {tag}\n */\npublic void f(int size) {{}}"));
    assert_eq!(applied(&source("the new length")), source("size the new length"));
}

#[test]
fn a_described_tag_goes_only_when_the_change_removed_its_subject() {
    let doc = "/**\n * Reads.\n *\n * @param a the first\n * @param b the second\n * @return the count\n * @throws IOException if it fails\n */\n";
    let after = format!("{doc}public void f(int a) {{}}");
    assert_eq!(findings_in(&class(&after)), ["stale-param A.f(int)", "stale-return A.f(int)", "stale-throws A.f(int)"]);
    assert_eq!(applied(&class(&after)), class(&after));

    let sandbox = change(&format!("{doc}public int f(int a, int b) throws IOException {{ return 0; }}"), &after);
    assert_eq!(sandbox.apply(&[]).code, 0);
    assert_eq!(
        sandbox.read("A.java"),
        class("/**\n * Reads.\n *\n * @param a the first\n */\npublic void f(int a) {}")
    );
}

#[test]
fn an_empty_stale_tag_goes_unasked() {
    assert_eq!(
        applied(&class("/**\n * Runs.\n *\n * @param gone\n * @return\n */\nvoid f() {}")),
        class("/** Runs. */\nvoid f() {}")
    );
}

#[test]
fn a_replaced_exception_keeps_its_description() {
    let source = |tag: &str, declared: &str| {
        format!("/**\n * Waits.\n *\n * @throws {tag} if it fails\n */\npublic void f() throws {declared} {{}}")
    };
    let sandbox = change(&source("IOException", "IOException"), &source("IOException", "InterruptedException"));
    sandbox.apply(&[]);
    assert_eq!(sandbox.read("A.java"), class(&source("InterruptedException", "InterruptedException")));
}

#[test]
fn old_debt_is_a_warning_that_is_still_fixed() {
    let sandbox = change("public void f() { a(); }", "public void f() { b(); }\npublic void g() {}");
    assert_eq!(sandbox.findings(&[]), ["missing-javadoc A.f() (warning)", "missing-javadoc A.g()"]);
    assert_eq!(sandbox.findings(&["--strict"]), ["missing-javadoc A.f()", "missing-javadoc A.g()"]);
    sandbox.apply(&[]);
    sandbox.assert_clean(&["."]);
}

#[test]
fn debt_follows_a_rename_but_not_a_method_that_became_public() {
    assert_eq!(
        change("public void f() { a(); }", "public void g() { a(); }").findings(&[]),
        ["missing-javadoc A.g() (warning)"]
    );
    assert_eq!(change("private void f() {}", "public void f() {}").findings(&[]), ["missing-javadoc A.f()"]);
    let partial = "/**\n * Adds.\n * @param a one\n */\n";
    let sandbox = change(
        &format!("{partial}public void f(int a, int b) {{}}"),
        &format!("{partial}public void f(int a, int c) {{}}"),
    );
    assert_eq!(sandbox.findings(&[]), ["missing-param A.f(int, int) (warning)"]);
}

#[test]
fn exempt_methods_need_no_javadoc_unless_all_are_asked_for() {
    let sandbox = Sandbox::new();
    let members = "private void hidden() {}
void local() { new Object() { public void inner() {} }; class L { public void inLocal() {} } }
@Override public void overriding() {}
@Deprecated public void old() {}
public int getSize() { return 1; }
public static void main(String[] args) {}
static class Inner { public void unreachable() {} }";
    sandbox.write("A.java", class(members));
    let other = |package: &str, header: &str| {
        format!("{header}\npackage {package};\npublic class B {{ public void f() {{}} }}")
    };
    sandbox.write("p/internal/B.java", other("p.internal", ""));
    sandbox.write("src/test/java/p/B.java", other("p", ""));
    sandbox.write("src/jmh/java/p/B.java", other("p", ""));
    sandbox.write("g/B.java", other("g", "// Generated by a tool. DO NOT EDIT."));
    sandbox.write("m/module-info.java", "module m { exports open; exports closed to friend; }");
    sandbox.write("m/closed/B.java", other("closed", ""));
    sandbox.assert_clean(&["."]);
    assert_eq!(sandbox.findings(&[".", "--all-methods"]).len(), 14);

    sandbox.write("m/open/B.java", other("open", ""));
    sandbox.write("shop-test/src/main/java/p/test/B.java", other("p.test", ""));
    assert_eq!(sandbox.findings(&["."]), ["missing-javadoc B.f()"; 2]);
}

#[test]
fn a_stale_tag_is_wrong_in_private_code_and_tests() {
    let sandbox = Sandbox::new();
    sandbox.write("src/test/java/A.java", class("/** Runs.\n * @param gone old */\nprivate void f() {}"));
    assert_eq!(sandbox.findings(&["."]), ["stale-param A.f()"]);
}

#[test]
fn the_width_comes_from_other_files_when_a_file_shows_none() {
    let method =
        "public void registerDefaultConnectionPoolListenerFactoryForTheCurrentApplicationContextAndItsParent() {}";
    let sandbox = Sandbox::new();
    sandbox.write("B.java", format!("/**\n{} */\nclass B {{}}", format!(" *{}\n", " word".repeat(15)).repeat(12)));
    sandbox.write("A.java", class(method));
    sandbox.apply(&["."]);
    assert!(sandbox.read("A.java").lines().all(|line| line.len() <= 80 || line.contains(method)));
}

#[test]
fn new_comments_take_the_habits_of_their_file() {
    let neighbour = "/**\n * Opens the door.\n * @param key The key.\n */\npublic void open(int key) {}\n\n/**\n * Waits.\n */\npublic void pause() {}\n";
    let written = applied(&class(&format!("{neighbour}\npublic void close(int key) {{}}\n\npublic void stop() {{}}")));
    let expected = format!(
        "{neighbour}\n/**\n * ….\n * @param key ….\n */\npublic void close(int key) {{}}\n\n/**\n * ….\n */\npublic void stop() {{}}"
    );
    assert_like(&written, &class(&expected));
}
