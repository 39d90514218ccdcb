"""Finding, sorting and counting in the report. Run by .ci/jobs/report."""

import json
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

from schemas.facts import Evidence
from schemas.records import Attribute, PageText, Record
from tests.knowitall.report.visitor import one_screen
from tests.made_runs import (
    FACTS,
    HOSTILE_FACTS,
    MARKUP,
    PAGES,
    RECORDS,
    fact,
    facts_run,
    knowitall,
    many_facts,
    records_run,
    write_table,
)

pytestmark = pytest.mark.service

HEBREW, ARABIC = "ירושלים", "القدس"


def change_manifest(run, change):
    manifest = json.loads((run / "run.json").read_text())
    change(manifest)
    (run / "run.json").write_text(json.dumps(manifest))


def test_search_slider_groups_and_sorting(tmp_path, visitor, expect):
    page = visitor.open(facts_run(tmp_path / "run"))
    page.fill("#threshold", "0.9")
    expect(visitor.names).to_contain_text(
        ["Paris", "France", "Paris | France", "São Paulo", "Washington, D.C."]
    )
    expect(page.locator("#status")).to_have_text("5 of 10 facts")
    visitor.touch("#groups button:has-text('City')")
    visitor.touch("[data-sort=name]")
    visitor.touch("[data-sort=name]")
    expect(visitor.names).to_have_text(["Washington, D.C.", "São PauloSampa", "Paris"])
    for query in ("PAULO sao", "sampa"):
        page.fill("#search", query)
        expect(visitor.names).to_have_text(["São PauloSampa"])
    expect(page.locator("#details mark")).to_have_text(["São Paulo"] * 3)
    expect(page.locator("#details .shares")).to_contain_text("city of X12 hits+3.94")
    page.fill("#search", "nowhere")
    expect(page.locator("#rows")).to_have_text("Nothing to show.")
    visitor.go_to("cycles")
    expect(page.locator("#cycles svg").first).to_be_visible()
    expect(page.locator("#results")).to_be_hidden()


def test_names_are_found_as_people_type_them(tmp_path, visitor, expect):
    typed = {
        "O’Brien": ("O'Brien", "obrien", "o´brien"),
        "Tromsø": ("tromso", "TROMSØ"),
        "Gießen": ("giessen", "Gieß"),
        "Łódź": ("lodz",),
        "Saint Denis": ("saint-denis",),
        "C++": ("c++",),
    }
    page = visitor.open(facts_run(tmp_path / "run", [fact("City", name, 0.5) for name in (*typed, "Cork")]))
    for name, queries in typed.items():
        for query in queries:
            page.fill("#search", query)
            assert visitor.names.all_text_contents() == [name], query


def test_a_phone_is_found_as_printed_or_in_any_grouping(tmp_path, visitor):
    phone = Attribute("who", "+442079460123", None, "(020) 7946 0123", None, None, 0.9)
    page = visitor.open(
        records_run(tmp_path / "run", [*RECORDS, Record("1", PAGES[1].url, "Talk", 0.9, (phone,))])
    )
    for query in ("(020) 7946 0123", "020-7946-0123", "02079460123", "+44 20 7946 0123"):
        page.fill("#search", query)
        assert visitor.names.all_text_contents() == ["+442079460123"], query


@one_screen
def test_markup_stays_text_and_only_web_addresses_are_links(tmp_path, visitor, expect):
    page = visitor.open(facts_run(tmp_path / "run", FACTS + HOSTILE_FACTS))
    assert page.locator("#details a").first.get_attribute("href").startswith("https://example.org/")
    page.fill("#search", "onerror")
    expect(page.locator("#details mark")).to_have_text(MARKUP)
    expect(page.locator("#details blockquote")).to_contain_text("javascript:alert(1)")
    assert page.locator("#details a, img").count() == 0
    assert page.title() == "run · knowitall"


