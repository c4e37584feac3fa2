"""One pull request on a loopback server that checks each request against GitHub's OpenAPI description."""

import functools
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from jsonschema import Draft4Validator
from support import COMGEN, SCHEMAS, Folder, Result, new_repository

TOKEN = "ghs_secret0123456789"
# GitHub Enterprise serves its API under a path.
PULL = "/api/v3/repos/acme/shop/pulls/7"

Json = dict[str, Any]


@functools.cache
def openapi() -> Json:
    description: Json = json.loads((SCHEMAS / "@octokit/openapi/generated/api.github.com.json").read_text())
    return description


@dataclass
class Reply:
    status: int
    body: Any = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    takes_effect: bool = False


class GitHub:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.origin = new_repository(scratch / "origin")
        self.base = self.head = ""
        self.reviews: list[Json] = []
        self.comments: list[Json] = []
        self.requests: list[tuple[str, str]] = []
        self.violations: list[str] = []
        # By method, the replies to give before behaving normally.
        self.faults: dict[str, list[Reply]] = {"GET": [], "POST": []}
        self.downloads: dict[str, bytes] = {}
        self.large_files: set[str] = set()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, self))
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever).start()

    def close(self) -> None:
        self.server.shutdown()
        self.server.server_close()

    def open_pull(self, before: dict[str, str], after: dict[str, str], meanwhile: dict[str, str] | None = None) -> None:
        """`meanwhile` is what the base branch gains after the pull request has left it."""
        self.origin.commit(before)
        self.origin.git("branch", "topic")
        self.base = self.origin.commit(meanwhile or {})
        self.push(after)

    def push(self, files: dict[str, str]) -> None:
        self.origin.git("switch", "--quiet", "topic")
        self.head = self.origin.commit(files)
        self.origin.git("switch", "--quiet", "--force-create", "merge", "main")
        self.origin.git("merge", "--quiet", "--no-ff", "--message=merge", "topic")

    def start_job(self) -> tuple[Folder, dict[str, str]]:
        """The merge commit at depth 1, as actions/checkout leaves it, and the runner's variables."""
        job = self.scratch / f"job{len(list(self.scratch.glob('job*')))}"
        (job / "temp").mkdir(parents=True)
        Folder(job).git("clone", "--quiet", "--depth=1", "--branch=merge", self.origin.path.as_uri(), "work")
        (job / "event.json").write_text(json.dumps({"pull_request": self.details()}))
        return Folder(job / "work"), {
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_EVENT_PATH": str(job / "event.json"),
            "GITHUB_STEP_SUMMARY": str(job / "summary.md"),
            "GITHUB_OUTPUT": str(job / "output"),
            "RUNNER_TEMP": str(job / "temp"),
        }

    def review(self, *arguments: str, confidence: str = "0", token: str = TOKEN) -> Result:
        self.checkout, variables = self.start_job()
        command = ["review", f"--min-confidence={confidence}", *arguments]
        result = self.checkout.run(COMGEN, *command, GITHUB_TOKEN=token, **variables)
        assert TOKEN not in result.stdout + result.stderr
        return result

    def summary(self) -> str:
        return (self.checkout.path.parent / "summary.md").read_text()

    def accept_all(self, path: str) -> bytes:
        """The file at the pull request's head, after a click on each of its suggestions."""
        self.origin.git("switch", "--quiet", "topic")
        lines = (self.origin.path / path).read_bytes().decode().splitlines(keepends=True)
        for comment in sorted((c for c in self.comments if c["path"] == path), key=lambda c: -int(c["line"])):
            found = re.search(r"(?ms)^(`{3,})suggestion\n(.*?)^\1$", comment["body"])
            assert found
            ending = "\r\n" if lines[0].endswith("\r\n") else "\n"
            first: int = comment.get("start_line") or comment["line"]
            lines[first - 1 : comment["line"]] = [found[2].replace("\n", ending)]
        return "".join(lines).encode()

    def details(self) -> Json:
        return {"number": 7, "base": {"sha": self.base}, "head": {"sha": self.head}}

    def files(self) -> list[Json]:
        sections = self.origin.git("diff", f"{self.base}...{self.head}").split("diff --git a/")[1:]
        files = [{"filename": text.split(" b/")[0], "patch": text[text.index("@@") :]} for text in sections]
        return [{"filename": f["filename"]} if f["filename"] in self.large_files else f for f in files]

    def answer(self, method: str, target: str, body: Json) -> Reply:
        url = urlsplit(target)
        query = {name: int(values[0]) for name, values in parse_qs(url.query).items()}
        part = url.path.removeprefix(PULL)
        self.requests.append((method, part))
        self.validate(method, part, query, body)
        fault = self.faults[method].pop(0) if self.faults[method] else None
        if fault and not fault.takes_effect:
            return fault
        if method == "POST":
            reply = self.create_review(body)
            return fault or reply
        if not part:
            return Reply(200, self.details())
        listed = self.files() if part == "/files" else self.reviews if part == "/reviews" else self.comments
        size = min(query.get("per_page", 30), 100)
        return Reply(200, listed[(query.get("page", 1) - 1) * size :][:size])

    def validate(self, method: str, part: str, query: dict[str, int], body: Json) -> None:
        operation = openapi()["paths"]["/repos/{owner}/{repo}/pulls/{pull_number}" + part][method.lower()]
        shared = openapi()["components"]["parameters"]
        known = {p.get("name") or shared[p["$ref"].split("/")[-1]]["name"] for p in operation["parameters"]}
        self.violations += [f"unknown parameter {name}" for name in query.keys() - known]
        if method == "POST":
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            schema["additionalProperties"] = schema["properties"]["comments"]["items"]["additionalProperties"] = False
            self.violations += [error.message for error in Draft4Validator(schema).iter_errors(body)]

    def create_review(self, review: Json) -> Reply:
        problems = [] if (review["event"], review["commit_id"]) == ("COMMENT", self.head) else ["wrong event or commit"]
        problems += ["body too long" for text in [review, *review["comments"]] if len(text["body"]) > 65536]
        patches = {file["filename"]: file.get("patch", "") for file in self.files()}
        for comment in review["comments"]:
            first, last = comment.get("start_line", comment["line"]), comment["line"]
            hunks = re.findall(r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))?", patches.get(comment["path"], ""))
            is_inside = any(int(start) <= first <= last < int(start) + int(size or 1) for start, size in hunks)
            if not is_inside or comment.get("start_line") == last:
                problems.append(f"{comment['path']}:{first}-{last} is not in one hunk")
        self.violations += problems
        if problems:
            return Reply(422, {"message": problems[0]})
        self.reviews.append(review)
        self.comments += review["comments"]
        return Reply(200, {"id": len(self.reviews)})


class Handler(BaseHTTPRequestHandler):
    def __init__(self, github: GitHub, *arguments: Any) -> None:  # noqa: ANN401
        self.github = github
        super().__init__(*arguments)

    def do_GET(self) -> None:
        github, authorization = self.github, self.headers.get("Authorization")
        if authorization != (f"Bearer {TOKEN}" if self.path.startswith(PULL) else None):
            github.violations.append(f"wrong authorization for {self.path}")
        if self.path.startswith(PULL):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = github.answer(self.command, self.path, json.loads(body or "{}"))
            content = json.dumps(reply.body).encode()
        else:
            reply, content = Reply(200 if self.path in github.downloads else 404), github.downloads.get(self.path, b"")
        self.send_response(reply.status)
        for name, value in (reply.headers | {"Content-Length": str(len(content))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET
