"""`comgen review` against the loopback GitHub."""

import re
import time

import pytest
from fake_github import TOKEN, GitHub, Reply
from support import CART, COMGEN, java_class

FILLER = "int filler;\n" * 12


def one_new_method(github: GitHub) -> None:
    github.open_pull({"A.java": java_class("")}, {"A.java": java_class("public void stop() {}")})


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_accepting_every_suggestion_gives_what_apply_writes(github: GitHub, newline: str) -> None:
    documented = "/**\n * Reads.\n *\n * @param a the first\n * @param b the second\n */\n"
    before = java_class(f"{FILLER}{documented}public void read(int a, int b) {{}}")
    after = java_class(
        f"{FILLER}{documented}public int read(int a) {{ return 0; }}\n@Beta\n/** Moved. */\npublic void moved() {{}}"
    )
    before, after, cart = (text.replace("\n", newline) for text in (before, after, CART))
    # The base branch has moved on, so the merge commit's lines are not those of the head.
    github.open_pull({"A.java": before}, {"A.java": after, "Cart.java": cart}, {"A.java": f"// New.{newline}{before}"})
    assert github.review().returncode == 0
    assert (len(github.reviews), len(github.comments)) == (1, 4)

    accepted = {name: github.accept_all(name) for name in ("A.java", "Cart.java")}
    github.origin.check(COMGEN, "apply", "--base=main", "--min-confidence=0")
    assert accepted == {name: (github.origin.path / name).read_bytes() for name in accepted}


def test_what_cannot_be_anchored_goes_to_the_body_and_the_summary(github: GitHub) -> None:
    def long_method(last: str) -> str:
        return java_class(f"public void flush() {{\n{FILLER}{last}();\n}}")

    github.open_pull({"A.java": long_method("a")}, {"A.java": long_method("b"), "Cart.java": CART})
    github.large_files = {"Cart.java"}
    github.review()
    assert github.comments == []
    for text in (github.reviews[0]["body"], github.summary()):
        assert "`A.flush()`" in text and "`Cart.removeProduct(String)`" in text and "```java\n/**" in text


def test_a_new_push_posts_only_what_is_new(github: GitHub) -> None:
    one_new_method(github)
    github.review()
    assert "nothing was posted" in github.review().stdout
    github.comments.clear()
    github.push({"A.java": java_class("public void start() {}\n\npublic void stop() { halt(); }")})
    github.review()
    assert len(github.reviews) == 2
    assert ["`start`" in comment["body"] for comment in github.comments] == [True]


def test_pages_are_followed_and_comments_are_capped(github: GitHub) -> None:
    methods = java_class("".join(f"public void run{number}() {{}}\n" for number in range(35)))
    github.open_pull({}, {f"docs/{number}.txt": "text\n" for number in range(210)} | {"src/A.java": methods})
    github.reviews += [{"body": None}] * 150
    github.review()
    assert len(github.comments) == 30 and github.reviews[-1]["body"].count("**`A.run") == 5
    assert "nothing was posted" in github.review().stdout


def test_a_draft_is_shown_but_not_suggested(github: GitHub) -> None:
    one_new_method(github)
    assert github.review("--fail", confidence="1").returncode == 1
    assert github.comments == [] and "A draft that needs reading" in github.reviews[0]["body"]


def test_a_clean_change_calls_nothing(github: GitHub) -> None:
    github.open_pull({}, {"A.java": java_class("")})
    assert (github.review("--fail").returncode, github.requests) == (0, [])


def test_a_pull_request_can_be_named(github: GitHub) -> None:
    one_new_method(github)
    github.review("--pr=7")
    assert github.requests[0] == ("GET", "") and len(github.comments) == 1


@pytest.mark.parametrize("token", [TOKEN, ""])
def test_a_read_only_token_falls_back(github: GitHub, token: str) -> None:
    one_new_method(github)
    github.faults["POST"] = [Reply(403, {"message": "Resource not accessible by integration"})]
    result = github.review(token=token)
    assert result.returncode == 0 and "::error file=A.java,line=2," in result.stdout
    assert "`A.stop()`" in github.summary()
    github.checkout.git("apply", (github.checkout.path.parent / "output").read_text().strip().removeprefix("patch="))
    github.checkout.check(COMGEN, "check", ".")


@pytest.mark.parametrize(
    ("method", "fault", "comments"),
    [
        ("GET", Reply(500), 1),
        ("GET", Reply(429, headers={"Retry-After": "1"}), 1),
        ("POST", Reply(403, {"message": "secondary rate limit"}, {"Retry-After": "1"}), 1),
        ("POST", Reply(403, headers={"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1"}), 1),
        ("POST", Reply(502), 1),
        ("POST", Reply(502, takes_effect=True), 1),
        ("POST", Reply(422), 0),
    ],
)
def test_one_review_is_posted_despite_a_fault(github: GitHub, method: str, fault: Reply, comments: int) -> None:
    one_new_method(github)
    github.faults[method] = [fault]
    assert github.review().returncode == 0
    assert (len(github.reviews), len(github.comments)) == (1, comments)


def test_retries_end_and_the_findings_are_still_shown(github: GitHub) -> None:
    one_new_method(github)
    github.faults["POST"] = [Reply(503, {"message": f"no {TOKEN}\n::warning::x"}, {"Retry-After": "1"})] * 9
    result = github.review()
    assert (result.returncode, github.requests.count(("POST", "/reviews"))) == (2, 4)
    assert len(result.stderr.splitlines()) == 1 and "::error file=A.java" in result.stdout

    tomorrow = str(int(time.time()) + 86400)
    github.faults["GET"] = [Reply(403, headers={"x-ratelimit-remaining": "0", "x-ratelimit-reset": tomorrow})]
    assert "again later" in github.review().stderr


def test_a_redirect_is_not_followed(github: GitHub) -> None:
    one_new_method(github)
    github.faults["GET"] = [Reply(302, headers={"Location": f"{github.url}/elsewhere"})]
    assert (github.review().returncode, len(github.requests)) == (2, 1)


def test_source_text_stays_text(github: GitHub) -> None:
    hostile = "/**\n * Pings @octocat.\n```\n# Heading [x](y) @octocat\n````\n * @param gone\n */\n"
    members = f'{hostile}public void ping() {{}}\npublic void pong() {{}} // ``` @octocat\nString s = "";'
    github.open_pull({}, {"@octocat`[x](y)/A.java": java_class(members), "@octocat`/A.java": java_class(members)})
    github.large_files = {"@octocat`/A.java"}
    github.review()
    assert len(github.comments) == 2
    for text in (github.summary(), *(post["body"] for post in github.reviews + github.comments)):
        outside_blocks = re.sub(r"(?ms)^(`{3,})\w+\n.*?^ {0,3}\1`*$", "", text)
        outside_code = re.sub(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", "", outside_blocks)
        assert not re.search(r"@|\]\(|Heading|`", outside_code), text
