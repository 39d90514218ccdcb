import base64
import gzip
import json
from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from knowitall.report import contents, records
from tests.made_runs import FACTS, HOSTILE_FACTS, MARKUP, RECORDS, facts_run, knowitall, records_run


def report(run, *options):
    knowitall("report", run, *options)
    return LexborHTMLParser((run / "report.html").read_text(encoding="utf-8"))


def block(page, name):
    return json.loads(gzip.decompress(base64.b64decode(page.css_first(f"#{name}").text())))


def test_the_file_stands_alone_and_keeps_text_as_text(tmp_path):
    page = report(facts_run(tmp_path / "run", FACTS + HOSTILE_FACTS))
    assert not page.css("[src], img")
    assert {node.attributes["href"][0] for node in page.css("a")} == {"#"}
    assert MARKUP in page.css_first("#skipped").text()
    assert MARKUP in block(page, "index")["name"]


def test_cycles_rules_and_rejects(tmp_path):
    page = report(facts_run(tmp_path / "run"), "--class", "City")
    assert [len(chart.css("circle")) for chart in page.css("#cycles svg")] == [2, 2]
    assert [cell.text(strip=True) for cell in page.css("#rules td")] == ["such_as", "6", "3", "0.63"]
    assert "the mayor of <X>" in page.css_first("#rules pre").text()
    assert [title.text() for title in page.css("#skipped h2")] == [
        "unknown format 2 inputs",
        "too large 1 input",
    ]


def test_facts_from_learning_have_a_cycle_of_their_own(tmp_path):
    page = report(facts_run(tmp_path / "run", [replace(own, cycle=3) for own in FACTS]), "--class", "City")
    assert page.css("#cycles tr")[-1].text(separator=" ").split() == ["3", "0", "6", "3", "1", "–"]


def test_rules_past_the_tenth_are_folded(tmp_path):
    facts = [replace(FACTS[0], rules=tuple("abcdefghijkl"))]
    page = report(facts_run(tmp_path / "run", facts), "--class", "City")
    assert page.css_first("#rules summary").text() == "2 more rules"
    assert [rule.text() for rule in page.css("#rules details code")] == ["k", "l"]


def test_values_are_listed_in_the_order_of_the_ontology(tmp_path):
    backwards = replace(RECORDS[1], attributes=RECORDS[1].attributes[::-1])
    assert block(report(records_run(tmp_path / "run", [backwards])), "index")["name"] == [
        [["Floor lamp"], ["80 EUR"], []]
    ]


def test_attributes_that_the_run_does_not_declare_are_listed(tmp_path):
    run = records_run(tmp_path / "run")
    (run / "run.json").write_text(json.dumps({**json.loads((run / "run.json").read_text()), "settings": {}}))
    assert block(report(run), "index")["name"][-1] == [["Ada Lovelace"], ["15:00"], ["2024-05-01"]]


def test_the_same_run_gives_the_same_file(tmp_path):
    run = facts_run(tmp_path / "run")
    assert report(run).html == report(run).html


def test_past_its_limits_it_keeps_the_best_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "MAX_ROWS", 3)
    monkeypatch.setattr(records, "MAX_PAGE_CHARACTERS", 50)
    page = report(facts_run(tmp_path / "facts"))
    assert block(page, "index")["name"] == ["Paris", "France", ["Paris", "France"]]
    assert "only the 3 most probable" in page.body.text() and "run has 10 facts" in page.body.text()
    assert "The text of 1 page is left out" in report(records_run(tmp_path / "records")).body.text()


@pytest.mark.parametrize("name", ["run.json", "facts.parquet"])
def test_it_cannot_overwrite_the_run(tmp_path, name):
    run = facts_run(tmp_path / "run")
    assert ".html" in knowitall("report", run, "--out", run / name, status=2).err
