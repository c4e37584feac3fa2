"""Compares comgen's findings with Checkstyle's, method by method, with both set to check everything."""

import argparse
import bisect
import json
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import tree_sitter_java
from peers import COMGEN, checkstyle, output
from tree_sitter import Language, Parser, Query, QueryCursor

JAVA = Language(tree_sitter_java.language())
KINDS = "method_declaration constructor_declaration compact_constructor_declaration annotation_type_element_declaration"
METHODS = Query(JAVA, f"[{' '.join(f'({kind})' for kind in KINDS.split())}] @method")

CHECKS = """
<module name="MissingJavadocMethod"><property name="scope" value="anoninner"/>
  <property name="allowedAnnotations" value="None"/></module>
<module name="JavadocMethod"><property name="validateThrows" value="true"/>
  <property name="allowedAnnotations" value="None"/><property name="allowInlineReturn" value="true"/></module>
"""
# Checkstyle accepts no summary-only style, accepts any comment as a comment, and does not look for stale throws tags.
SETTINGS = "allow-summary-only: false\nallow-tags-only: true\nrules: {stale-throws: off}\n"
MESSAGES = {
    "Missing a Javadoc": "missing-javadoc",
    "Expected @param": "missing-param",
    "Expected @throws": "missing-throws",
    "@return tag should": "missing-return",
    "Unused @param": "stale-param",
    "Duplicate @param": "stale-param",
    "Unused Javadoc tag": "stale-return",
}


def method_starts(source: bytes) -> list[int]:
    """The line on which each method's comments start."""
    starts = []
    for node in QueryCursor(METHODS).captures(Parser(JAVA).parse(source).root_node).get("method", []):
        while (above := node.prev_sibling) and "comment" in above.type:
            if above.prev_sibling and above.prev_sibling.end_point.row == above.start_point.row:
                break
            node = above
        starts.append(node.start_point.row + 1)
    return sorted(starts)


def checkstyle_findings(project: Path, scratch: Path) -> tuple[list[tuple[Path, int, str]], set[Path]]:
    """Its findings, and the files that it cannot parse."""
    findings, unparsed = [], set()
    report = output([*checkstyle(CHECKS, scratch), str(project)], scratch)
    for name, number, column, message in re.findall(r"(?m)^\[ERROR\] (.*?\.java):(\d+)(?::(\d+))?: (.*)", report):
        path, rule = Path(name), next((rule for start, rule in MESSAGES.items() if start in message), message[:40])
        if "exception" in rule.lower():
            unparsed.add(path)
            continue
        # comgen asks for declared exceptions only, and Checkstyle cannot be set to do so.
        if rule == "missing-throws":
            before = b"\n".join(path.read_bytes().split(b"\n")[: int(number)])[-400:]
            if re.search(rb"(?s)\bthrow\s+new\b[^;]*$", before[: before.rfind(b"\n") + int(column) + 8]):
                continue
        findings.append((path, int(number), rule))
    return findings, unparsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--list", action="store_true", help="print each disagreement")
    arguments = parser.parse_args()
    files, methods, kinds = 0, 0, Counter[str]()
    for project in (path.resolve() for path in arguments.projects):
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            (scratch / ".comgen.yml").write_text(SETTINGS)
            theirs, unparsed = checkstyle_findings(project, scratch)
            command = [str(COMGEN), "check", "--all-methods", "--format=json", f"--config={name}/.comgen.yml", "."]
            ours = [
                (project / f["path"], f["line"], f["rule"]) for f in json.loads(output(command, project))["findings"]
            ]
        starts = {path: method_starts(path.read_bytes()) for path in set(project.rglob("*.java")) - unparsed}
        verdicts: dict[tuple[Path, int], tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
        for side, findings in enumerate((ours, theirs)):
            for path, line, rule in findings:
                if starts.get(path):
                    verdicts[path, starts[path][max(0, bisect.bisect(starts[path], line) - 1)]][side].add(rule)
        for (path, line), (comgen, peer) in verdicts.items():
            # Checkstyle reports a renamed parameter twice.
            twice = {"missing-param"} if "stale-param" in comgen & peer else set()
            if comgen - twice != peer - twice:
                kind = f"only comgen: {sorted(comgen - peer)}, only Checkstyle: {sorted(peer - comgen)}"
                kinds[kind] += 1
                if arguments.list:
                    print(f"{path}:{line} {kind}")
        files, methods = files + len(starts), methods + sum(map(len, starts.values()))
    for kind, count in kinds.most_common():
        print(f"{count:6} {kind}")
    print(f"{files} files, {methods} methods, {100 - 100 * kinds.total() / methods:.2f}% in agreement")


if __name__ == "__main__":
    main()
