"""Runs the steps of action.yml as a runner would. The two steps that use GitHub's own actions are stood in for."""

import re
import shutil
from pathlib import Path

import yaml
from fake_github import TOKEN, GitHub, Reply
from support import CART, Folder, Result


class Job:
    def __init__(self, github: GitHub, action: Folder, ref: str, inputs: dict[str, str] | None = None) -> None:
        self.cache = github.scratch / "cache"
        self.artifacts: list[Path] = []
        self.workspace, self.variables = github.start_job()
        self.variables["GITHUB_ACTION_PATH"] = str(action.path)
        self.definition = yaml.safe_load((action.path / "action.yml").read_text())
        self.context = {
            "github.token": TOKEN,
            "github.action_repository": "acme/comgen",
            "github.action_ref": ref,
            "runner.temp": self.variables["RUNNER_TEMP"],
        }
        for name, declared in self.definition["inputs"].items():
            self.context[f"inputs.{name}"] = (inputs or {}).get(name, self.expand(declared["default"]))

    def expand(self, text: str) -> str:
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self.context.get(found[1], ""), text)

    def run(self, **variables: str) -> Result:
        """The result of the step that failed, or else of the last one."""
        results: list[Result] = []
        to_save = None
        for step in self.definition["runs"]["steps"]:
            condition = step.get("if", "")
            has_failed = any(result.returncode for result in results) and "!cancelled()" not in condition
            if has_failed or not all(self.context.get(name) for name in re.findall(r"(\S+) != ''", condition)):
                continue
            options = {name: self.expand(str(value)) for name, value in step.get("with", step.get("env", {})).items()}
            if "run" in step:
                results.append(self.run_script(step.get("id", ""), step["run"], options | variables))
            elif step["uses"].startswith("actions/upload-artifact@"):
                self.artifacts.append(Path(options["path"]))
            elif (self.cache / options["key"]).exists():
                shutil.copytree(self.cache / options["key"], options["path"], dirs_exist_ok=True)
            else:
                to_save = (options["path"], self.cache / options["key"])
        if to_save:
            shutil.copytree(*to_save)
        return results[-1]

    def run_script(self, step: str, script: str, variables: dict[str, str]) -> Result:
        output = Path(self.variables["GITHUB_OUTPUT"])
        output.write_text("")
        result = self.workspace.run("bash", "-eo", "pipefail", "-c", script, **self.variables, **variables)
        for name, _, value in (line.partition("=") for line in output.read_text().splitlines()):
            self.context[f"steps.{step}.outputs.{name}"] = value
        return result


def release(github: GitHub, archive: Path) -> str:
    """Serves the archive as a release, and returns its tag."""
    tag = "v" + archive.name.split("-")[1]
    for file in (archive, Path(f"{archive}.sha256")):
        github.downloads[f"/acme/comgen/releases/download/{tag}/{file.name}"] = file.read_bytes()
    return tag


def test_a_release_is_downloaded_and_reviews(github: GitHub, published: Folder, archive: Path) -> None:
    github.open_pull({}, {"Cart.java": CART})
    job = Job(github, published, release(github, archive))
    result = job.run()
    assert result.returncode == 0, result.stderr
    assert len(github.reviews) == 1 and github.comments and not job.cache.exists()


def test_a_damaged_archive_is_not_run(github: GitHub, published: Folder, archive: Path) -> None:
    github.open_pull({}, {"Cart.java": CART})
    tag = release(github, archive)
    github.downloads[f"/acme/comgen/releases/download/{tag}/{archive.name}"] += b"\0"
    assert "FAILED" in Job(github, published, tag).run().stdout
    assert github.requests == []


def test_a_fork_gets_a_patch_and_inputs_stay_text(github: GitHub, published: Folder, archive: Path) -> None:
    github.open_pull({}, {"Cart.java": CART, "$(touch ran).yml": "tests: true\n"})
    github.faults["POST"] = [Reply(403)]
    job = Job(github, published, release(github, archive), {"fail": "true", "config": "$(touch ran).yml"})
    assert job.run().returncode == 1
    job.workspace.git("apply", *job.artifacts)
    assert not (job.workspace.path / "ran").exists()


def test_a_branch_is_built_once_and_then_cached(github: GitHub, published: Folder, tmp_path: Path) -> None:
    github.open_pull({}, {"Cart.java": CART})
    first = Job(github, published, "main").run()
    assert "Posted a review" in first.stdout, first.stderr
    # No build can succeed with this compiler.
    assert "nothing was posted" in Job(github, published, "main").run(RUSTC=str(tmp_path / "absent")).stdout
