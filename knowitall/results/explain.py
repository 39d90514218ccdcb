"""Why a fact or a record has its probability."""

import math
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.facts import read_facts, rows_of, with_evidence
from knowitall.results.folder import Folder
from knowitall.results.formats import write_json_lines
from knowitall.results.names import fact_names, key_of, resolve_names, spelled_as
from knowitall.results.records import record_shares, select_records
from knowitall.results.run import DOCUMENTS, FACTS, open_results
from knowitall.results.text import (
    counted,
    fact_name,
    heading,
    marked,
    note,
    print_table,
    source_name,
    styled,
    value_with_unit,
)
from knowitall.selection import Selection
from knowitall.terminal import printable
from schemas.codec import Row
from schemas.errors import InputError
from schemas.identity import name_key
from schemas.manifest import Manifest

_ID = re.compile(r"[0-9a-f]{6,16}")
_BAR_WIDTH = 16
_MOST_RECORDS = 5


def explain(path: str, name: str, selection: Selection, sentences: int | None, as_json: bool) -> None:
    folder, manifest = open_results(path)
    if not name.strip():
        raise InputError("the name is empty. Give a name or an id, as 'knowitall show' lists them.")
    if manifest.job == "discover":
        rows = _find_facts(folder, manifest, name, selection, sentences)
    else:
        rows = _find_records(folder, manifest, name, selection, None if sentences is None else _MOST_RECORDS)
    if as_json:
        write_json_lines(sys.stdout, rows)
    elif manifest.job == "discover":
        for fact in rows:
            _print_fact(fact, manifest)
    else:
        pages = folder.rows_with(DOCUMENTS, "url", [record["url"] for record in rows], ["url", "text"])
        texts = {page["url"]: page["text"] for page in rows_of(pages)}
        for record in rows:
            _print_record(record, texts.get(record["url"], ""))


def find_facts(facts: pa.Table, name: str) -> pa.Table:
    """The facts with this name or id; failing that, with this alias."""
    rows = list(dict.fromkeys(row for row, _ in spelled_as(facts, {key_of(name)})))
    if not rows and _ID.fullmatch(name):
        return facts.filter(pc.starts_with(facts["fact_id"], name))
    return facts.take(pa.array(rows, pa.int64()))


def no_such_fact(facts: pa.Table, name: str) -> str:
    from rapidfuzz import fuzz, process, utils

    names = fact_names(facts.sort_by([("probability", "descending")])).to_pylist()
    near = process.extract(
        name, names, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=70, limit=3
    )
    offers = " or ".join(dict.fromkeys(f"'{printable(found)}'" for found, _, _ in near))
    advice = f"Did you mean {offers}?" if offers else "Look for it with 'knowitall show --match TEXT'."
    return f"no fact is named '{printable(name)}'. {advice}"


def _find_facts(
    folder: Folder, manifest: Manifest, name: str, selection: Selection, most: int | None
) -> list[Row]:
    if selection.url:
        raise InputError("--url chooses records, and this run has facts. Leave it out.")
    facts = read_facts(folder)
    predicates = pa.array(resolve_names(selection.names, manifest.predicates), pa.string())
    facts = facts.filter(pc.is_in(facts["predicate"], predicates))
    found = find_facts(facts, name)
    if not len(found):
        raise InputError(no_such_fact(facts, name))
    verdicts = {fact["fact_id"]: fact["verdict"] for fact in rows_of(found)}
    detailed = folder.rows_with(FACTS, "fact_id", list(verdicts)).sort_by([("probability", "descending")])
    return [{**fact, "verdict": verdicts[fact["fact_id"]]} for fact in with_evidence(folder, detailed, most)]


def _find_records(
    folder: Folder, manifest: Manifest, name: str, selection: Selection, most: int | None
) -> list[Row]:
    records = select_records(folder, manifest, selection)
    found = records.filter(pc.is_in(records["url"], pa.array([name, Path(name).absolute().as_uri()])))
    if not len(found) and _ID.fullmatch(name):
        found = records.filter(pc.starts_with(records["record_id"], name))
    if not len(found):
        found = select_records(folder, manifest, replace(selection, match=name))
    if not len(found):
        raise InputError(
            f"no record has the id, URL or value '{printable(name)}'. List them with 'knowitall show'."
        )
    if most is not None and len(found) > most:
        note(f"Explaining {most} of {len(found):,} records; give an id from 'knowitall show', or --all.")
    return list(rows_of(found.slice(0, most)))


