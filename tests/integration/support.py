"""What the integration tests share: the checkout, the built binary, and real repositories."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMGEN = ROOT / "target/release/comgen"
SCHEMAS = ROOT / "target/schemas/node_modules"
CART = (ROOT / "examples/shop/Cart.java").read_text()

Result = subprocess.CompletedProcess[str]


def environment(**extra: str | Path) -> dict[str, str]:
    """The caller's environment, without what would reach a real repository, account or workflow."""
    own = {k: v for k, v in os.environ.items() if not k.startswith(("GIT", "PRE_COMMIT", "RUNNER_", "ORT_DYLIB"))}
    for role in ("AUTHOR", "COMMITTER"):
        own |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@localhost"}
    # Builds from other folders reuse the checkout's compiled dependencies, without replacing its binary.
    own |= {"GIT_CONFIG_GLOBAL": os.devnull, "CARGO_TARGET_DIR": str(ROOT / "target/installs"), "NO_COLOR": "1"}
    return own | {name: str(value) for name, value in extra.items()}


def java_class(members: str) -> str:
    return "public class A {\n" + "".join(f"    {line}\n" for line in members.splitlines()) + "}\n"


@dataclass
class Folder:
    path: Path

    def run(self, *command: str | Path, **variables: str | Path) -> Result:
        own = environment(**variables)
        return subprocess.run(command, cwd=self.path, env=own, capture_output=True, text=True, check=False)

    def check(self, *command: str | Path, **variables: str | Path) -> str:
        result = self.run(*command, **variables)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    def git(self, *arguments: str | Path) -> str:
        return self.check("git", *arguments)

    def write(self, name: str, text: str) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(text.encode())

    def commit(self, files: dict[str, str]) -> str:
        for name, text in files.items():
            self.write(name, text)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--no-verify", "--allow-empty", "--message=change")
        return self.git("rev-parse", "HEAD")


def new_repository(path: Path) -> Folder:
    path.mkdir()
    folder = Folder(path)
    folder.git("init", "--quiet", "--initial-branch=main")
    return folder
