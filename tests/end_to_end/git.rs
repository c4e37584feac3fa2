//! The scopes, and the states that a repository can be in.

use crate::sandbox::{COMGEN, Sandbox, change, class, run};

const OLD: &str = "public void old() { a(); }";
const NEW: &str = "public void old() { a(); }\npublic void added() {}";
const ADDED: [&str; 1] = ["missing-javadoc A.added()"];

#[test]
fn each_scope_takes_its_own_methods() {
    let sandbox = change(OLD, NEW);
    sandbox.git("switch --quiet --create topic");
    sandbox.commit();
    sandbox.write("staged/S.java", "public class S { public void f() {} }");
    sandbox.git("add staged");
    sandbox.write("new/U.java", "public class U { public void g() {} }");
    let [staged, untracked] = ["missing-javadoc S.f()", "missing-javadoc U.g()"];

    assert_eq!(sandbox.findings(&[]), [untracked, staged]);
    assert_eq!(sandbox.findings(&["--staged"]), [staged]);
    assert_eq!(sandbox.findings(&["--base", "main"]), [ADDED[0], untracked, staged]);
    assert_eq!(sandbox.findings(&["--base", "main", "--head", "topic"]), ADDED);
    assert_eq!(sandbox.findings(&["--base", "main", "new"]), [untracked]);
    assert_eq!(sandbox.findings(&["A.java"]), ["missing-javadoc A.old()", ADDED[0]]);
    assert_eq!(sandbox.inside("new").report(&["."])["findings"][0]["path"], "new/U.java");
}

#[test]
fn a_range_starts_at_the_merge_base() {
    let sandbox = change(OLD, NEW);
    sandbox.git("switch --quiet --create topic");
    sandbox.commit();
    sandbox.git("switch --quiet main");
    sandbox.write("A.java", class(""));
    sandbox.commit();
    assert_eq!(sandbox.findings(&["--base", "main", "--head", "topic"]), ADDED);
}

#[test]
fn moving_reformatting_and_rewrapping_are_no_change() {
    let before = "/** Does one\n * thing.\n * @param gone old */\npublic void f() { a(1,2); }\npublic void g() {}";
    let after = "public void g() {\n  // Nothing yet.\n}\n/**\n * Does one thing.\n *\n * @param gone old\n */\npublic void f()\n{\n  a(1, 2);\n}";
    change(before, after).assert_clean(&[]);

    let sandbox = change(before, "public void g() {}");
    sandbox.write("B.java", "public class B { /** Does one thing.\n@param gone old */ public void f() { a(1,2); } }");
    sandbox.assert_clean(&[]);
    sandbox.assert_clean(&["--base", "HEAD", "B.java"]);
    sandbox.write("C.java", "public class C { public void g() {} }");
    assert_eq!(sandbox.findings(&[]), ["missing-javadoc C.g()"], "a copy is new");
}

#[test]
fn a_renamed_file_keeps_its_history() {
    let members: String = (0..9).map(|n| format!("public void method{n}() {{ call{n}(); }}\n")).collect();
    let sandbox = change(&members, &members.replace("call3", "other"));
    std::fs::rename(sandbox.root.join("A.java"), sandbox.root.join("Z.java")).unwrap();
    assert_eq!(sandbox.findings(&[]), ["missing-javadoc A.method3() (warning)"]);
    sandbox.git("add --all");
    assert_eq!(sandbox.findings(&["--staged"]), ["missing-javadoc A.method3() (warning)"]);
}

#[test]
fn the_first_commit_is_all_new() {
    let sandbox = Sandbox::repository();
    sandbox.write("A.java", class("public void added() {}"));
    assert_eq!(sandbox.findings(&[]), ADDED);
    sandbox.git("add --intent-to-add .");
    sandbox.assert_clean(&["--staged"]);
    sandbox.git("add .");
    assert_eq!(sandbox.findings(&["--staged"]), ADDED);
}

