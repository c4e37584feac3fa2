"""Times comgen and Checkstyle on the same files, in a scratch repository that holds a copy of the given projects."""

import argparse
import json
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from peers import COMGEN, checkstyle, output
from pull_request import last_commit_as_pull_request

CHECKS = '<module name="MissingJavadocMethod"/><module name="JavadocMethod"/>'
NEW_METHODS = [
    "public long countEntries(String prefix) { return keys.stream().filter(k -> k.startsWith(prefix)).count(); }",
    "public void resetState() { cache.clear(); started = false; }",
    "public boolean containsAll(List<String> names) { return known.containsAll(names); }",
]
HOOK = {"id": "comgen", "name": "comgen", "language": "system", "types": ["java"], "require_serial": True}
DOCUMENTED = "/** Returns the list of names. */ public TYPE<String> knownNames() { return names; }"


@dataclass
class Cost:
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, scratch: Path, projects: list[Path]) -> None:
        self.scratch, self.root = scratch, scratch / "repository"
        for project in projects:
            shutil.copytree(project, self.root / project.name, ignore=shutil.ignore_patterns(".git"))
        self.git("init", "--quiet")
        self.commit()
        self.git("gc", "--quiet")
        self.checkstyle = checkstyle(CHECKS, scratch)
        self.files = sorted(str(path.relative_to(self.root)) for path in self.root.rglob("*.java"))

    def git(self, *arguments: str) -> None:
        settings = ["-c", "user.name=bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"]
        subprocess.run(["git", *settings, *arguments], cwd=self.root, check=True)

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message=bench")

    def stage(self, members: dict[str, str]) -> list[str]:
        """Stages a member at the end of each file's class, in place of any earlier staged change."""
        self.git("reset", "--quiet", "--hard")
        for name, member in members.items():
            before, brace, after = (self.root / name).read_bytes().rpartition(b"}")
            (self.root / name).write_bytes(before + f"    {member}\n".encode() + brace + after)
        self.git("add", "--all")
        return list(members)

    def cost(self, command: list[str], repeats: int) -> Cost:
        """The median time of some runs. GNU time gives the peak memory of one more, which also warms the caches."""
        timed = ["/usr/bin/time", "--format=%e %M", *command]
        first = subprocess.run(timed, cwd=self.root, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
        assert command[0] != str(COMGEN) or first.returncode < 2, first.stderr
        seconds = []
        for _ in range(repeats):
            start = time.perf_counter()
            subprocess.run(command, cwd=self.root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
            seconds.append(time.perf_counter() - start)
        elapsed, kilobytes = map(float, first.stderr.split()[-2:])
        return Cost(statistics.median(seconds or [elapsed]), kilobytes / 1024)

    def report(self, work: str, command: str, peer_files: list[str] | None = None, repeats: int = 5) -> None:
        program, *arguments = command.split()
        ours = self.cost([str(COMGEN) if program == "comgen" else program, *arguments], repeats)
        row = f"| {work} | `{command}` | {ours.seconds:.3f} | {ours.megabytes:.0f} |"
        if peer_files:
            theirs = self.cost([*self.checkstyle, *peer_files], repeats)
            row += f" {theirs.seconds:.2f} | {theirs.seconds / ours.seconds:.1f} |"
        print(row if peer_files else row + " | |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="chooses the files that the commits change")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), [project.resolve() for project in arguments.projects])
        print(f"{len(bench.files)} Java files\n")
        print("| Work | Command | Seconds | MB | Checkstyle (s) | Ratio |\n|---|---|---|---|---|---|")
        classes = [name for name in bench.files if re.search(rb"(?m)^public class", (bench.root / name).read_bytes())]
        random.Random(arguments.seed).shuffle(classes)
        # Only where Javadoc is asked for is a new method work for the model.
        bench.stage(dict.fromkeys(classes[:40], NEW_METHODS[1]))
        found = json.loads(output([str(COMGEN), "check", "--staged", "--format=json"], bench.root))["findings"]
        api = [name for name in classes if any(finding["path"] == name for finding in found)]

        changed = bench.stage(dict(zip(api, NEW_METHODS, strict=False)))
        bench.report("A commit of three files", "comgen check --staged", changed, 9)
        hooks = {"repos": [{"repo": "local", "hooks": [HOOK | {"entry": f"{COMGEN} check --staged"}]}]}
        (bench.root / ".pre-commit-config.yaml").write_text(json.dumps(hooks))
        bench.git("add", "--all")
        for manager in filter(shutil.which, ["pre-commit", "prek"]):
            bench.report("The same, through a hook manager", f"{manager} run")
        bench.report("Three comments", "comgen suggest --staged", changed, 9)
        bench.report("The same, as SARIF", "comgen check --staged --format=sarif")
        bench.commit()
        with last_commit_as_pull_request(bench.root):
            bench.report("The same, as a review", "comgen review --pr=1")
        bench.git("reset", "--quiet", "--hard", "HEAD^")
        bench.stage({api[0]: DOCUMENTED.replace("TYPE", "List")})
        bench.commit()
        path = bench.root / api[0]
        path.write_bytes(path.read_bytes().replace(b"List<String> knownNames", b"Set<String> knownNames"))
        bench.git("add", "--all")
        bench.report("A documented method changed", "comgen check --staged", api[:1])
        bench.stage(dict.fromkeys(classes[:2000], NEW_METHODS[1]))
        bench.report(f"A commit of {len(classes[:2000])} files", "comgen check --staged", repeats=1)
        bench.stage({})
        bench.report("Every file", "comgen check .", ["."], 0)
        for other in ("check . --format=json", "check . --format=github", "check . --format=gitlab", "coverage"):
            bench.report("Every file", f"comgen {other}", repeats=1)
        bench.report("Every file, with fixes", "comgen check . --format=sarif", repeats=0)


if __name__ == "__main__":
    main()
