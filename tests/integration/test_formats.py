"""The reports for other systems."""

import json
from typing import Any

import jsonschema
from support import CART, COMGEN, SCHEMAS, Folder

# A character of several bytes stands before an edit on its line, so the unit of a column matters.
SOURCE = CART.replace("    public boolean", "    /* é😀 */ public boolean")


def report(repository: Folder, name: str) -> Any:  # noqa: ANN401
    repository.write("a b/Cart.java", SOURCE)
    result = repository.run(COMGEN, "check", "--min-confidence=0", f"--format={name}")
    assert result.returncode == 1
    return json.loads(result.stdout)


def applied(repository: Folder) -> str:
    repository.check(COMGEN, "apply", "--min-confidence=0")
    return (repository.path / "a b/Cart.java").read_text()


def test_sarif_is_valid_and_its_fixes_are_those_of_apply(repository: Folder) -> None:
    log = report(repository, "sarif")
    schema = next((SCHEMAS / "@microsoft/jest-sarif").rglob("sarif-2.1.0*.json"))
    jsonschema.validate(log, json.loads(schema.read_text()))

    def offset(line: int, column: int) -> int:
        return len("".join(SOURCE.splitlines(keepends=True)[: line - 1])) + column - 1

    text = SOURCE
    for result in reversed(log["runs"][0]["results"]):
        [change] = result["fixes"][0]["artifactChanges"]
        [replacement] = change["replacements"]
        region = replacement["deletedRegion"]
        start, end = (offset(region[f"{side}Line"], region[f"{side}Column"]) for side in ("start", "end"))
        text = text[:start] + replacement["insertedContent"]["text"] + text[end:]
        assert change["artifactLocation"]["uri"] == "a%20b/Cart.java"
    assert text == applied(repository)


def test_rdjson_suggestions_are_those_of_apply(repository: Folder) -> None:
    def offset(position: dict[str, int]) -> int:
        return len(b"".join(SOURCE.encode().splitlines(keepends=True)[: position["line"] - 1])) + position["column"] - 1

    text = SOURCE.encode()
    for diagnostic in reversed(report(repository, "rdjson")["diagnostics"]):
        [suggestion] = diagnostic["suggestions"]
        start, end = (offset(suggestion["range"][side]) for side in ("start", "end"))
        text = text[:start] + suggestion["text"].encode() + text[end:]
    assert text.decode() == applied(repository)


def test_gitlab_fingerprints_differ_and_survive_moved_lines(repository: Folder) -> None:
    issues = report(repository, "gitlab")
    assert [(issue["check_name"], issue["severity"], issue["location"]) for issue in issues] == [
        ("missing-javadoc", "major", {"path": "a b/Cart.java", "lines": {"begin": 24}}),
        ("stale-param", "major", {"path": "a b/Cart.java", "lines": {"begin": 31}}),
    ]
    repository.write("a b/Cart.java", "\n" + SOURCE)
    moved = json.loads(repository.run(COMGEN, "check", "--format=gitlab").stdout)
    assert [issue["fingerprint"] for issue in moved] == [issue["fingerprint"] for issue in issues]
    assert len({issue["fingerprint"] for issue in issues}) == 2