def test_counts_agree_with_show_and_between_sections(tmp_path, visitor, expect):
    run = facts_run(tmp_path / "run", (*FACTS, fact("City", "Nearly", 0.8997)))
    knowitall("review", run, "--accept", "Oslo", "Tuesday", "--reject", "Paris")
    page = visitor.open(run)
    for threshold in ("0", "0.3", "0.6", "0.9", "1"):
        shown = knowitall("show", run, "--min-probability", threshold, "--format", "jsonl").rows
        page.fill("#threshold", threshold)
        expect(page.locator("#status")).to_contain_text(f"{len(shown)} of 10 facts")
        cities = sum(row["predicate"] == "City" for row in shown)
        expect(page.locator("#groups button:has-text('City') small")).to_have_text(str(cities))
    expect(page.locator("#totals")).to_have_text("10 facts, 6 at 0.9 or more")
    expect(page.locator("#cycles h2").first).to_contain_text("6 facts, 4 at 0.9 or more")
    assert page.locator("#cycles td").all_text_contents()[2:4] == ["6", "4"]
    assert page.locator("#rules td").all_text_contents()[1:3] == ["6", "4"]
    page.fill("#threshold", "0.89")
    expect(page.locator("#rows .row:has-text('Nearly')")).to_contain_text("0.899")
    visitor.judge("Nearly", "accepted")
    expect(page.locator("#totals")).to_have_text("10 facts, 7 at 0.9 or more")
    visitor.go_to("cycles")
    expect(page.locator("#cycles .without-marks")).to_be_visible()


def test_a_filtered_report_says_so_and_keeps_the_rules_yields(tmp_path, visitor, expect):
    page = visitor.open(run := facts_run(tmp_path / "run"))
    whole = page.locator("#rules td, #cycles td").all_text_contents()
    expect(page.locator(".notice")).to_have_count(0)
    visitor.open(run, "--min-probability", "0.9", "--match", "paris")
    expect(page.locator(".notice")).to_be_in_viewport()
    expect(page.locator(".notice")).to_have_text(
        "This report is filtered: it has only those that pass --min-probability 0.9 --match paris. "
        "The whole run has 10 facts."
    )
    assert page.locator("#rules td, #cycles td").all_text_contents() == whole


def test_lone_values_are_told_from_records(tmp_path, visitor, expect):
    page = visitor.open(records_run(tmp_path / "run"))
    expect(page.locator("#totals")).to_have_text("3 records, 2 at 0.9 or more, and 1 value standing alone")
    expect(page.locator("#status")).to_have_text("3 of 3 records, and 1 value standing alone")
    expect(page.locator("#groups small")).to_have_text(["3 + 1 alone", "2 + 1 alone", "1"])
    page.select_option("#only", "lone")
    expect(visitor.names).to_have_text(["alone5 USD"])
    page.select_option("#only", "whole")
    expect(visitor.names).to_have_count(3)


def test_records_are_marked_in_their_page(tmp_path, visitor, expect):
    page = visitor.open(records_run(tmp_path / "run"))
    visitor.look_at("Desk lamp")
    expect(page.locator("#details mark.own")).to_have_text(["Sale", "Desk lamp", "$1,299.50"])
    expect(page.locator("#details .page-text")).to_contain_text(MARKUP)
    visitor.touch("#details mark.other:has-text('€80')")
    expect(page.locator("#details mark.own")).to_have_text(["Floor lamp", "€80"])
    visitor.back_to_list()
    page.fill("#search", "talk 1")
    expect(visitor.names).to_contain_text(["Ada Lovelace"])
    assert page.locator("img").count() == 0


