//! `apply` loses nothing.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use crate::sandbox::{COMGEN, Sandbox, assert_like, class, run};

fn with(members: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("A.java", class(members));
    sandbox
}

fn answer(sandbox: &Sandbox, answers: &str, editor: &str) -> crate::sandbox::Run {
    run(sandbox.command(COMGEN).args(["apply", "--interactive", "."]).env("VISUAL", editor), answers.as_bytes())
}

#[test]
fn permissions_stay_and_a_second_run_changes_nothing() {
    let sandbox = with("public <T> T first(T a, T b) { return a; }");
    let path = sandbox.root.join("A.java");
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o751)).unwrap();
    sandbox.apply(&["."]);
    let first = sandbox.read("A.java");
    assert_eq!(sandbox.apply(&["."]).stdout, "No findings in 1 Java file.\n");
    assert_eq!((sandbox.read("A.java"), path.metadata().unwrap().permissions().mode() & 0o777), (first, 0o751));
    assert_eq!(sandbox.root.read_dir().unwrap().count(), 1);
}

#[test]
fn links_out_of_the_tree_are_not_followed() {
    let (outside, sandbox) = (with("public void f() {}"), Sandbox::repository());
    symlink(outside.root.join("A.java"), sandbox.root.join("A.java")).unwrap();
    symlink(&outside.root, sandbox.root.join("folder")).unwrap();
    for scope in [&[][..], &["."], &["A.java"]] {
        sandbox.apply(scope);
        assert_eq!(outside.read("A.java"), class("public void f() {}"), "{scope:?}");
    }
    assert!(sandbox.apply(&["A.java"]).stdout.contains("symbolic link"));
}

#[test]
fn a_write_that_fails_leaves_the_file_whole() {
    let members = format!("{}public void f() {{}}", "int filler;\n".repeat(400));
    let sandbox = with(&members);
    // A limit on file size fails a write part-way, as a full disk does.
    let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" apply --min-confidence=0 .";
    let failed = run(sandbox.command("sh").args(["-c", script, COMGEN]), b"");
    assert!(failed.code == 2 && failed.stderr.contains("cannot write"), "{failed:?}");
    assert_eq!((sandbox.read("A.java"), sandbox.root.read_dir().unwrap().count()), (class(&members), 1));
}

#[test]
fn a_file_that_changed_since_it_was_read_is_not_overwritten() {
    let sandbox = with("public void f() {}");
    let mut command = sandbox.command(COMGEN);
    let mut child = command
        .args(["apply", "--interactive", "."])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut prompts = BufReader::new(child.stderr.take().unwrap());
    prompts.read_until(b'?', &mut Vec::new()).unwrap();
    sandbox.write("A.java", class("public void f() { saved(); }"));
    child.stdin.take().unwrap().write_all(b"a\n").unwrap();
    assert!(std::io::read_to_string(prompts).unwrap().contains("changed while comgen was running"));
    assert_eq!(
        (child.wait().unwrap().code(), sandbox.read("A.java")),
        (Some(2), class("public void f() { saved(); }"))
    );
}

#[test]
fn two_runs_at_once_damage_nothing() {
    let racing = Sandbox::new();
    (0..12).for_each(|n| racing.write(&format!("p{n}/A.java"), class("public void start() {}")));
    let apply = || racing.comgen(&["apply", "--min-confidence=0", "."]);
    std::thread::scope(|scope| {
        scope.spawn(apply);
        apply();
    });
    for path in (0..12).map(|n| format!("p{n}/A.java")) {
        assert_like(&racing.read(&path), &class("/** …. */\npublic void start() {}"));
    }
}

#[test]
fn interactive_takes_accept_skip_edit_and_quit() {
    let sandbox =
        with("public void a() {}\npublic void b() {}\npublic void c() {}\npublic void d() {}\npublic void e() {}");
    sandbox.write("editor", "echo '/** Mine. */' > \"$1\"");
    assert_eq!(answer(&sandbox, "a\nwhat\ns\ne\nq\na\n", "sh editor").code, 1);
    let expected = "/** …. */\npublic void a() {}\npublic void b() {}\n/** Mine. */\npublic void c() {}\npublic void d() {}\npublic void e() {}";
    assert_like(&sandbox.read("A.java"), &class(expected));
}

#[test]
fn an_edit_that_changes_code_is_refused() {
    let sandbox = with("public void a() {}");
    sandbox.write("editor", "echo '/** Mine. */ int sneaked;' > \"$1\"");
    assert!(answer(&sandbox, "e\ns\n", "sh editor").stderr.contains("more than comments"));
    assert_eq!(sandbox.read("A.java"), class("public void a() {}"));
}

#[test]
fn interactive_offers_what_plain_apply_may_not_do() {
    let sandbox = with(
        "// stops the pump. Never call it twice\npublic void halt(int delay) {}\n/**\n * Runs.\n *\n * @param gone old\n */\nvoid f() {}",
    );
    assert_eq!(answer(&sandbox, "p\na\n", "").code, 0);
    let expected = "/**\n * Stops the pump. Never call it twice.\n *\n * @param delay …\n */\npublic void halt(int delay) {}\n/** Runs. */\nvoid f() {}";
    assert_like(&sandbox.read("A.java"), &class(expected));
}
