//! The installed hook, through real commits.

use crate::sandbox::{Sandbox, change, run};

fn with_hook() -> Sandbox {
    let sandbox = change("", "public void stop() {}");
    assert_eq!(sandbox.comgen(&["install", "--no-runtime"]).code, 0);
    sandbox
}

#[test]
fn every_way_to_commit_is_stopped_and_then_passes() {
    for commit in ["commit --all --message=x", "commit --message=x A.java"] {
        let sandbox = with_hook();
        let stopped = sandbox.try_git(commit);
        assert_eq!(stopped.code, 1);
        assert!(
            stopped.stderr.contains("`stop` has no Javadoc") && stopped.stderr.contains("`git add`"),
            "{}",
            stopped.stderr
        );

        // The stopped commit staged nothing, and the command that the hook names must work all the same.
        let advice = stopped.stderr.split("run `comgen apply").nth(1).unwrap().split('`').next().unwrap();
        sandbox.apply(&advice.split_whitespace().collect::<Vec<_>>());
        sandbox.git(commit);
    }
}

#[test]
fn a_bare_path_is_enough() {
    let sandbox = with_hook();
    let git = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .map(|folder| folder.join("git"))
        .find(|git| git.exists());
    let stopped =
        run(sandbox.command(git.unwrap()).args(["commit", "--all", "--message=x"]).env("PATH", "/nowhere"), b"");
    assert!(stopped.stderr.contains("`stop` has no Javadoc"), "{}", stopped.stderr);
}

#[test]
fn where_the_model_keeps_quiet_the_draft_and_the_way_out_are_shown() {
    let sandbox = with_hook();
    sandbox.git("add .");
    let before = sandbox.read("A.java");
    let quiet = sandbox.comgen(&["apply", "--staged", "--min-confidence=1"]);
    assert_eq!((quiet.code, sandbox.read("A.java")), (1, before.clone()));
    assert!(
        ["draft: ", "the model", "--interactive", "// comgen: ignore"].iter().all(|part| quiet.stdout.contains(part)),
        "{}",
        quiet.stdout
    );
    assert!(sandbox.try_git("commit --message=x").stderr.contains("run `comgen apply --staged`, then `git add`"));

    sandbox.write("A.java", before.replace("    public void", "    // comgen: ignore\n    public void"));
    sandbox.git("commit --all --message=x");
}

#[test]
fn old_debt_is_shown_and_lets_the_commit_through() {
    let sandbox = change("public void f() { a(); }", "public void f() { b(); }");
    sandbox.comgen(&["install", "--no-runtime"]);
    let commit = sandbox.try_git("commit --all --message=x");
    assert!(commit.code == 0 && commit.stderr.contains("warning[missing-javadoc]"), "{}", commit.stderr);
}

#[test]
fn the_hook_goes_where_git_looks() {
    let sandbox = change("", "");
    sandbox.git("worktree add --quiet linked");
    let linked = sandbox.inside("linked");
    linked.comgen(&["install", "--no-runtime"]);
    linked.write("B.java", "public class B { public void f() {} }");
    linked.git("add .");
    assert_eq!(linked.try_git("commit --message=x").code, 1);
    linked.comgen(&["uninstall"]);
    assert!(!sandbox.root.join(".git/hooks/pre-commit").exists());

    sandbox.git("config core.hooksPath tools/hooks");
    linked.comgen(&["install", "--no-runtime"]);
    assert!(linked.root.join("tools/hooks/pre-commit").exists());
    assert_eq!(linked.try_git("commit --message=x").code, 1);
}

#[test]
fn another_tools_hook_is_never_replaced_or_removed() {
    let sandbox = with_hook();
    let ours = sandbox.read(".git/hooks/pre-commit");
    assert_eq!(sandbox.comgen(&["install", "--no-runtime"]).code, 0);
    for (script, code) in [("#!/bin/sh\nlint\n".to_owned(), 2), (ours.replace("exec ", "lint\nexec "), 0)] {
        sandbox.write(".git/hooks/pre-commit", &script);
        assert_eq!(sandbox.comgen(&["install", "--no-runtime"]).code, code);
        sandbox.comgen(&["uninstall"]);
        assert_eq!(sandbox.read(".git/hooks/pre-commit"), script);
    }
}