#[test]
fn a_partly_staged_file_is_checked_as_staged_and_fixed_in_place() {
    let sandbox = change(OLD, NEW);
    sandbox.git("add .");
    sandbox.write("A.java", class(&format!("public void unstaged() {{}}\n{NEW}")));
    let index = sandbox.bytes(".git/index");
    assert_eq!(sandbox.findings(&["--staged"]), ADDED);
    sandbox.apply(&["--staged"]);
    assert_eq!(sandbox.findings(&[]), ["missing-javadoc A.unstaged()"]);
    assert_eq!(sandbox.bytes(".git/index"), index);
}

#[test]
fn a_large_index_gives_the_same_answer() {
    let sandbox = Sandbox::repository();
    (0..500).for_each(|number| sandbox.write(&format!("{number:0200}.txt"), ""));
    sandbox.write("A.java", class(&format!("{OLD}\n{}", "int filler;\n".repeat(9))));
    sandbox.commit();
    sandbox.git("mv A.java B.java");
    sandbox.write("B.java", sandbox.read("B.java").replace(OLD, NEW));
    sandbox.git("add .");
    assert_eq!(sandbox.findings(&["--staged"]), ADDED);
}

#[test]
fn a_stale_index_is_not_refreshed() {
    let sandbox = change(OLD, OLD);
    let file = std::fs::File::options().write(true).open(sandbox.root.join("A.java")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1)).unwrap();
    let index = sandbox.bytes(".git/index");
    sandbox.assert_clean(&[]);
    assert_eq!(sandbox.bytes(".git/index"), index);
}

#[test]
fn a_merge_brings_only_what_neither_parent_has() {
    let spaced = |first: &str, last: &str| format!("{first}\n{}{last}", "int filler;\n".repeat(8));
    let sandbox = change(&spaced("", ""), &spaced("public void theirs() {}", ""));
    sandbox.git("switch --quiet --create topic");
    sandbox.write("B.java", "public class B { public void whole() {} }");
    sandbox.commit();
    sandbox.git("switch --quiet main");
    sandbox.write("A.java", class(&spaced("", "public void ours() {}")));
    sandbox.commit();
    sandbox.git("merge --quiet --no-commit topic");
    sandbox.assert_clean(&["--staged"]);
    sandbox.write("A.java", class(&spaced("public void theirs() {}", "public void ours() {}\npublic void added() {}")));
    sandbox.git("add .");
    assert_eq!(sandbox.findings(&["--staged"]), ADDED);
}

#[test]
fn sha256_repositories_work() {
    let sandbox = Sandbox::new();
    sandbox.git("init --quiet --object-format=sha256");
    sandbox.write("A.java", class(OLD));
    sandbox.commit();
    sandbox.write("A.java", class(NEW));
    assert_eq!(sandbox.findings(&[]), ADDED);
}

#[test]
fn reftable_repositories_work() {
    // git2 builds this one, because only git 2.45 and later can.
    let sandbox = Sandbox::new();
    let mut options = git2::RepositoryInitOptions::new();
    let repository = git2::Repository::init_opts(&sandbox.root, options.ref_format(git2::RefFormat::Reftable)).unwrap();
    sandbox.write("A.java", class(OLD));
    let mut index = repository.index().unwrap();
    index.add_path("A.java".as_ref()).unwrap();
    index.write().unwrap();
    let (author, tree) = (git2::Signature::now("Test", "test@localhost").unwrap(), index.write_tree().unwrap());
    repository.commit(Some("HEAD"), &author, &author, "first", &repository.find_tree(tree).unwrap(), &[]).unwrap();
    sandbox.write("A.java", class(NEW));
    assert_eq!(sandbox.findings(&[]), ADDED);
}

#[test]
fn split_and_sparse_indexes_work() {
    for setup in [
        "update-index --split-index",
        "sparse-checkout set --sparse-index kept",
        "sparse-checkout set --no-sparse-index kept",
    ] {
        let sandbox = Sandbox::repository();
        sandbox.write("kept/A.java", class(OLD));
        sandbox.write("other/B.java", "public class B { public void added() {} }");
        sandbox.commit();
        sandbox.git(setup);
        sandbox.write("kept/A.java", class(NEW));
        assert_eq!(sandbox.findings(&[]), ADDED, "{setup}");
        sandbox.git("add kept");
        assert_eq!(sandbox.inside("kept").findings(&["--staged"]), ADDED, "{setup}");
        assert_eq!(sandbox.apply(&["--staged"]).code, 0);
    }
}

