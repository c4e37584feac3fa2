//! The main job, the output, and the ways in which a command can fail.

use std::path::Path;

use comgen::model::config::{CONFIG_FILE, ModelConfig};

use crate::sandbox::{COMGEN, Sandbox, change, class, run};

const CART: &str = include_str!("../../examples/shop/Cart.java");

fn models() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/models"))
}

#[test]
fn a_staged_method_gets_a_comment_that_doclint_accepts() {
    let sandbox = Sandbox::repository();
    sandbox.write("my shop/Cart.java", CART.trim_end());
    sandbox.git("add .");
    assert_eq!(sandbox.comgen(&["check", "--staged"]).code, 1);

    let patch = sandbox.comgen(&["suggest", "--staged", "--min-confidence=0"]);
    assert_eq!((patch.code, run(sandbox.command("git").arg("apply"), &patch.bytes).code), (0, 0));
    let patched = sandbox.read("my shop/Cart.java");
    sandbox.git("restore .");
    assert_eq!(sandbox.apply(&["--staged"]).code, 0);
    assert_eq!(sandbox.read("my shop/Cart.java"), patched);
    assert!(patched.contains(" * Removes "), "{patched}");

    let javac = run(sandbox.command("javac").args(["-Xdoclint:all/public", "-d", "classes", "my shop/Cart.java"]), b"");
    assert!(javac.code == 0 && !javac.stderr.contains("Product"), "{}", javac.stderr);
    sandbox.git("add .");
    sandbox.assert_clean(&["--staged"]);
}

#[test]
fn text_shows_the_line_and_the_next_command() {
    let expected = "\
error[missing-javadoc]: `stop` has no Javadoc
 --> A.java:4:17
  |
4 |     public void stop() {}
  |                 ^^^^

1 error and 0 warnings in 1 Java file.
To fix it, run `comgen apply`.
";
    assert_eq!(change("", "public void stop() {}").comgen(&["check"]).stdout, expected);
}

#[test]
fn a_json_fix_is_the_edit_that_apply_makes() {
    let sandbox = Sandbox::new();
    sandbox.write("Cart.java", CART);
    let report = sandbox.report(&["."]);
    assert_eq!((&report["version"], &report["findings"][0]["line"]), (&1.into(), &24.into()));
    assert!(report["findings"][0]["fix"].is_null());

    let suggested: serde_json::Value =
        serde_json::from_slice(&sandbox.comgen(&["suggest", ".", "--format=json", "--min-confidence=0"]).bytes)
            .unwrap();
    let mut source = CART.to_owned();
    for edit in suggested["findings"].as_array().unwrap().iter().rev().map(|finding| &finding["fix"]["edits"][0]) {
        source.replace_range(
            edit["start"].as_u64().unwrap() as usize..edit["end"].as_u64().unwrap() as usize,
            edit["replacement"].as_str().unwrap(),
        );
    }
    sandbox.apply(&["."]);
    assert_eq!(sandbox.read("Cart.java"), source);
}

#[test]
fn a_comment_is_the_same_alone_in_a_batch_and_in_a_shard() {
    let sandbox = Sandbox::repository();
    let verbs = ["open", "close", "find", "merge", "parse", "remove", "count", "send"];
    for (number, verb) in verbs.iter().enumerate() {
        let method = |noun| {
            format!("public int {verb}{noun}({noun} target, int limit) {{ return store.{verb}(target) + limit; }}\n")
        };
        sandbox.write(&format!("p{number}/A.java"), class(&["File", "Order", "Message", "Node"].map(method).concat()));
    }
    sandbox.write("Cart.java", CART);
    sandbox.commit();
    let files = |scope: &[&str]| -> Vec<String> {
        let patch = sandbox.comgen(&[&["suggest", "--min-confidence=0"], scope].concat()).stdout;
        patch.split("diff --git ").skip(1).map(str::to_owned).collect()
    };
    let whole = files(&["."]);
    assert_eq!(whole.len(), 9);
    assert_eq!([files(&["Cart.java"]), files(&["p3"])].concat(), [whole[0].clone(), whole[4].clone()]);
    let mut shards: Vec<String> =
        ["1/3", "2/3", "3/3"].iter().flat_map(|shard| files(&[".", "--shard", shard])).collect();
    shards.sort();
    assert_eq!(shards, whole);
}

#[test]
fn what_cannot_be_done_gives_one_message_and_writes_nothing() {
    let sandbox = change("", "public void stop() {}");
    let before = sandbox.read("A.java");
    sandbox.comgen(&["apply", "--base", "nowhere"]).assert_failed("unknown revision `nowhere`");
    sandbox.comgen(&["apply", "absent"]).assert_failed("cannot find absent");
    Sandbox::new().comgen(&["apply"]).assert_failed("not in a git repository");
    run(sandbox.command(COMGEN).args(["apply", "--device=cuda"]).env("CUDA_VISIBLE_DEVICES", ""), b"")
        .assert_failed("CUDA is not available");
    run(sandbox.command(COMGEN).arg("apply").env("ORT_DYLIB_PATH", "absent.so"), b"")
        .assert_failed("cannot load ONNX Runtime");
    assert_eq!(sandbox.read("A.java"), before);
}

#[test]
fn without_a_runtime_check_still_works() {
    let sandbox = change("", "public void stop() {}");
    let offline = |arguments: &[&str]| {
        let mut command = sandbox.command(COMGEN);
        run(
            command
                .args(arguments)
                .env_remove("ORT_DYLIB_PATH")
                .env("PATH", "")
                .env("HOME", &sandbox.root)
                .env("XDG_CACHE_HOME", &sandbox.root),
            b"",
        )
    };
    assert_eq!(offline(&["check"]).code, 1);
    let sarif = offline(&["check", "--format=sarif"]);
    assert!(sarif.code == 1 && sarif.stderr.lines().count() == 1 && sarif.stderr.contains("left out"), "{sarif:?}");
    assert!(!sandbox.root.join("comgen").exists(), "check downloads nothing");
    offline(&["apply"]).assert_failed("ONNX Runtime is missing");
}

#[test]
fn the_runtime_keeps_no_telemetry() {
    let (sandbox, home) = (change("", "public void stop() {}"), Sandbox::new());
    let mut command = sandbox.command(COMGEN);
    command.env_clear().env("HOME", &home.root).env("ORT_DYLIB_PATH", comgen::model::runtime::find().unwrap());
    assert_eq!(run(command.args(["apply", "--min-confidence=0"]), b"").code, 0);
    assert_eq!(home.root.read_dir().unwrap().count(), 0, "with telemetry on, it stores a device id here");
}

#[test]
fn a_damaged_model_is_refused() {
    let config = ModelConfig::parse(&std::fs::read(models().join(CONFIG_FILE)).unwrap()).unwrap();
    let sandbox = change("", "public void stop() {}");
    for name in config.files.keys().map(String::as_str).chain([CONFIG_FILE]) {
        let bytes = std::fs::read(models().join(name)).unwrap();
        assert!(
            name == CONFIG_FILE || config.files[name] == comgen::files::sha256(&bytes),
            "{name} is not the exported file"
        );
        sandbox.write(&format!("model/{name}"), bytes);
    }
    let suggest = |model: &[&str]| sandbox.comgen(&[&["suggest", "--min-confidence=0"], model].concat());
    assert_eq!(suggest(&["--model=model"]).stdout, suggest(&[]).stdout);

    for name in ["model/weights.safetensors", "model/decoder.int8.onnx", "model/vocabulary.txt", "model/model.json"] {
        let intact = sandbox.bytes(name);
        sandbox.write(name, &intact[..intact.len() / 2]);
        sandbox.comgen(&["apply", "--model=model"]).assert_failed(name.trim_start_matches("model/"));
        sandbox.write(name, intact);
    }
    assert_eq!(sandbox.read("A.java"), class("public void stop() {}"));
}

#[test]
fn a_file_name_cannot_issue_a_workflow_command() {
    let sandbox = Sandbox::new();
    sandbox.write("a,b\n::stop-commands::x%.java", class("public void stop() {}"));
    let expected = "::error file=a%2Cb%0A%3A%3Astop-commands%3A%3Ax%25.java,line=4,col=17,title=comgen missing-javadoc::`stop` has no Javadoc\n";
    assert_eq!(sandbox.comgen(&["check", ".", "--format=github"]).stdout, expected);
}

#[test]
fn completions_know_the_commands() {
    assert!(Sandbox::new().comgen(&["completions", "bash"]).stdout.contains("--min-confidence"));
}
