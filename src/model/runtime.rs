//! Finds and loads the ONNX Runtime library, and installs it for a binary that came without one.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow, bail, ensure};
use ort::environment::Environment;

/// The pinned wheel, with the checksum of its build for each platform.
const REQUIREMENT: &str = include_str!("runtime-requirement.txt");
/// The library is the same in the wheel for every Python, so one wheel for each platform is pinned.
const WHEEL_PYTHON: &str = "3.12";
const IN_WHEEL: &str = "onnxruntime/capi";

/// Microsoft's builds of ONNX Runtime report their use over the network. Only this variable stops that wholly.
///
/// # Safety
///
/// No other thread may be running, so call it first in `main`.
pub unsafe fn disable_telemetry() {
    // SAFETY: the caller has started no thread that could read the environment.
    unsafe { std::env::set_var("ORT_DISABLE_TELEMETRY", "1") };
}

/// Loads the library, once for the process.
pub fn load(library: &Path) -> Result<Environment> {
    static LOADED: Mutex<Option<Environment>> = Mutex::new(None);
    let mut loaded = LOADED.lock().expect("loading does not panic");
    if loaded.is_none() {
        let builder = ort::init_from(library).map_err(|error| {
            anyhow!("cannot load ONNX Runtime: {error}; set ORT_DYLIB_PATH to a working library, or unset it and run `comgen install`")
        })?;
        // comgen reports errors itself.
        *loaded = Some(builder.with_telemetry(false).with_logger(Arc::new(|_, _, _, _, _| {})).build()?);
    }
    Ok(loaded.clone().expect("it was just loaded"))
}

/// Looks at `ORT_DYLIB_PATH`, beside the binary, in the Python environment around it, and in the user's cache.
pub fn find() -> Option<PathBuf> {
    if let Some(path) = std::env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty()) {
        return std::path::absolute(path).ok();
    }
    let mut folders = Vec::new();
    if let Some(bin) = std::env::current_exe().and_then(|exe| exe.canonicalize()).ok().as_deref().and_then(Path::parent)
    {
        let prefix = bin.parent().unwrap_or(bin);
        let pythons = ["lib", "lib64"].iter().flat_map(|lib| entries(&prefix.join(lib), "python"));
        let homes = pythons.chain(["Lib", "lib/python", ""].map(|folder| prefix.join(folder)));
        folders.push(bin.to_owned());
        folders.extend(
            homes.flat_map(|home| ["site-packages", "dist-packages"].map(|name| home.join(name).join(IN_WHEEL))),
        );
    }
    folders.extend(cache_folder());
    folders.iter().find_map(|folder| library_in(folder))
}

pub fn find_or_install() -> Result<PathBuf> {
    find().map_or_else(install, Ok).context(
        "ONNX Runtime is missing and could not be installed; set ORT_DYLIB_PATH to its library, or use a release archive",
    )
}

fn install() -> Result<PathBuf> {
    let folder = cache_folder().context("there is no cache folder")?;
    let parent = folder.parent().expect("it lies in the cache");
    eprintln!("Installing {} with pip into {}", pinned_name(), folder.display());
    std::fs::create_dir_all(parent).with_context(|| format!("cannot create {}", parent.display()))?;
    let scratch = tempfile::tempdir_in(parent)?;
    std::fs::write(scratch.path().join("requirements.txt"), REQUIREMENT)?;
    let python = if cfg!(windows) { "python" } else { "python3" };
    // Running in the scratch folder keeps a `pip.py` in the user's project from being taken for pip.
    let output = Command::new(python)
        .args([
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-deps",
            "--no-compile",
            "--only-binary=:all:",
            "--require-hashes",
        ])
        .args(["--python-version", WHEEL_PYTHON, "--requirement", "requirements.txt", "--target", "wheel"])
        .current_dir(scratch.path())
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run {python}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "pip failed: {}", complaint.trim().lines().last().unwrap_or_default());

    // The rename fails when another comgen has just installed it, which serves as well.
    let renamed = std::fs::rename(scratch.path().join("wheel").join(IN_WHEEL), &folder);
    match (library_in(&folder), renamed) {
        (Some(library), _) => Ok(library),
        (None, Err(error)) => bail!("cannot create {}: {error}", folder.display()),
        (None, Ok(())) => bail!("the wheel holds no library"),
    }
}

fn pinned_name() -> String {
    REQUIREMENT.split_whitespace().next().unwrap_or_default().replace("==", "-")
}

fn cache_folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("comgen").join(pinned_name()))
}

fn library_in(folder: &Path) -> Option<PathBuf> {
    ["libonnxruntime.", "onnxruntime.dll"].iter().find_map(|prefix| entries(folder, prefix).into_iter().max())
}

fn entries(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let all = folder.read_dir().into_iter().flatten().flatten();
    all.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix)).map(|entry| entry.path()).collect()
}
