//! The forms that Java and Javadoc take.

use comgen::java::{JavaFile, TripleSlash};

use crate::sandbox::{Sandbox, applied, assert_like, class, findings_in};

const NONE: [&str; 0] = [];

#[test]
fn the_pyramid_of_the_papers_example() {
    let source = b"class A { public int parseStringAsInt(String s) { return Integer.parseInt(s); } }";
    let file = JavaFile::parse(source.to_vec(), TripleSlash::Comment).unwrap();
    let pyramid = file.pyramid(&file.methods[0]);

    let sub_tokens: Vec<&str> =
        pyramid.tokens.iter().flat_map(|token| comgen::words::split(&token.token.text)).collect();
    assert_eq!(sub_tokens[..8], ["public", "int", "parse", "String", "As", "Int", "(", "String"]);
    // The paper's `int_type` is `integral_type` in tree-sitter.
    let types: Vec<&str> = pyramid.tokens.iter().map(|token| token.grammar_type).collect();
    assert_eq!(types[..5], ["modifiers", "integral_type", "method_declaration", "(", "type_identifier"]);
    assert_eq!(
        pyramid.tokens.iter().find(|token| token.token.text == "parseInt").unwrap().grammar_type,
        "method_invocation"
    );
    assert_eq!(pyramid.statements, ["method_declaration", "formal_parameters", "return_statement"]);
    let statements: Vec<usize> = pyramid.tokens.iter().map(|token| token.statement).collect();
    assert_eq!(statements, [0, 0, 0, 1, 1, 1, 1, 0, 2, 2, 2, 2, 2, 2, 2, 2, 0]);
}

#[test]
fn every_kind_of_type_is_read() {
    let source = "public class A {
  public interface I { void a(); default void b() {} private void c() {} }
  public enum E { X { public void inBody() {} }; E() {} public void d() {} }
  public record R(int x) { public R {} public int x() { return x; } public void e() {} }
  public @interface N { int f() default 1; }
  protected static class Deep { public class Deeper { protected Deeper() {} } }
}";
    let methods = ["A.I.a()", "A.I.b()", "A.E.d()", "A.R.R()", "A.R.e()", "A.N.f()", "A.Deep.Deeper.Deeper()"];
    assert_eq!(findings_in(source), methods.map(|method| format!("missing-javadoc {method}")));
    assert_eq!(findings_in(&applied(source)), NONE);
}

#[test]
fn java_25_parses() {
    let sandbox = Sandbox::new();
    sandbox.write("Compact.java", "void main() { IO.println(\"\"\"\n  hi\"\"\"); }");
    let source = "import module java.base;
public sealed class A extends B permits C {
  public A(Object @Nullable ... all) { if (all == null) throw new Error(); super(); }
  public int f(Object o) { return switch (o) { case P(int x, _) when x > 0 -> 1; case Q _, R _ -> 2; case null, default -> 3; }; }
}";
    sandbox.write("A.java", source);
    assert_eq!(sandbox.report(&["."])["skipped"], serde_json::json!([]));
    assert_eq!(sandbox.findings(&["."]), ["missing-javadoc A.A(Object...)", "missing-javadoc A.f(Object)"]);
    sandbox.apply(&["."]);
    assert!(sandbox.read("A.java").contains("@param all "));
}

#[test]
fn triple_slashes_are_javadoc_from_java_23() {
    let sandbox = Sandbox::new();
    let documented = "/// Adds.\n///\n/// @param a the first\n";
    sandbox.write(
        "src/A.java",
        class(&format!("{documented}public void f(int a, int b) {{}}\n\n//////\n///\npublic void g() {{}}")),
    );
    let as_comments = ["missing-javadoc A.f(int, int)", "missing-javadoc A.g()"];
    assert_eq!(sandbox.findings(&["."]), as_comments);
    sandbox.write("pom.xml", "<maven.compiler.release>17</maven.compiler.release>");
    assert_eq!(sandbox.findings(&["."]), as_comments);

    let as_javadoc = ["missing-param A.f(int, int)", "missing-javadoc A.g()"];
    sandbox.write("src/build.gradle", "java { toolchain { languageVersion = JavaLanguageVersion.of(25) } }");
    assert_eq!(sandbox.findings(&["."]), as_javadoc);
    sandbox.write("src/build.gradle", "");
    sandbox.write(".comgen.yml", "markdown-comments: true");
    assert_eq!(sandbox.findings(&["."]), as_javadoc);
    sandbox.apply(&["."]);
    let expected = format!(
        "{documented}/// @param b …\npublic void f(int a, int b) {{}}\n\n//////\n///\n/// ….\npublic void g() {{}}"
    );
    assert_like(&sandbox.read("src/A.java"), &class(&expected));
    sandbox.assert_clean(&["."]);
}

#[test]
fn markdown_is_never_introduced() {
    let sandbox = Sandbox::new();
    sandbox.write(".comgen.yml", "markdown-comments: true");
    sandbox.write("A.java", class("public void run() {}"));
    sandbox.apply(&["."]);
    assert_like(&sandbox.read("A.java"), &class("/** …. */\npublic void run() {}"));
}