#[test]
fn shallow_and_partial_clones_work() {
    let origin = change(OLD, NEW);
    origin.git("branch base");
    origin.commit();
    origin.git("config uploadpack.allowFilter true");
    let clones = Sandbox::new();
    clones.git(&format!("clone --quiet --filter=blob:none file://{} partial", origin.root.display()));
    assert_eq!(clones.inside("partial").findings(&["--base", "origin/base"]), ADDED);

    clones.git(&format!("clone --quiet --depth=1 --no-single-branch file://{} shallow", origin.root.display()));
    let shallow = clones.inside("shallow");
    shallow.assert_clean(&[]);
    shallow.comgen(&["check", "--base", "HEAD~1"]).assert_failed("fetch-depth: 0");
    shallow.comgen(&["check", "--base", "origin/base"]).assert_failed("fetch-depth: 0");
}

#[test]
fn a_submodule_is_its_own_project() {
    let inner = change(OLD, OLD);
    let outer = Sandbox::repository();
    outer.git(&format!("-c protocol.file.allow=always submodule --quiet add {} library", inner.root.display()));
    outer.commit();
    outer.write("library/A.java", class(NEW));
    outer.assert_clean(&[]);
    outer.assert_clean(&["."]);
    assert_eq!(outer.inside("library").findings(&[]), ADDED);
}

#[test]
fn converted_line_endings_are_no_change_and_are_kept() {
    let sandbox = change(OLD, OLD);
    sandbox.git("config core.autocrlf true");
    sandbox.write("A.java", class(NEW).replace('\n', "\r\n"));
    sandbox.git("add .");
    assert_eq!(sandbox.findings(&[]), ADDED);
    let patch = sandbox.comgen(&["suggest", "--staged", "--min-confidence=0"]).bytes;
    assert_eq!(run(sandbox.command("git").args(["apply", "--check"]), &patch).code, 0);
    sandbox.apply(&["--staged"]);
    sandbox.assert_clean(&[]);
    assert!(!sandbox.read("A.java").replace("\r\n", "").contains('\n'));
}

#[test]
fn a_working_tree_encoding_is_named() {
    let sandbox = Sandbox::repository();
    sandbox.write(".gitattributes", "*.java working-tree-encoding=UTF-16");
    let utf16: Vec<u8> =
        format!("\u{feff}{}", class("public void added() {}")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("A.java", &utf16);
    sandbox.git("add .");
    assert_eq!(sandbox.findings(&["--staged"]), ADDED);
    assert!(sandbox.apply(&["--staged"]).stdout.contains("UTF-16"));
    assert_eq!(sandbox.bytes("A.java"), utf16);
}

#[test]
fn tracked_files_that_an_ignore_pattern_matches_are_checked() {
    let sandbox = Sandbox::repository();
    sandbox.write(".gitignore", "build/");
    sandbox.write("src/build/A.java", class("public void added() {}"));
    sandbox.write("build/B.java", "public class B { public void f() {} }");
    sandbox.git("add --force src");
    assert_eq!(sandbox.findings(&["."]), ADDED);
}

#[cfg(unix)]
#[test]
fn another_users_repository_needs_to_be_trusted() {
    let sandbox = change(OLD, NEW);
    // Only root can give a folder away.
    if std::os::unix::fs::chown(&sandbox.root, Some(54321), None).is_err() {
        return;
    }
    sandbox.comgen(&["check"]).assert_failed("safe.directory");
    sandbox.write("trust", format!("[safe]\ndirectory = {}", sandbox.root.display()));
    assert_eq!(
        run(sandbox.command(COMGEN).arg("check").env("GIT_CONFIG_GLOBAL", sandbox.root.join("trust")), b"").code,
        1
    );
}
