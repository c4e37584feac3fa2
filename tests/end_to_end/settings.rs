//! `.comgen.yml`, silencing and coverage.

use crate::sandbox::{Sandbox, class, findings_in};

fn with(settings: &str, members: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".comgen.yml", settings);
    sandbox.write("A.java", class(members));
    sandbox
}

#[test]
fn each_setting_has_its_effect() {
    let members = "protected void guarded() {}\nvoid local() {}\npublic int getSize() { return 1; }\n/** Adds. */\npublic void add(int a) {}";
    for (settings, expected) in [
        ("", &["missing-javadoc A.guarded()"][..]),
        ("\u{feff}# Nothing.\r\nvisibility: public\r\n", &[]),
        ("visibility: package", &["missing-javadoc A.guarded()", "missing-javadoc A.local()"]),
        ("visibility: public\naccessors: true", &["missing-javadoc A.getSize()"]),
        ("visibility: public\nallow-summary-only: false", &["missing-param A.add(int)"]),
        ("rules:\n  missing-javadoc: warning", &["missing-javadoc A.guarded() (warning)"]),
        ("rules: {missing-javadoc: off}", &[]),
        ("exclude: ['*.java']", &[]),
        ("include: [src/]", &[]),
    ] {
        assert_eq!(with(settings, members).findings(&["."]), expected, "{settings}");
    }
}

#[test]
fn paths_are_matched_as_in_gitignore() {
    let sandbox =
        with("include: [src]\nexclude: [legacy/, '*Dto.java', '!KeepDto.java']\ntests: true", "public void f() {}");
    for path in ["src/test/A.java", "src/legacy/A.java", "src/ADto.java", "src/KeepDto.java"] {
        sandbox.write(path, class("public void f() {}"));
    }
    let report = sandbox.report(&["."]);
    let paths: Vec<_> = report["findings"].as_array().unwrap().iter().map(|finding| &finding["path"]).collect();
    assert_eq!(paths, ["src/KeepDto.java", "src/test/A.java"]);
}

#[test]
fn width_and_confidence_reach_the_writer() {
    let method = "public void registerConnectionListener(ConnectionListener connectionListener) {}";
    let sandbox = with("line-width: 40\nmin-confidence: 0", method);
    assert_eq!(sandbox.comgen(&["apply", "."]).code, 0);
    assert!(sandbox.read("A.java").lines().filter(|line| line.contains('*')).all(|line| line.len() <= 40));
    assert_eq!(with("min-confidence: 1", method).comgen(&["apply", "."]).code, 1);
}

#[test]
fn a_mistake_names_its_line_and_the_nearest_key() {
    for (settings, message) in [
        ("tests: true\nvisiblity: public", ".comgen.yml:2: `visiblity` is not known here; did you mean `visibility`?"),
        (
            "rules:\n  stale-param: off\n  missing-parm: off",
            ".comgen.yml:3: `missing-parm` is not known here; did you mean `missing-param`?",
        ),
        ("rules:\n  stale-param: warn", ".comgen.yml:2: `warn` is not known here; did you mean `warning`?"),
        ("tests: true\nmin-confidence: 50", ".comgen.yml:2: min-confidence"),
        ("tests: true\nline-width: 3", ".comgen.yml:2: line-width"),
        ("tests: true\nexclude: build", ".comgen.yml:2: "),
    ] {
        with(settings, "").comgen(&["check", "."]).assert_failed(message);
    }
    with("", "").comgen(&["check", ".", "--config", "absent.yml"]).assert_failed("absent.yml");
}

#[test]
fn a_method_a_class_or_a_file_can_be_silenced() {
    let members = "// comgen: ignore\npublic void a() {}\npublic void b() {} // comgen: ignore\npublic void heard() {}
@SuppressWarnings({\"unused\", \"comgen\"}) public class Inner { public void c() {} }";
    assert_eq!(findings_in(&class(members)), ["missing-javadoc A.heard()"]);
    assert_eq!(findings_in(&format!("// comgen: ignore-file\n{}", class(members))), [""; 0]);
}

#[test]
fn coverage_counts_by_package() {
    let sandbox = with("", "/** Runs. */ public void a() {}\npublic void b() {}\nprivate void c() {}");
    sandbox.write("p/B.java", "package p;\npublic class B { /** Runs. */ public void a() {} }");
    let table = "\
Package            Documented  Methods  Coverage
(default package)           1        2     50.0%
p                           1        1    100.0%
Total                       2        3     66.6%
";
    assert_eq!(sandbox.comgen(&["coverage"]).stdout, table);
    assert_eq!(["66", "67"].map(|least| sandbox.comgen(&["coverage", "--fail-under", least]).code), [0, 1]);
    let report: serde_json::Value =
        serde_json::from_str(&sandbox.comgen(&["coverage", "p", "--format=json"]).stdout).unwrap();
    assert_eq!(
        report["packages"],
        serde_json::json!([{"package": "p", "methods": 1, "documented": 1, "percent": 100.0}])
    );
}
