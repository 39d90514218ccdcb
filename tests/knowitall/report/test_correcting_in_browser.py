"""Judging and correcting records in the report. Run by .ci/jobs/report."""

import pytest

from knowitall.results.folder import Folder
from knowitall.review.corrections import record_verdicts
from tests.knowitall.report.visitor import one_screen
from tests.knowitall.review.correctable import correctable_run, right_texts
from tests.made_runs import FORMULA, PAGES, RECORDS

pytestmark = pytest.mark.service

_MIDDLE_OF = """(box, text) => {
  const nodes = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode() && !nodes.currentNode.data.includes(text));
  const [node, range] = [nodes.currentNode, new Range()];
  range.setStart(node, node.data.indexOf(text));
  range.setEnd(node, node.data.indexOf(text) + text.length);
  const [{ left, right, top, bottom }, outer] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
  return { left: left - outer.left, right: right - outer.left, y: (top + bottom) / 2 - outer.top };
}"""


@pytest.fixture
def run(tmp_path):
    return correctable_run(tmp_path / "run")


def touch_word(visitor, word, pane="#details"):
    place = visitor.page.locator(f"{pane} .page-text").evaluate(_MIDDLE_OF, word)
    visitor.touch(f"{pane} .page-text", position={"x": (place["left"] + place["right"]) / 2, "y": place["y"]})


def drag_over(visitor, words):
    text, mouse = visitor.page.locator("#details .page-text"), visitor.page.mouse
    text.scroll_into_view_if_needed()
    place, box = text.evaluate(_MIDDLE_OF, words), text.bounding_box()
    mouse.move(box["x"] + place["left"] + 1, box["y"] + place["y"])
    mouse.down()
    mouse.move(box["x"] + place["right"] - 1, box["y"] + place["y"], steps=2)
    mouse.up()


def test_records_are_accepted_rejected_and_corrected_by_choosing_text(run, tmp_path, visitor, expect):
    page = visitor.open(run)
    visitor.judge("Ada Lovelace", "accepted")
    visitor.judge("5 USD", "rejected")
    visitor.look_at("Desk lamp")
    visitor.touch("#details [aria-label='Correct price']")
    touch_word(visitor, "€80")
    visitor.press("y")
    visitor.touch("#details button:text('Use as price')")
    visitor.touch("#details .attribute:has-text('HYPERLINK') .remove")
    expect(page.locator("#details mark.own")).to_have_text(["Sale", "Desk lamp", "€80"])
    visitor.look_at("Floor lamp")
    visitor.touch("#details [aria-label='Correct name']")
    touch_word(visitor, "Shipping")
    touch_word(visitor, "$5")
    visitor.touch("#details button:text('Use as name')")
    expect(page.locator("#details .actions .accepted")).to_have_text("✓ Corrected")
    visitor.reopen(run)
    marks = {
        "Desk lamp": "corrected",
        "Ada Lovelace": "accepted",
        "Shipping $5": "corrected",
        "5 USD": "rejected",
    }
    assert visitor.marks() == marks
    assert "1 accepted, 1 rejected, 2 corrected" in visitor.save_and_load(tmp_path).out
    assert right_texts(run) == {
        "Ada Lovelace": ["who=Ada Lovelace", "at=3 pm", "on=1 May 2024"],
        "$5": [],
        "Desk lamp": ["name=Desk lamp", "tag=Sale", "price=€80"],
        "Floor lamp": ["price=€80", "name=Shipping $5"],
    }
    price = record_verdicts(Folder(str(run)))[RECORDS[0].record_id].right[-1]
    assert (price.value, price.unit, price.start) == ("80", "EUR", PAGES[0].text.index("€80"))
    visitor.open(run)
    expect(page.locator("#standing")).to_have_text("4 verdicts, all in the run.")
    page.evaluate("localStorage.clear()")
    visitor.reopen(run)
    assert visitor.marks() == marks


def test_selected_text_makes_a_lone_value_a_record_at_the_place_that_was_chosen(
    run, tmp_path, visitor, expect
):
    page = visitor.open(run)
    visitor.look_at("5 USD")
    drag_over(visitor, "Shipping")
    visitor.touch("#details .corrector button:text-is('name')")
    expect(page.locator("#totals")).to_have_text("4 records, 3 at 0.9 or more")
    visitor.touch("#details [aria-label='Add tag']")
    page.fill("#details .corrector input", f"y;{FORMULA}")
    visitor.press("Enter")
    visitor.touch("#details [aria-label='Add tag']")
    visitor.touch("#details mark.other:text('Desk lamp')")
    visitor.touch("#details button:text('Cancel')")
    visitor.save_and_load(tmp_path)
    assert right_texts(run) == {"$5": ["price=$5", "name=Shipping", f"tag=y;{FORMULA}"]}
    (verdict,) = record_verdicts(Folder(str(run))).values()
    assert verdict.right[1].start == PAGES[0].text.index("Shipping")


@one_screen
def test_a_correction_that_the_run_has_can_be_taken_back(run, tmp_path, visitor, expect):
    page = visitor.open(run)
    visitor.look_at("Ada Lovelace")
    visitor.touch("#details [aria-label='Remove at']")
    visitor.save_and_load(tmp_path)
    visitor.open(run)
    visitor.look_at("Ada Lovelace")
    visitor.touch("#details .clear")
    expect(page.locator("#details mark.own")).to_have_text(["Ada Lovelace", "3 pm", "1 May 2024"])
    visitor.touch("#details .accepted")
    assert "1 accepted" in visitor.save_and_load(tmp_path).out
    assert "at=3 pm" in right_texts(run)["Ada Lovelace"]


def test_the_queue_stays_on_a_record_while_it_is_corrected(run, tmp_path, visitor, expect):
    page = visitor.open(run, "--class", "Talk")
    visitor.go_to("review")
    visitor.touch("#question [aria-label='Correct who']")
    touch_word(visitor, "speaks", "#question")
    visitor.touch("#question button:text('Use as who')")
    visitor.touch("#question [aria-label='Remove on']")
    expect(page.locator("#question mark.own")).to_have_text(["speaks", "3 pm"])
    visitor.touch("#question .accepted")
    expect(page.locator("#finished")).to_contain_text("knowitall train --gold")
    expect(page.locator("#precision-so-far")).to_contain_text("at 0.9 or more: 0.00")
    assert "0.00 to 0.00" in visitor.save_and_load(tmp_path).out
