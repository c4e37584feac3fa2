"""The hooks of .pre-commit-hooks.yaml, with the real pre-commit and prek."""

from pathlib import Path

import pytest
import yaml
from support import Folder, Result, java_class


@pytest.mark.parametrize("manager", ["pre-commit", "prek"])
def test_a_commit_all_files_and_a_range(manager: str, published: Folder, repository: Folder, tmp_path: Path) -> None:
    def run(*command: str) -> Result:
        return repository.run(*command, PRE_COMMIT_HOME=tmp_path / "cache", PREK_HOME=tmp_path / "cache")

    hooks = [{"id": "comgen"}, {"id": "comgen-all", "stages": ["manual"]}, {"id": "comgen-apply", "stages": ["manual"]}]
    source = {"repo": str(published.path), "rev": published.git("rev-parse", "HEAD"), "hooks": hooks}
    old = "public void old() {}"
    files = {".pre-commit-config.yaml": yaml.dump({"repos": [source]}), ".comgen.yml": "min-confidence: 0"}
    repository.commit(files | {"A.java": java_class(old)})
    installed = run(manager, "install", "--install-hooks")
    assert installed.returncode == 0, installed.stdout + installed.stderr

    repository.write("A.java", java_class(f"{old}\npublic void added() {{}}"))
    repository.git("add", ".")
    stopped = run("git", "commit", "--message=add")
    assert stopped.returncode == 1 and "`added` has no" in stopped.stderr and "`old`" not in stopped.stderr
    assert "Fixed 1 finding" in run(manager, "run", "comgen-apply", "--hook-stage=manual").stdout
    assert run("git", "commit", "--all", "--message=add").returncode == 0

    nothing_staged = run(manager, "run", "--all-files")
    assert nothing_staged.returncode == 0 and "`comgen-all`" in nothing_staged.stdout
    whole = run(manager, "run", "comgen-all", "--hook-stage=manual", "--all-files")
    assert whole.returncode == 1 and "`old` has no" in whole.stdout

    repository.commit({"B.java": "public class B { public void bypassed() {} }\n"})
    in_range = run(manager, "run", "--from-ref=HEAD~2", "--to-ref=HEAD")
    assert in_range.returncode == 1 and "`bypassed` has no" in in_range.stdout and "`old`" not in in_range.stdout
