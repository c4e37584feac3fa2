"""Checks each of a repository's latest commits as the hook would have, and prints what comgen finds."""

import argparse
import json
from pathlib import Path

from peers import COMGEN, output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=int, default=200)
    arguments = parser.parse_args()
    log = ["git", "log", f"-{arguments.commits}", "--no-merges", "--min-parents=1", "--format=%h", "--", "*.java"]
    commits, stopped = output(log, arguments.repository).split(), 0
    for commit in commits:
        check = [str(COMGEN), "check", "--format=json", f"--base={commit}^", f"--head={commit}"]
        findings = json.loads(output(check, arguments.repository))["findings"]
        stopped += any(finding["severity"] == "error" for finding in findings)
        for finding in (finding for finding in findings if not finding["old"]):
            print(f"{commit} {finding['path']}:{finding['line']} {finding['rule']}: {finding['message']}")
    print(f"{stopped} of {len(commits)} commits would have been stopped")


if __name__ == "__main__":
    main()
