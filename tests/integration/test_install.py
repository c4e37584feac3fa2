"""Each way to install runs the main job, outside the checkout and in a clean home folder."""

import shutil
import sys
import tarfile
from pathlib import Path

from support import ROOT, Folder


def smoke_test(comgen: Path, scratch: Path, **variables: str | Path) -> Path:
    """Returns the home folder that it ran in."""
    home = scratch / "home"
    home.mkdir()
    Folder(scratch).check(ROOT / "scripts/smoke-test", comgen, HOME=home, XDG_CACHE_HOME=home / "cache", **variables)
    return home


def new_environment(scratch: Path) -> Path:
    Folder(scratch).check(sys.executable, "-m", "venv", "environment")
    return scratch / "environment/bin"


def test_the_archive_needs_no_python_and_no_network(archive: Path, tmp_path: Path) -> None:
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path)
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("bash", "git", "dirname", "mktemp", "cp", "rm"):
        (tools / name).symlink_to(str(shutil.which(name)))
    home = smoke_test(next(tmp_path.glob("comgen-*/comgen")), tmp_path, PATH=tools)
    assert list(home.iterdir()) == []


def test_a_wheel_installs_from_a_folder_with_no_index(published: Folder, tmp_path: Path) -> None:
    published.check("maturin", "build", "--release", "--out", tmp_path / "dist")
    programs = new_environment(tmp_path)
    Folder(tmp_path).check(programs / "pip", "download", "--dest=wheels", *tmp_path.glob("dist/*.whl"))
    Folder(tmp_path).check(programs / "pip", "install", "--no-index", "--find-links=wheels", "comgen")
    assert list(smoke_test(programs / "comgen", tmp_path, PIP_NO_INDEX="1").iterdir()) == []


def test_pip_installs_from_git(published: Folder, tmp_path: Path) -> None:
    programs = new_environment(tmp_path)
    Folder(tmp_path).check(programs / "pip", "install", f"git+{published.path.as_uri()}")
    assert list(smoke_test(programs / "comgen", tmp_path).iterdir()) == []


def test_cargo_installs_from_git_and_comgen_fetches_its_runtime(published: Folder, tmp_path: Path) -> None:
    Folder(tmp_path).check("cargo", "install", "--locked", "--root=.", "--git", published.path.as_uri(), "comgen")
    home = smoke_test(tmp_path / "bin/comgen", tmp_path)
    assert list(home.glob("cache/comgen/onnxruntime-*/libonnxruntime.*"))