def test_a_relation_is_a_table_that_sorts_by_dates_and_amounts(tmp_path, visitor, expect):
    deals = [
        ("Acme | $2.1 billion | March 2019", "2100000000", "2019-03"),
        ("Borel | $900 million | 4 June 2022", "900000000", "2022-06-04"),
        ("Corex | $85,000 | 2019", "85000", "2019"),
        ("Dalia | $12 million | 12 October 2020", "12000000", "2020-10-12"),
    ]
    facts = [replace(fact("raised", name, 0.9), values=(None, *values)) for name, *values in deals]
    run = facts_run(tmp_path / "run", [*FACTS, *facts])

    def declare(manifest):
        focus = manifest["settings"]["focus"]
        focus["classes"] |= {"Company": {}, "Amount": {"type": "price"}, "When": {"type": "date"}}
        focus["relations"]["raised"] = {"arguments": ["Company", "Amount", "When"]}
        manifest["predicates"]["raised"] = {}

    change_manifest(run, declare)
    page = visitor.open(run)
    visitor.touch("#groups button:has-text('raised')")
    assert page.locator("#columns button").all_text_contents()[:3] == ["Company", "Amount", "When"]
    visitor.touch("#columns button:has-text('Amount')")
    expect(visitor.names).to_have_text(["Corex", "Dalia", "Borel", "Acme"])
    visitor.touch("#columns button:has-text('When')")
    expect(visitor.names).to_have_text(["Corex", "Acme", "Dalia", "Borel"])
    visitor.touch("#columns button:has-text('When')")
    expect(page.locator("#rows .row").first.locator("bdi")).to_have_text(
        ["Borel", "$900 million", "4 June 2022"]
    )
    assert not visitor.overflows()


def test_records_sort_by_an_attribute_and_those_without_it_come_last(tmp_path, visitor, expect):
    page = visitor.open(records_run(tmp_path / "run"))
    visitor.touch("#groups button:has-text('Product')")
    prices = page.locator("#rows .row > :nth-child(2)")
    visitor.touch("#columns button:has-text('price')")
    expect(prices).to_have_text(["5 USD", "80 EUR", "1299.5 USD"])
    for order in (["1299.5 USD", "80 EUR", "5 USD"], ["80 EUR", "1299.5 USD", "5 USD"]):
        visitor.touch("#columns button:has-text('name')")
        expect(prices).to_have_text(order)


def test_names_in_any_direction_leave_their_neighbours_in_order(tmp_path, visitor, expect):
    facts = [
        fact("capitalOf", f"{HEBREW} | {ARABIC}", 0.9),
        fact("City", HEBREW, 0.8, aliases=("1967", ARABIC)),
        fact("capitalOf", "Ab\u2069\u202ecd | Ef Gh", 0.7),
    ]
    run = facts_run(tmp_path / "run", facts)
    change_manifest(run, lambda manifest: manifest["predicates"]["City"].update(seeds=[[HEBREW, ARABIC]]))
    page = visitor.open(run)
    assert visitor.left_to_right("#row-1", HEBREW, "|", ARABIC)
    assert visitor.left_to_right("#row-0", HEBREW, "1967", ARABIC)
    assert visitor.left_to_right("#row-2", "Ab", "c", "d", "Ef", "Gh")
    visitor.look_at(ARABIC)
    visitor.back_to_list()
    visitor.touch("#row-1")
    expect(page.locator("#details h2")).to_contain_text(ARABIC)
    assert visitor.left_to_right("#details h2", HEBREW, ARABIC)
    visitor.press("ArrowDown", "ArrowDown")
    expect(page.locator("#details h2")).to_contain_text("Ef Gh")
    assert visitor.left_to_right("#details mark", "Ef", "Gh")
    visitor.go_to("rules")
    assert visitor.left_to_right("#rules dd", HEBREW, ARABIC)


def test_a_pronoun_comes_with_the_sentence_that_names_it(tmp_path, visitor, expect):
    run = facts_run(tmp_path / "run", [own := fact("City", "Porto", 0.9)])
    lead = "Porto lies on the Douro, " + "and so on, " * 60 + "by the sea. … "
    mention = Evidence(own.fact_id, "u", f"{lead}It is a city.", len(lead), len(lead) + 2, "is_a")
    write_table(run / "evidence.parquet", Evidence, [mention])
    page = visitor.open(run)
    visitor.look_at("Porto")
    expect(page.locator("#details mark")).to_have_text("It")
    expect(page.locator("#details blockquote")).to_contain_text("Porto lies on the Douro")
    expect(page.locator("#details .reference")).to_have_text("“It” is taken for Porto")


