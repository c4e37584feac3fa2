//! A temporary folder in which to run git and comgen.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const COMGEN: &str = env!("CARGO_BIN_EXE_comgen");

pub struct Sandbox {
    pub root: PathBuf,
    _folder: Option<tempfile::TempDir>,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

/// A public class `A` with these members, indented by four spaces.
pub fn class(members: &str) -> String {
    let indent = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") };
    format!("import java.io.*;\n\npublic class A {{\n{}}}\n", members.lines().map(indent).collect::<String>())
}

/// The findings on a whole file, each as `rule method`.
pub fn findings_in(source: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write("A.java", source);
    sandbox.findings(&["."])
}

/// A whole file after `apply`.
pub fn applied(source: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("A.java", source);
    sandbox.apply(&["."]);
    sandbox.read("A.java")
}

/// A repository in which class `A` has changed from the members `before` to `after`.
pub fn change(before: &str, after: &str) -> Sandbox {
    let sandbox = Sandbox::repository();
    sandbox.write("A.java", class(before));
    sandbox.commit();
    sandbox.write("A.java", class(after));
    sandbox
}

/// Asserts that `actual` is `pattern`, in which `…` stands for the model's words on one line.
#[track_caller]
pub fn assert_like(actual: &str, pattern: &str) {
    let expression = format!("^{}$", regex::escape(pattern).replace('…', "[^\r\n]+"));
    assert!(regex::Regex::new(&expression).unwrap().is_match(actual), "expected:\n{pattern}\nfound:\n{actual}");
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { root: folder.path().canonicalize().unwrap(), _folder: Some(folder) }
    }

    pub fn repository() -> Self {
        let sandbox = Self::new();
        sandbox.git("init --quiet --initial-branch=main");
        sandbox
    }

    pub fn inside(&self, folder: &str) -> Self {
        Self { root: self.root.join(folder), _folder: None }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn bytes(&self, path: &str) -> Vec<u8> {
        std::fs::read(self.root.join(path)).unwrap()
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8(self.bytes(path)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in std::env::vars()
            .filter(|(name, _)| ["GIT", "PRE_COMMIT", "MALLOC"].iter().any(|start| name.starts_with(start)))
        {
            command.env_remove(name);
        }
        command
            .current_dir(&self.root)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("NO_COLOR", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@localhost");
        }
        command
    }

    pub fn try_git(&self, arguments: &str) -> Run {
        run(self.command("git").args(arguments.split(' ')), b"")
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        let run = self.try_git(arguments);
        assert_eq!(run.code, 0, "git {arguments}: {}", run.stderr);
        run.stdout
    }

    pub fn commit(&self) {
        self.git("add --all");
        self.git("commit --quiet --no-verify --allow-empty --message=change");
    }

    pub fn comgen(&self, arguments: &[&str]) -> Run {
        run(self.command(COMGEN).args(arguments), b"")
    }

    /// Writes every comment, whatever the model's confidence.
    #[track_caller]
    pub fn apply(&self, arguments: &[&str]) -> Run {
        let run = self.comgen(&[&["apply", "--min-confidence=0"], arguments].concat());
        assert_ne!(run.code, 2, "{}", run.stderr);
        run
    }

    #[track_caller]
    pub fn report(&self, arguments: &[&str]) -> Value {
        let run = self.comgen(&[&["check", "--format=json"], arguments].concat());
        let report: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr));
        let has_error = report["findings"].as_array().unwrap().iter().any(|finding| finding["severity"] == "error");
        assert_eq!(run.code, i32::from(has_error));
        report
    }

    /// Each as `rule method`, with `(warning)` after a warning.
    #[track_caller]
    pub fn findings(&self, arguments: &[&str]) -> Vec<String> {
        let describe = |finding: &Value| {
            let level = if finding["severity"] == "warning" { " (warning)" } else { "" };
            format!("{} {}{level}", finding["rule"].as_str().unwrap(), finding["method"].as_str().unwrap())
        };
        self.report(arguments)["findings"].as_array().unwrap().iter().map(describe).collect()
    }

    #[track_caller]
    pub fn assert_clean(&self, arguments: &[&str]) {
        assert_eq!(self.findings(arguments), [""; 0]);
    }
}

pub fn run(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that fails early closes its input, and the test then reports that failure.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run {
        code: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
        bytes: output.stdout,
    }
}

impl Run {
    /// Asserts exit code 2, with one message that holds `cause`.
    #[track_caller]
    pub fn assert_failed(&self, cause: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        assert!(self.stderr.contains(cause) && self.stderr.matches("error: ").count() == 1, "{}", self.stderr);
    }
}
