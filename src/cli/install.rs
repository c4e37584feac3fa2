//! `comgen install` and `comgen uninstall`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::Outcome;
use crate::files::write_atomically;
use crate::git::Repository;
use crate::model::runtime;

const SCRIPT: &str = include_str!("../../hooks/pre-commit");
const BINARY_PLACEHOLDER: &str = "INSTALLED_BINARY";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Install only the runtime, as in CI or beside another hook manager
    #[arg(long, conflicts_with = "no_runtime")]
    no_hook: bool,
    /// Install only the hook, which needs no runtime and no network
    #[arg(long)]
    no_runtime: bool,
}

enum Hook {
    Absent,
    Ours,
    /// Someone else's script, which may already call comgen.
    Foreign {
        calls_comgen: bool,
    },
}

pub(super) fn install(args: &Args) -> Result<Outcome> {
    if !args.no_hook {
        let path = hook_path()?;
        match inspect(&path) {
            Hook::Foreign { calls_comgen: true } => println!("{} already runs comgen.", path.display()),
            Hook::Foreign { .. } => bail!(
                "{} is not comgen's hook, so it was left alone; add the line `comgen check --staged || exit 1` to it, \
                 or add comgen to the tool that wrote it",
                path.display()
            ),
            Hook::Absent | Hook::Ours => {
                write_hook(&path)?;
                println!("Installed the hook at {}.", path.display());
            }
        }
    }
    if !args.no_runtime {
        let library = runtime::find_or_install()?;
        runtime::load(&library)?;
        println!("The model runs on {}.", library.display());
    }
    Ok(Outcome::Passed)
}

pub(super) fn uninstall() -> Result<Outcome> {
    let path = hook_path()?;
    match inspect(&path) {
        Hook::Ours => {
            std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            println!("Removed {}.", path.display());
        }
        Hook::Foreign { calls_comgen: true } => {
            println!("{} holds more than comgen's hook, so take comgen out of it by hand.", path.display())
        }
        Hook::Foreign { .. } | Hook::Absent => println!("comgen's hook is not installed."),
    }
    Ok(Outcome::Passed)
}

fn hook_path() -> Result<PathBuf> {
    let repository =
        Repository::from_environment()?.context("this folder is not in a git repository; run comgen inside one")?;
    Ok(repository.hooks_folder()?.join("pre-commit"))
}

/// A hook that someone has added lines to is no longer comgen's to replace or remove.
fn inspect(path: &Path) -> Hook {
    if path.symlink_metadata().is_err() {
        return Hook::Absent;
    }
    let script = std::fs::read(path).unwrap_or_default();
    let fixed_lines = |script: &[u8]| {
        script.lines().filter(|line| !line.starts_with(b"comgen=")).map(<[u8]>::to_vec).collect::<Vec<_>>()
    };
    if fixed_lines(&script) == fixed_lines(SCRIPT.as_bytes()) && !path.is_symlink() {
        return Hook::Ours;
    }
    Hook::Foreign {
        calls_comgen: script
            .lines()
            .any(|line| !line.trim().starts_with(b"#") && line.contains_str("comgen") && line.contains_str("check")),
    }
}

fn write_hook(path: &Path) -> Result<()> {
    let binary = std::env::current_exe()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let folder = path.parent().expect("a hook lies in a folder");
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    // A checkout on Windows may have given the script CRLF, which `sh` cannot run.
    write_atomically(
        path,
        SCRIPT.replace('\r', "").replace(BINARY_PLACEHOLDER, &shell_words::quote(&binary)).as_bytes(),
    )?;
    #[cfg(unix)]
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}
