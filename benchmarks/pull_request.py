"""A loopback stand-in for GitHub that holds one pull request and accepts any review."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from unittest.mock import patch

from peers import output


@contextmanager
def last_commit_as_pull_request(repository: Path) -> Iterator[None]:
    """Meanwhile, `comgen review --pr=1` reviews the last commit of `repository`."""
    base, head = output(["git", "rev-parse", "HEAD^", "HEAD"], repository).split()
    sections = output(["git", "diff", base, head], repository).split("diff --git a/")[1:]
    answers = {
        "1": {"number": 1, "base": {"sha": base}, "head": {"sha": head}},
        "files": [{"filename": text.split(" b/")[0], "patch": text[text.index("@@") :]} for text in sections],
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = json.dumps(answers.get(self.path.split("?")[0].split("/")[-1], [])).encode()
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        with patch.dict(os.environ, GITHUB_API_URL=url, GITHUB_REPOSITORY="bench/bench", GITHUB_TOKEN="bench"):
            yield
        server.shutdown()
