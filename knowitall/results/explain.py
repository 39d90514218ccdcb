"""Why a fact or a record has its probability."""

import math
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.counts import shown_probability
from knowitall.results.facts import fact_pieces, rows_of, with_evidence
from knowitall.results.folder import Folder
from knowitall.results.formats import write_json_lines
from knowitall.results.names import fact_names, resolve_names, search_key, spelled_as
from knowitall.results.records import (
    ChosenRecords,
    best_records_first,
    class_names,
    passing_records,
    record_shares,
)
from knowitall.results.run import DOCUMENTS, open_results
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
from knowitall.selection import ANY, Selection
from knowitall.terminal import printable
from schemas.codec import Row
from schemas.errors import InputError
from schemas.identity import name_key
from schemas.manifest import Manifest

_ID = re.compile(r"[0-9a-f]{6,16}")
_BAR_WIDTH = 16
_MOST_RECORDS = 5
_ROUNDING = 1e-12


def explain(path: str, name: str, selection: Selection, sentences: int | None, as_json: bool) -> None:
    folder, manifest = open_results(path)
    if not name.strip():
        raise InputError("the name is empty. Give a name or an id, as 'knowitall show' lists them.")
    if manifest.job == "discover":
        rows = _find_facts(folder, manifest, name, selection, sentences)
    else:
        most = None if sentences is None else _MOST_RECORDS
        rows = _find_records(folder, manifest, name, replace(selection, verdict=ANY), most)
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
    rows = list(dict.fromkeys(row for row, _ in spelled_as(facts, {search_key(name)})))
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
    predicates = pa.array(resolve_names(selection.names, manifest.predicates), pa.string())

    def pieces() -> Iterator[pa.Table]:
        return (piece.filter(pc.is_in(piece["predicate"], predicates)) for piece in fact_pieces(folder))

    found = find_facts(pa.concat_tables(find_facts(piece, name) for piece in pieces()), name)
    if not len(found):
        names = pa.concat_tables(piece.select(["arguments", "probability"]) for piece in pieces())
        raise InputError(no_such_fact(names, name))
    return list(with_evidence(folder, found.sort_by([("probability", "descending")]), most, detailed=True))


def _find_records(
    folder: Folder, manifest: Manifest, name: str, selection: Selection, most: int | None
) -> list[Row]:
    classes, urls = class_names(folder, manifest, selection.names), [name, Path(name).absolute().as_uri()]

    def named(records: pa.Table) -> pa.Array:
        has_id = pc.and_(pc.starts_with(records["record_id"], name), bool(_ID.fullmatch(name)))
        return pc.or_(pc.is_in(records["url"], pa.array(urls)), has_id)

    own = pa.concat_tables(
        piece.filter(named(piece)) for piece in passing_records(folder, classes, selection)
    )
    found: list[Row] | ChosenRecords = list(rows_of(best_records_first(own, classes)))
    found = found or ChosenRecords(folder, manifest, replace(selection, match=name))
    if not len(found):
        raise InputError(
            f"no record has the id, URL or value '{printable(name)}'. List them with 'knowitall show'."
        )
    if most is not None and len(found) > most:
        note(f"Explaining {most} of {len(found):,} matches; give an id from 'knowitall show', or --all.")
    return list(islice(found, most))


def _print_fact(fact: Row, manifest: Manifest) -> None:
    name = heading(fact_name(fact["arguments"]))
    print(f"{name}: {printable(fact['predicate'])}, probability {shown_probability(fact['probability'])}")
    summary = manifest.predicates[fact["predicate"]]
    key = [name_key(argument) for argument in fact["arguments"]]
    is_seed = summary.trained and any(list(map(name_key, seed)) == key for seed in summary.seeds)
    searched_in_cycles = len({cycle.cycle for cycle in manifest.cycles}) > 1
    details = {
        "verdict": fact["verdict"],
        "aliases": "; ".join(fact["aliases"]),
        "values": "; ".join(
            f"{v} {u or ''}".strip()
            for v, u in zip(fact.get("values", ()), fact.get("units", ()), strict=True)
            if v
        ),
        "found": f"in {counted(fact['documents'], 'document')}: {counted(fact['mentions'], 'mention')}, "
        f"{counted(len(fact['rules']), 'rule')}" + f", first in cycle {fact['cycle']}" * searched_in_cycles,
        "hits": fact["hits"] is not None
        and f"{fact['hits']:,} in a search for the name alone, whatever the text says of it",
        "seed": is_seed and "one of the examples that the run chose to learn from",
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
        row = f"  id: {mention['row_id']}" if mention.get("row_id") else ""
        source = printable(f"{source_name(mention['url'])}{page}{row}  rule: {mention['rule']}{qualifier}")
        print(f"  {marked(mention['sentence'], mention['start'], mention['end'])}")
        print(f"    {styled(source, 'dim')}")


def _print_record(record: Row, page: str) -> None:
    kind = "value standing alone" if record["standalone"] else "record"
    probability, verdict = shown_probability(record["probability"]), record["verdict"]
    title = f"{heading(record['class'])} {kind} {record['record_id']}, probability {probability}"
    print(f"{title}, {verdict}" if verdict else title)
    print(f"  {printable(source_name(record['url']))}")
    _print_shares(record_shares(record), indent=2)
    for item in record["attributes"]:
        value = printable(value_with_unit(item))
        print(f"\n  {heading(item['name'])}: {value}, probability {shown_probability(item['probability'])}")
        if item["start"] is None:
            origin = "markup" if item["evidence"] or not verdict else "your review"
            print(f"    from {origin}: {printable(item['text'])}")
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
                shown_probability((1 + math.tanh(total / 2)) / 2 + _ROUNDING),
                ("+" if weight > 0 else "-") * round(_BAR_WIDTH * abs(weight) / largest),
            )
        )
    if rows:
        header = ("part", "evidence", "hits", "log odds", "share", "so far", "")
        print_table(header, rows, {2, 3, 4, 5}, indent)
