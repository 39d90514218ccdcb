import ast
import re
from contextlib import nullcontext
from pathlib import Path

import pytest

from knowitall.progress import default_progress, stages
from knowitall.progress.console import ConsoleProgress
from knowitall.progress.tracker import StagedProgress, duration
from schemas.manifest import InputFingerprint, Manifest

STEPS = (
    "Indexing the corpus",
    *("Applying the rules", "Counting phrases", "Scoring") * 3,
    "Finding every name",
    "Reading names",
    "Reading relations",
    "Scoring",
    "Writing the tables",
)


def job(megabytes=100, **more):
    settings = {"method": "full", "max_reads": 3600, "focus": {"relations": {}}, **more}
    return Manifest(1, "discover", "", settings, [InputFingerprint("a", 1, megabytes * 10**6, "")])


class Watched(StagedProgress):
    def __init__(self, manifest):
        self.now = 0
        super().__init__(lambda: self.now)
        self.expect(manifest, 2)

    def showing(self, _):
        return nullcontext()


def run_through(progress, manifest):
    progress.expect(manifest, 2)
    for title in STEPS:
        with progress.step(title):
            pass


def test_a_log_gets_a_line_for_each_stage(capsys):
    run_through(ConsoleProgress(), job())
    printed = capsys.readouterr()
    lines = [re.fullmatch(r"(.+) \(about .+ left\)", line)[1] for line in printed.err.splitlines()]
    assert lines == [stages.READING, stages.FINDING, stages.JUDGING, stages.WEIGHING, stages.WRITING]
    assert not printed.out


def test_a_terminal_gets_a_bar_with_the_time_left(capsys, monkeypatch):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("NO_COLOR", raising=False)
    run_through(ConsoleProgress(), job())
    printed = capsys.readouterr().err
    assert re.search(r"━.* about \d+ min left", printed) and printed.count(stages.FINDING) == 1


@pytest.mark.parametrize("slowness", [0.5, 1, 4])
def test_the_time_left_follows_the_machines_pace(slowness):
    progress, expected = Watched(job(2_000)), stages.forecast(job(2_000), 2, None)
    titles, shares = {stage: title for title, stage in stages.STAGE_OF_STEP.items()}, []
    for stage, seconds in expected.items():
        with progress.step(titles[stage]):
            if stage == stages.JUDGING:
                left = slowness * sum(expected.values()) - progress.now
                assert progress.status().timing == f"about {round(left / 60)} min left"
            for _ in range(10):
                progress.now += slowness * seconds / 10
                shares.append(progress.status().share)
    assert shares == sorted(shares) and 0.95 < shares[-1] < 1


def test_a_stage_that_overruns_is_not_said_to_be_about_to_end():
    progress = Watched(job())
    with progress.step("Reading relations"):
        progress.now = 3_000
        assert progress.status().timing.endswith("min left")


def test_a_resumed_job_counts_only_what_is_left():
    progress = Watched(job())
    with progress.step("Writing the tables"):
        assert progress.status().timing == "about 5 s left"


def test_no_time_is_promised_where_outside_servers_decide():
    progress = Watched(job(engines=["wikipedia"]))
    with progress.step("Applying the rules"):
        progress.now = 75
        assert progress.status() == (stages.FINDING, None, "1 min 15 s so far")


def test_durations():
    assert list(map(duration, (0, 59.6, 3_600, 7_865))) == ["0 s", "1 min", "1 h", "2 h 11 min"]


def test_every_step_that_a_driver_names_has_a_stage():
    titles = {
        word.value
        for path in (Path(__file__).parents[3] / "beam_pipelines").rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "step"
        for argument in call.args[:2]
        for word in (getattr(argument, "body", None), getattr(argument, "orelse", argument))
        if isinstance(word, ast.Constant) and word.value[0].isupper()
    }
    assert titles - {"Scoring"} == set(stages.STAGE_OF_STEP), "Update knowitall/progress/stages.py"


def test_a_script_prints_nothing(capsys):
    run_through(default_progress(), job())
    assert capsys.readouterr() == ("", "")
