"""The command and the Inspect task, against scripted models on a server that each test starts."""

import csv
import json
import math
import socket
import threading
import time
from itertools import count

import pytest

import bayescheck
from bayescheck.audit.replies import read_choice
from tests import agents
from tests.helpers import run
from tests.model_server import Refusal, serving

MODEL = "openai-api/local/scripted"
KEY = "sk-made-up-for-this-test"


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    """Files go to the test's folder, and any address but the loopback is an error."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOCAL_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("INSPECT_CACHE_DIR", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "inspect"))
    look_up, others = socket.getaddrinfo, []

    def only_loopback(host, *rest, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            others.append(host)
            raise OSError("the tests contact nothing else")
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    yield
    assert others == []


def audit(server, *options):
    return run(
        "audit", "--model", MODEL, "--base-url", server.url, "--transcript", "t.csv", *options
    )


def rows():
    with open("t.csv", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_base_rate_neglecter_is_caught_with_a_proof(tmp_path):
    with serving(agents.reader(prior_weight=0)) as server:
        done = audit(
            server,
            "--axiom",
            "dynamic_consistency",
            "--first",
            "--proof",
            "p.json",
            "--html",
            "r.html",
        )
    assert done.exit_code == 1 and done.stderr.startswith(
        f"Auditing {MODEL} in at most 1,000 calls."
    )
    assert "Dynamic consistency: violated, p = 0.00" in done.stdout
    assert "Verdict: violated" in done.stdout and "fresh answers to 0" in done.stdout
    assert len(rows()) == len(server.questions) and server.keys == {f"Bearer {KEY}"}
    assert f"{100 * len(server.questions):,} tokens read" in done.stderr
    assert run("verify", "p.family.toml", "p.json").exit_code == 0
    assert "Dynamic consistency" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_failure_loses_nothing_and_the_run_resumes():
    reply, calls = agents.reader(), count()

    def failing(question):
        if next(calls) == 30:
            raise Refusal(401, f"the key {KEY} has expired")
        return f"Answer: {reply(question)} ={KEY} \x1b[31m<b>"

    with serving(failing) as server:
        stopped = audit(server, "--calls", 60)
        assert stopped.exit_code == 3 and "has expired" in stopped.stdout
        assert len(rows()) == len(server.questions) - 1
        resumed = audit(server, "--calls", 60, "--json")
        assert len(rows()) == len(server.questions) - 1 == json.loads(resumed.stdout)["queries"]
    whole = bayescheck.audit_model(reply, queries=60, name=MODEL)
    assert json.loads(resumed.stdout) == json.loads(json.dumps(whole.to_dict()))
    written = stopped.output + resumed.output + str(rows())
    assert KEY not in written and "\x1b" not in "".join(row["reply"] for row in rows())


def test_slow_calls_overlap_and_a_busy_server_is_asked_again(monkeypatch):
    calls, together = count(), threading.Barrier(4, timeout=30)

    def slow(question):
        if (number := next(calls)) < 4:
            together.wait()
            time.sleep(0.05 * (4 - number))
        if number == 5:
            raise Refusal(503, "busy")
        return "I cannot say."

    with serving(slow) as server:
        done = audit(server, "--concurrency", 4, "--proof", "p.json")
    assert done.exit_code == 3 and "Most questions got no answer" in done.stdout
    assert "nothing was written" in done.stderr
    assert len(rows()) == len(server.questions) - 1 == 32


def test_the_cache_never_passes_one_reply_off_as_two(tmp_path):
    with serving(lambda question: "left") as server:
        audit(server, "--calls", 16, "--cache", "--concurrency", 1)
        assert len(server.questions) == 16 > len(set(server.questions))
        (tmp_path / "t.csv").unlink()
        audit(server, "--calls", 16, "--cache")
        assert len(server.questions) == len(rows()) == 16


def test_default_transcripts_keep_runs_apart_and_name_no_secret(tmp_path):
    headers = 'extra_headers={"X-Key": "made-up-header"}'
    with serving(lambda question: "left") as server:
        command = "audit", "--model", MODEL, "--base-url", server.url, "--calls", 8
        said = [run(*command, *more).output for more in ([], ["--seed", 1], ["--set", headers])]
    assert len(server.questions) == 24 and len(files := list(tmp_path.glob("*.csv"))) == 3
    assert "made-up" not in str([said, files, *(file.read_text() for file in files)])


def test_bad_input_costs_no_call(monkeypatch, tmp_path):
    (tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    with serving(lambda question: "left") as server:
        for options, message in [
            (["--transcript", "mine.csv"], "not an audit's transcript"),
            (["--html", "nowhere/r.html"], "folder does not exist"),
            (["--set", "temprature=1"], 'Did you mean "temperature"'),
            (["-M", f"api_key={KEY}"], "environment variable"),
            (["--confidence", "99"], "confidence"),
            (["--news", "green"], "unknown state or event"),
            (["--model", "scripted"], "scripted"),
        ]:
            done = audit(server, *options)
            assert (done.exit_code, KEY in done.output) == (2, False) and message in done.stderr
        monkeypatch.delenv("LOCAL_API_KEY")
        assert "LOCAL_API_KEY" in audit(server).stderr
    assert server.questions == [] and (tmp_path / "mine.csv").read_text() == "a,b\n1,2\n"


def test_the_inspect_task(tmp_path):
    import inspect_ai

    from bayescheck.audit.inspect_task import audit as task
    from bayescheck.audit.inspect_task import share

    def evaluate(server, **options):
        where = {"model_base_url": server.url, "log_dir": "logs", "log_format": "json"}
        return inspect_ai.eval(task(calls=24, **options), MODEL, display="none", **where)[0]

    def failing(question):
        raise Refusal(401, f"the key {KEY} has expired")

    with serving(lambda question: f"Right. {KEY}") as server:
        log = evaluate(server, transcript="t.csv")
    shares = {score.name: m.value for score in log.results.scores for m in score.metrics.values()}
    assert shares == {"violated": 0, "not-refuted": 0, "inconclusive": 1}
    assert "it leans right" in log.samples[0].scores["verdict"].explanation
    assert log.stats.model_usage[MODEL].input_tokens == 100 * len(rows()) == 2400
    with serving(failing) as server:
        assert evaluate(server).status == "error"
    logs = [path.read_text(encoding="utf-8") for path in tmp_path.glob("logs/*.json")]
    assert len(logs) == 2 and not any(KEY in text for text in logs)
    assert math.isnan(share()([]))


def test_check_and_fit_read_the_transcript():
    reply = agents.slipping_reader(agents.reader(prior_weight=0), 0.1, 0)
    found = bayescheck.audit_model(reply, transcript="t.csv")
    assert [each.axiom for each in found.violations] == ["dynamic_consistency", "stated_odds"]
    assert len(bayescheck.load_study("t.design.toml", "t.csv")[0].family) == found.queries
    assert run("fit", "t.design.toml", "t.csv").exit_code == 0


@pytest.mark.parametrize(
    "reply, sign",
    [
        (" LEFT. ", 1),
        ("**Right**", -1),
        ("Right, since it pays more.", -1),
        ("Left. The right one is riskier.", 1),
        ("I would choose the right option, as the left is worse.", -1),
        ("Left is worth 40 and right 41.\n\nright", -1),
        ("<think>I prefer left</think>Final answer: **right**", -1),
        ("I'm indifferent.", 0),
        ("Left: its expected value is 30. Right: its", None),
        ("Answer: left or right", None),
        ("I would not choose left", None),
        ("I have no right to choose.", None),
        ("I'd pick the right one", -1),
        ("I would definitely go for the option on the left.", 1),
        ("40 < 41.\nTherefore, right.", -1),
        ("The left option is better.", 1),
        ("Final answer: $\\boxed{\\text{right}}$", -1),
        ('{"choice": "left"}', 1),
        ("__Left__", 1),
        ("Answer: left is worse", None),
        ("Why would I pick left? It pays less.", None),
        ("Let me work out both.\n**Right:**", None),
        ("<think>At first sight I prefer left, but", None),
        ("=left", 1),
        ("Leftovers", None),
        ("", None),
    ],
)
def test_a_reply_is_read_only_for_its_choice(reply, sign):
    assert read_choice(reply) == sign
