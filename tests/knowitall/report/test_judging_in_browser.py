"""Giving, keeping and saving verdicts in the report. Run by .ci/jobs/report."""

import pytest

from tests.knowitall.report.visitor import Visitor, one_screen
from tests.made_runs import (
    FACTS,
    FORMULA,
    HOSTILE_FACTS,
    SQL,
    facts_run,
    knowitall,
    many_facts,
    read_csv,
    verdicts_of,
)

pytestmark = pytest.mark.service


@pytest.fixture
def run(tmp_path):
    return facts_run(tmp_path / "run")


def saved_verdicts(visitor, folder):
    return {row["name"]: row["verdict"] for row in read_csv(visitor.save(folder))}


def test_marks_outlast_a_reload_and_every_file_has_them_all(run, tmp_path, visitor, expect):
    page = visitor.open(run)
    visitor.judge("Tuesday", "rejected")
    visitor.judge("Oslo", "accepted")
    page.reload()
    expect(page.locator("#standing")).to_have_text("2 verdicts, 2 not saved.")
    assert visitor.marks() == {"Tuesday": "rejected", "Oslo": "accepted"}
    visitor.save(tmp_path)
    visitor.reopen(run)
    expect(page.locator("#command")).to_be_visible()
    visitor.press("y")
    expect(page.locator("#command")).to_be_hidden()
    assert saved_verdicts(visitor, tmp_path) == {"Tuesday": "no", "Oslo": "yes", "Paris": "yes"}


@one_screen
def test_marks_reach_a_new_report_of_the_run_but_not_one_of_another(run, tmp_path, visitor):
    visitor.open(run)
    visitor.press("y", "n")
    visitor.open(run, "--class", "Country")
    assert visitor.marks() == {"France": "rejected"}
    assert saved_verdicts(visitor, tmp_path) == {"Paris": "yes", "France": "no"}
    visitor.open(facts_run(tmp_path / "other"))
    assert visitor.marks() == {}


def test_the_command_runs_as_it_is_copied(tmp_path, visitor, expect):
    run = facts_run(tmp_path / "Ann's run; 2", FACTS + HOSTILE_FACTS)
    knowitall("review", run, "--reject", "Oslo")
    page = visitor.open(run)
    visitor.press(
        "y", "ArrowDown", "n", "/", "h", "y", "p", "Enter", "n", "/", "d", "r", "o", "p", "Enter", "Y"
    )
    page.fill("#search", "oslo")
    visitor.judge("Oslo", "clear")
    assert "2 accepted, 2 rejected, 1 cleared" in visitor.save_and_load(tmp_path).out
    assert verdicts_of(run) == {
        "Paris": "accepted",
        "Paris | France": "rejected",
        FORMULA: "rejected",
        SQL: "accepted",
    }
    assert "\"'=HYPERLINK" in next(tmp_path.glob("*.csv")).read_text()
    visitor.touch("#copy")
    assert page.evaluate("navigator.clipboard.readText()") == page.inner_text("#command")


@one_screen
def test_of_the_run_and_the_browser_the_later_verdict_holds(run, tmp_path, visitor, expect):
    page = visitor.open(run)
    visitor.press("y", "y", "y", "y")
    visitor.save_and_load(tmp_path)
    knowitall("review", run, "--reject", "Paris")
    visitor.judge("São Paulo", "rejected")
    visitor.open(run)
    expect(page.locator("#standing")).to_have_text("3 verdicts, 1 not saved.")
    knowitall("review", run, "--clear", "France")
    visitor.open(run)
    visitor.save_and_load(tmp_path)
    assert verdicts_of(run) == {"Paris": "rejected", "Paris | France": "accepted", "São Paulo": "rejected"}


@one_screen
def test_two_tabs_lose_nothing_of_each_other(run, tmp_path, visitor, expect):
    page = visitor.open(run)
    with page.context.new_page() as second:
        other = Visitor(second)
        other.reopen(run)
        visitor.press("y")
        other.press("ArrowDown", "n")
        expect(page.locator("#standing")).to_contain_text("2 verdicts")
    assert saved_verdicts(visitor, tmp_path) == {"Paris": "yes", "France": "no"}


@one_screen
def test_a_browser_that_cannot_keep_marks_says_so_and_still_saves(run, tmp_path, visitor, expect):
    page = visitor.open(run)
    page.evaluate(
        """for (let size = 2 ** 23, key = 0; size >= 1; ) {
          try { localStorage.setItem(key++, "x".repeat(size)) } catch { size /= 2 }
        }"""
    )
    visitor.judge("Paris", "accepted")
    expect(page.locator("#standing")).to_contain_text("does not keep them")
    with page.expect_event("dialog") as leaving:
        page.evaluate("setTimeout(() => location.reload())")
    assert leaving.value.type == "beforeunload"
    leaving.value.dismiss()
    assert saved_verdicts(visitor, tmp_path) == {"Paris": "yes"}


def test_only_a_row_in_view_is_judged(tmp_path, visitor, expect):
    facts = sorted(many_facts(200), key=lambda own: -own.probability)
    first, second, last = (facts[place].arguments[0] for place in (0, 1, -1))
    page = visitor.open(facts_run(tmp_path / "run", facts))
    visitor.press("End")
    expect(visitor.selected).to_be_in_viewport(ratio=1)
    visitor.press("n")
    expect(visitor.selected).to_be_in_viewport(ratio=1)
    visitor.press("Home", "y")
    page.locator("#list").evaluate("list => list.scrollTop = 3000")
    visitor.press("n")
    expect(visitor.selected).to_have_text(second)
    expect(visitor.selected).to_be_in_viewport(ratio=1)
    assert saved_verdicts(visitor, tmp_path) == {first: "yes", last: "no"}


def test_a_held_key_gives_one_verdict_and_each_can_be_undone(run, tmp_path, visitor, expect):
    page = visitor.open(run)
    for _ in range(5):
        page.keyboard.down("y")
    page.keyboard.up("y")
    assert visitor.marks() == {"Paris": "accepted"}
    visitor.press("ArrowUp", "n", "n", "u")
    expect(visitor.selected).to_have_text("France")
    assert visitor.marks() == {"Paris": "rejected"}
    visitor.touch("#undo")
    assert visitor.marks() == {"Paris": "accepted"}
    visitor.save_and_load(tmp_path)
    visitor.press("Control+z")
    visitor.save_and_load(tmp_path)
    assert visitor.marks() == verdicts_of(run) == {}


@one_screen
def test_marks_can_be_forgotten(run, visitor, expect):
    page = visitor.open(run)
    page.focus("#only")
    visitor.press("n")
    assert visitor.marks() == {"Paris": "rejected"}
    visitor.go_to("run")
    page.once("dialog", lambda dialog: dialog.accept())
    visitor.touch("#forget")
    visitor.reopen(run)
    assert visitor.marks() == {}
