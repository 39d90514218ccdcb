"""The report's queue of questions, and its estimate of precision. Run by .ci/jobs/report."""

import pytest

from knowitall.review.sampling import draw_strata, estimate_precision
from schemas.verdicts import verdict_key
from tests.knowitall.report.visitor import one_screen
from tests.made_runs import FACTS, facts_run, knowitall, many_facts, read_csv

pytestmark = pytest.mark.service

MANY = many_facts(300)
RIGHT = {own.arguments[0]: place % 10 < 10 * own.probability for place, own in enumerate(MANY)}


@pytest.fixture
def run(tmp_path):
    return facts_run(tmp_path / "run", MANY)


def answer(visitor, count):
    """Gives the names that were asked about."""
    asked = []
    for _ in range(count):
        title = visitor.page.locator("#question h2")
        asked.append((title.filter(has_not_text=asked[-1]) if asked else title).text_content())
        visitor.press("y" if RIGHT[asked[-1]] else "n")
    return asked


def estimates(visitor):
    return [row.split("|") for row in visitor.page.locator("#estimates tr:has(td)").evaluate_all(_ROWS)]


_ROWS = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent).join('|'))"


def printed_estimates(outcome):
    return [line.split(maxsplit=4) for line in outcome.out.splitlines() if " to " in line]


def names_in_sheet(run, path, *options):
    knowitall("review", run, *options, "--out", path)
    return [row["name"] for row in read_csv(path)]


def test_it_asks_the_most_telling_first_and_estimates_as_the_command_does(run, tmp_path, visitor, expect):
    telling = names_in_sheet(run, tmp_path / "telling.csv", "--limit", "3")
    page = visitor.open(run)
    visitor.go_to("review")
    expect(page.locator("#precision-so-far")).to_have_text("Precision of City: no estimate yet")
    assert answer(visitor, 24)[:6:2] == telling
    expect(page.locator("#answered")).to_contain_text("24 of ")
    expect(page.locator("#precision-so-far")).to_contain_text("Precision of City at 0.5 or more: ")
    for part in ("#precision-so-far", "#question blockquote >> nth=0", "#question .rejected"):
        expect(page.locator(part)).to_be_in_viewport()
    shown = estimates(visitor)
    assert len(shown) == 5 and shown[-1][1] == "300" and 12 <= int(shown[-1][2]) < 16
    page.reload()
    expect(page.locator("#answered")).to_contain_text("24 of ")
    assert estimates(visitor) == shown == printed_estimates(visitor.save_and_load(tmp_path))
    page.evaluate("localStorage.clear()")
    visitor.open(run)
    assert estimates(visitor) == shown


@one_screen
def test_verdicts_that_were_not_drawn_at_random_stay_out_of_the_estimate(run, visitor):
    wrong = [name for name, is_right in RIGHT.items() if not is_right]
    knowitall("review", run, "--reject", *wrong[::2])
    visitor.open(run)
    assert estimates(visitor) == []
    visitor.go_to("review")
    answer(visitor, 12)
    _, _, reviewed, precision, _ = estimates(visitor)[-1]
    sample = draw_strata("City", [(own.arguments, own.probability) for own in MANY], int(reviewed), 0, 1)
    truth = {verdict_key("City", [name]): is_right for name, is_right in RIGHT.items()}
    assert int(reviewed) < 12 and precision == f"{estimate_precision(sample, truth)[-1].precision:.2f}"


@one_screen
def test_a_filtered_reports_sample_is_not_taken_for_the_runs(run, tmp_path, visitor):
    visitor.open(run, "--max-probability", "0.95")
    visitor.go_to("review")
    answer(visitor, 4)
    assert estimates(visitor) != [] == printed_estimates(visitor.save_and_load(tmp_path))


@one_screen
def test_a_small_sample_does_not_replace_a_larger_one(run, tmp_path, visitor):
    knowitall("review", run, "--sample", "9", "--min-probability", "0.9", typed="y\n" * 9)
    before = printed_estimates(knowitall("review", run, "--estimate"))
    visitor.open(run)
    visitor.go_to("review")
    answer(visitor, 2)
    assert printed_estimates(visitor.save_and_load(tmp_path)) == before


def test_skipping_undoing_and_the_end(tmp_path, visitor, expect):
    page = visitor.open(facts_run(tmp_path / "run", FACTS))
    visitor.go_to("review")
    visitor.touch("#queue-groups button:has-text('Country')")
    question = page.locator("#question h2")
    expect(question).to_have_text("Georgia")
    visitor.touch("#question button:text('Skip')")
    expect(question).to_have_text("France")
    visitor.touch("#question .rejected")
    expect(page.locator("#finished")).to_contain_text("knowitall rescore")
    visitor.touch("#undo")
    expect(question).to_have_text("France")
    visitor.press("y")
    visitor.touch("#ask-again")
    page.dblclick("#question .rejected")
    expect(page.locator("#answered")).to_have_text("2 of 2 answered")
    expect(page.locator("#precision-so-far")).to_have_text(
        "Precision of Country at 0.7 or more: 0.50 (0.50 to 0.50)"
    )
    visitor.touch("#queue-groups button:has-text('City')")
    page.dblclick("#question .rejected")
    expect(page.locator("#answered")).to_have_text("1 of 6 answered")
