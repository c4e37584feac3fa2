"""The fixtures of the integration tests."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from fake_github import GitHub
from support import ROOT, Folder, new_repository


@pytest.fixture
def repository(tmp_path: Path) -> Folder:
    return new_repository(tmp_path / "project")


@pytest.fixture
def github(tmp_path: Path) -> Iterator[GitHub]:
    server = GitHub(tmp_path)
    yield server
    server.close()
    assert server.violations == []


@pytest.fixture(scope="session")
def published(tmp_path_factory: pytest.TempPathFactory) -> Folder:
    """The working tree as the one commit of a new repository, which is what a user would clone."""
    copy = new_repository(tmp_path_factory.mktemp("published") / "comgen")
    for name in Folder(ROOT).git("ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (ROOT / name).exists():
            (copy.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, copy.path / name)
    copy.commit({})
    return copy


@pytest.fixture(scope="session")
def archive(published: Folder, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("dist")
    published.check("scripts/archive", folder)
    return next(folder.glob("*.tar.gz"))