#[test]
fn these_comments_are_complete() {
    for member in [
        "/** {@return the size}\n * @param a one */\npublic int f(int a) { return 0; }",
        "/** {@inheritDoc}\n * @param a one */\npublic int f(int a, int b) throws IOException { return 0; }",
        "/** Ignored.\n * @param gone old */\n/** Nearest. */\npublic void f() {}",
        "/** Runs. */\n// A note between.\npublic void f() {}",
        "/** Runs.\n * @param a one */\npublic void f(A this, int a) {}",
        "/** Runs.\n * @param a one */\npublic Void f(int a) { return null; }",
        "/** Runs.\n * @exception java.io.IOException if so */\npublic void f() throws IOException {}",
        "/** Runs. {@code\n * @param inside }\n */\npublic void f() {}",
        "public record R(int x) { /** Checks.\n * @param x one */ public R {} }",
        "public record R(int x) { /** Checks.\n * @throws Error if so */ public R(int x) { this.x = x; } }",
        "/** The size.\n * @return the size\n * @param size the size */\n@Getter @Setter private int size;",
        "/** Runs.\n * @throws IllegalStateException a\n * @throws FileNotFoundException b\n * @throws Unknown c\n * @throws IOException d */\npublic void f() throws IOException {}",
    ] {
        assert_eq!(findings_in(&class(member)), NONE, "{member}");
    }
}

#[test]
fn a_constructor_has_no_return_tag() {
    assert_eq!(findings_in(&class("/** Makes one.\n * @return it */\npublic A() {}")), ["stale-return A.A()"]);
}

#[test]
fn a_second_return_tag_is_stale() {
    let source = class("/** Counts.\n * @return one\n * @return two */\nint f() { return 0; }");
    assert_eq!((findings_in(&source), applied(&source)), (vec!["stale-return A.f()".to_owned()], source));
}

#[test]
fn overrides_without_the_annotation_are_recognised() {
    let sandbox = Sandbox::repository();
    sandbox.write(
        "api/src/p/Base.java",
        "package p;\ninterface Base<T> extends Runnable { void take(T item); void size(int n); }",
    );
    sandbox.write("api/src/p/Middle.java", "package p;\npublic abstract class Middle implements Base<String> {}");
    let members = "public void take(String item) {} public void run() {} public String toString() { a(); return b; } public void size(long n) {}";
    sandbox.write(
        "impl/src/q/A.java",
        format!("package q;\nimport p.Middle;\npublic class A extends Middle {{ {members} }}"),
    );
    sandbox.commit();
    assert_eq!(sandbox.findings(&["impl"]), ["missing-javadoc A.size(long)"]);
}

#[test]
fn a_projects_own_exceptions_are_resolved() {
    let sandbox = Sandbox::new();
    sandbox.write("Checked.java", "class Checked extends java.io.IOException {}");
    sandbox.write("Unchecked.java", "class Unchecked extends IllegalStateException {}");
    let doc = "/** Runs.\n * @throws Checked a\n * @throws Unchecked b */";
    sandbox.write("A.java", class(&format!("{doc}\nvoid stale() {{}}\n{doc}\nvoid fine() throws Exception {{}}")));
    assert_eq!(sandbox.findings(&["."]), ["stale-throws A.stale()"]);
}

#[test]
fn misplaced_javadoc_moves_above_all_modifiers() {
    for (before, after) in [
        ("@A\n/** Runs. */\npublic void f() {}", "/** Runs. */\n@A\npublic void f() {}"),
        ("@A /** Runs. */\npublic void f() {}", "/** Runs. */\n@A\npublic void f() {}"),
        ("public/** Runs. */void f() {}", "/** Runs. */\npublic void f() {}"),
    ] {
        assert_eq!(findings_in(&class(before)), ["misplaced-javadoc A.f()"]);
        assert_eq!(applied(&class(before)), class(after));
    }
}

#[test]
fn a_deprecation_is_never_brought_into_force() {
    let source = class("@A\n/** Runs.\n * @deprecated old */\npublic void f() {}");
    assert_eq!(applied(&source), source);
}

#[test]
fn generated_code_is_skipped_whichever_package_says_so() {
    assert_eq!(findings_in("@jakarta.annotation.Generated(\"x\") public class A { public void f() {} }"), NONE);
    assert_eq!(findings_in(&class("@lombok.Generated public void f() {}")), NONE);
}

#[test]
fn a_method_that_shares_its_line_gets_its_own() {
    assert_like(
        &applied("public class A { public void run() {} }"),
        "public class A { \n/** …. */\npublic void run() {} }",
    );
}

#[test]
fn files_as_people_save_them_get_the_same_comment() {
    let clean = class(
        "// caf~ au lait\n\n/** Opens.\n * @param key the caf~ key */\npublic void open(int key, int code) {}\n\npublic int close(int key) { return 0; }",
    );
    let expected = applied(&clean.replace('~', "é")).replace('é', "~");
    let variants: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('~', "é").replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{}", text.replace('~', "é")).into(),
        |text| text.replace('~', "é").replace("\n    ", "\n\t").into(),
        |text| text.bytes().map(|byte| if byte == b'~' { 0xE9 } else { byte }).collect(),
    ];
    for variant in variants {
        let sandbox = Sandbox::new();
        sandbox.write("A.java", variant(&clean));
        sandbox.apply(&["."]);
        assert_eq!(bstr::BString::from(sandbox.bytes("A.java")), bstr::BString::from(variant(&expected)));
    }
}