def test_the_list_has_room_and_numbers_stay_on_one_line(tmp_path, visitor, expect):
    run = facts_run(tmp_path / "run", many_facts(40))
    change_manifest(run, lambda manifest: manifest["cycles"][0].update(downloads=12_345_678))
    change_manifest(run, lambda manifest: manifest.update(counters={"bytes read " * 9: 123_456_789_012}))
    page = visitor.open(run, "--min-probability", "0.01")
    visitor.press("y")
    visitor.save(tmp_path)
    expect(page.locator("#rows .row").nth(3)).to_be_in_viewport(ratio=1)
    expect(page.locator("#copy")).to_be_in_viewport(ratio=1)
    lines = "cells => cells.map(cell => { const r = new Range(); r.selectNodeContents(cell); return r.getClientRects().length })"  # noqa: E501
    for section in ("cycles", "rules", "run"):
        visitor.go_to(section)
        assert set(page.locator(f"#{section} .figures td:not(:first-child)").evaluate_all(lines)) == {1}
        assert not visitor.overflows()


@pytest.mark.parametrize("long", ["W" * 3000, "a long title " * 300], ids=["word", "words"])
def test_long_titles_and_names_are_cut(tmp_path, visitor, expect, long):
    run = records_run(tmp_path / long[:200].strip())
    write_table(run / "documents.parquet", PageText, [replace(own, title=long) for own in PAGES])
    page = visitor.open(run)
    expect(page.locator("nav a").last).to_be_in_viewport(ratio=1)
    visitor.look_at("Desk lamp")
    expect(page.locator("#details .attribute").first).to_be_in_viewport(ratio=1)
    assert not visitor.overflows()
    visitor.open(facts_run(tmp_path / "facts", [fact("City", long, 0.9, aliases=(long,))]))
    visitor.touch("#row-0")
    for part in ("h3", ".accepted"):
        expect(page.locator(f"#details {part}").first).to_be_in_viewport(ratio=1)
    assert not visitor.overflows()


@one_screen
@pytest.mark.parametrize("job", ["facts", "records"])
def test_the_first_releases_runs_open_and_take_verdicts(tmp_path, visitor, job):
    with tarfile.open(Path(__file__).parents[2] / "releases" / "0.1.0.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    visitor.open(tmp_path / job)
    before = len(visitor.marks())
    visitor.press("End", "n")
    assert f"1 rejected. The run has {before + 1} verdict" in visitor.save_and_load(tmp_path).out


@one_screen
def test_a_report_of_nothing_says_so(tmp_path, visitor, expect):
    knowitall("report", run := records_run(tmp_path / "run"), "--match", "nothing like it")
    visitor.page.goto((run / "report.html").as_uri())
    expect(visitor.page.locator("#rows")).to_have_text("Nothing to show.")
    visitor.press("y", "End", "u")
    visitor.go_to("review")
    expect(visitor.page.locator("#finished")).to_be_visible()


@pytest.fixture(scope="session")
def large_run(tmp_path_factory):
    """Facts without evidence, which is most of the work of making them."""
    facts = [replace(own, documents=0, contributions=()) for own in many_facts(100_000)]
    knowitall("report", run := facts_run(tmp_path_factory.mktemp("large"), facts))
    return run, facts


def test_100000_facts_are_all_reachable_with_few_elements(large_run, visitor, expect):
    run, facts = large_run
    page = visitor.reopen(run)
    last = min(facts, key=lambda own: own.probability).arguments[0]
    page.locator("#list").evaluate("list => list.scrollTop = list.scrollHeight")
    visitor.look_at(last)
    assert page.locator("main *").count() < 1500
    visitor.back_to_list()
    page.fill("#threshold", "0.5")
    passing = sum(own.probability >= 0.5 for own in facts)
    expect(page.locator("#status")).to_have_text(f"{passing:,} of 100,000 facts")