def _print_fact(fact: Row, manifest: Manifest) -> None:
    name = heading(fact_name(fact["arguments"]))
    print(f"{name}: {printable(fact['predicate'])}, probability {fact['probability']:.3f}")
    summary = manifest.predicates[fact["predicate"]]
    key = [name_key(argument) for argument in fact["arguments"]]
    is_seed = summary.trained and any(list(map(name_key, seed)) == key for seed in summary.seeds)
    details = {
        "verdict": fact["verdict"],
        "aliases": "; ".join(fact["aliases"]),
        "values": "; ".join(
            f"{v} {u or ''}".strip()
            for v, u in zip(fact.get("values", ()), fact.get("units", ()), strict=True)
            if v
        ),
        "found": f"{counted(fact['mentions'], 'time')} in {counted(fact['documents'], 'document')}, "
        f"by {counted(len(fact['rules']), 'rule')}, first in cycle {fact['cycle']}",
        "hits": fact["hits"] is not None and f"{counted(fact['hits'], 'document')} with the name",
        "seed": is_seed and "one of the examples that the assessor was trained on",
        "note": not summary.trained
        and "there was too little text to train on, so rule priors alone scored it",
        "id": fact["fact_id"],
    }
    print_table((), [(label, text) for label, text in details.items() if text], indent=2, cut=False)
    print()
    _print_shares(fact["contributions"], indent=2)
    print()
    print_mentions(fact["evidence"])
    if rest := fact["mentions"] - len(fact["evidence"]):
        print(f"  … and {rest:,} more; --all shows them.")
    print()


def print_mentions(mentions: Sequence[Row]) -> None:
    for mention in mentions:
        page = f", page {mention['page']}" if mention["page"] else ""
        qualifier = f"  qualifier: {mention['qualifier']}" if mention["qualifier"] else ""
        source = printable(f"{source_name(mention['url'])}{page}  rule: {mention['rule']}{qualifier}")
        print(f"  {marked(mention['sentence'], mention['start'], mention['end'])}")
        print(f"    {styled(source, 'dim')}")


def _print_record(record: Row, page: str) -> None:
    kind = "value standing alone" if record["standalone"] else "record"
    print(f"{heading(record['class'])} {kind} {record['record_id']}, probability {record['probability']:.3f}")
    print(f"  {printable(source_name(record['url']))}")
    _print_shares(record_shares(record), indent=2)
    for item in record["attributes"]:
        value = printable(value_with_unit(item))
        print(f"\n  {heading(item['name'])}: {value}, probability {item['probability']:.3f}")
        if item["start"] is None:
            print(f"    from markup: {printable(item['text'])}")
        else:
            print(f"    {marked(page, item['start'], item['end'], margin=40)}")
        _print_shares(item["evidence"], indent=4)
    print()


def _print_shares(shares: Sequence[Row], indent: int) -> None:
    """Each piece's log odds, its share of all that was weighed, and the probability once it is added."""
    weighed = sum(abs(share["log_odds"]) for share in shares) or 1.0
    largest = max((abs(share["log_odds"]) for share in shares), default=0.0) or 1.0
    rows, total = [], 0.0
    for share in sorted(
        shares, key=lambda share: (share.get("part", share["name"]) != "prior", -share["log_odds"])
    ):
        weight = share["log_odds"]
        total += weight
        rows.append(
            (
                share.get("part", ""),
                share["name"],
                "" if share.get("hits") is None else f"{share['hits']:,}",
                f"{weight:+z.2f}",
                f"{abs(weight) / weighed:.0%}",
                f"{(1 + math.tanh(total / 2)) / 2:.3f}",
                ("+" if weight > 0 else "-") * round(_BAR_WIDTH * abs(weight) / largest),
            )
        )
    if rows:
        header = ("part", "evidence", "hits", "log odds", "share", "so far", "")
        print_table(header, rows, {2, 3, 4, 5}, indent)
