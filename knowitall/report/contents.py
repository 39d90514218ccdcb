"""The data in a report: an index that is unpacked at once, and details that are unpacked when asked for."""

import base64
import gzip
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.facts import rows_of, with_evidence
from knowitall.results.folder import Folder
from knowitall.results.names import fact_names
from knowitall.results.records import in_ontology_order, record_shares
from knowitall.results.run import DOCUMENTS, FACTS
from knowitall.results.text import counted, value_with_unit
from schemas.codec import Row
from schemas.facts import DOUBTFUL, SURE
from schemas.manifest import CycleSummary, Manifest

MAX_ROWS = 250_000
MAX_PAGE_CHARACTERS = 100_000_000
_DETAILS_A_BLOCK = 500
_SENTENCE_MARGIN = 400


@dataclass
class Contents:
    blocks: dict[str, str] = field(default_factory=dict)
    """Packed JSON by element id: `index`, `details-N` and `page-N`."""
    notes: list[str] = field(default_factory=list)


def fact_contents(folder: Folder, manifest: Manifest, facts: pa.Table, sentences: int) -> Contents:
    contents = Contents()
    facts = _most_probable(facts, "fact", contents)
    index = {
        **_index(facts, "predicate", manifest.predicates),
        "name": fact_names(facts).to_pylist(),
        "also": pc.binary_join(facts["aliases"].combine_chunks(), "; ").to_pylist(),
        "count": facts["documents"].to_pylist(),
        "verdict": facts["verdict"].to_pylist(),
    }
    contents.blocks["index"] = _pack(index)
    _add_details(contents, map(_fact_details, with_evidence(folder, facts, sentences)))
    return contents


def record_contents(folder: Folder, manifest: Manifest, records: pa.Table) -> Contents:
    contents = Contents()
    records = _most_probable(records, "record", contents)
    urls = records["url"].to_pylist()
    index = {
        **_index(records, "class", pc.unique(records["class"]).to_pylist()),
        "name": [
            " · ".join(dict.fromkeys(map(value_with_unit, in_ontology_order(manifest, record))))
            for record in rows_of(records.select(["class", "attributes"]))
        ],
        "also": urls,
        "count": pc.list_value_length(records["attributes"]).to_pylist(),
    }
    contents.blocks["index"] = _pack(index)
    pages = {url: number for number, url in enumerate(dict.fromkeys(urls))}
    marks: dict[str, list[tuple[int, int, int, str]]] = {url: [] for url in pages}

    def details() -> Iterator[Row]:
        for row, record in enumerate(rows_of(records)):
            in_text = (item for item in record["attributes"] if item["start"] is not None)
            marks[record["url"]] += [(item["start"], item["end"], row, item["name"]) for item in in_text]
            yield {**record, "evidence": record_shares(record), "page": pages[record["url"]]}

    _add_details(contents, details())
    room, left_out = MAX_PAGE_CHARACTERS, 0
    for batch in folder.batches(DOCUMENTS, ["url", "title", "text"]):
        for page in (page for page in batch.to_pylist() if page["url"] in pages):
            if len(page["text"]) > room:
                left_out += 1
                continue
            room -= len(page["text"])
            contents.blocks[f"page-{pages[page['url']]}"] = _pack(
                {**page, "marks": sorted(marks[page["url"]])}
            )
    if left_out:
        contents.notes.append(
            f"The text of {counted(left_out, 'page')} is left out, past {MAX_PAGE_CHARACTERS:,} characters. "
            "Choose fewer records with --class, --url or --min-probability."
        )
    return contents


def rule_yields(facts: pa.Table, predicate: str) -> list[Row]:
    """How many of a predicate's facts each rule found, and how probable they are."""
    own = facts.select(["rules", "probability"]).filter(pc.equal(facts["predicate"], predicate))
    rules = own["rules"].combine_chunks()
    probability = own["probability"].take(pc.list_parent_indices(rules))
    found = pa.table({"rule": rules.flatten(), "p": probability, "sure": pc.greater_equal(probability, SURE)})
    yields = found.group_by("rule").aggregate([("p", "count"), ("p", "mean"), ("sure", "sum")])
    order = [("sure_sum", "descending"), ("p_count", "descending"), ("rule", "ascending")]
    return list(rows_of(yields.sort_by(order)))


def every_cycle(folder: Folder, manifest: Manifest) -> list[CycleSummary]:
    """The search cycles, and those in which learning found facts in pages that were at hand already."""
    facts = folder.table(FACTS, ["cycle", "predicate", "probability"])
    tallies = (
        facts.append_column("sure", pc.greater_equal(facts["probability"], SURE))
        .append_column("doubtful", pc.less(facts["probability"], DOUBTFUL))
        .group_by(["cycle", "predicate"])
        .aggregate([("sure", "count"), ("sure", "sum"), ("doubtful", "sum")])
    )
    searched = {summary.cycle for summary in manifest.cycles}
    learning = [
        CycleSummary(
            row["cycle"], row["predicate"], 0, row["sure_count"], row["sure_sum"], row["doubtful_sum"], None
        )
        for row in rows_of(tallies)
        if row["cycle"] not in searched
    ]
    return sorted([*manifest.cycles, *learning], key=lambda summary: summary.cycle)


def _most_probable(rows: pa.Table, noun: str, contents: Contents) -> pa.Table:
    if len(rows) <= MAX_ROWS:
        return rows
    contents.notes.append(
        f"This report has the {MAX_ROWS:,} most probable of {counted(len(rows), noun)}. "
        "Choose others with --class, --match or --max-probability."
    )
    return rows.take(pc.sort_indices(rows["probability"], [("", "descending")])[:MAX_ROWS].sort())


def _index(rows: pa.Table, group: str, groups: Iterable[str]) -> Row:
    names = list(groups)
    return {
        "detailsABlock": _DETAILS_A_BLOCK,
        "groups": names,
        "group": pc.index_in(rows[group], pa.array(names, pa.string())).to_pylist(),
        "probability": rows["probability"].to_pylist(),
    }


def _fact_details(fact: Row) -> Row:
    return {
        **{name: fact[name] for name in ("fact_id", "mentions", "hits", "cycle")},
        "shares": [(c["part"], c["name"], round(c["log_odds"], 3), c["hits"]) for c in fact["contributions"]],
        "evidence": [
            (*_around(mention), mention["url"], mention["page"], mention["rule"], mention["qualifier"])
            for mention in fact["evidence"]
        ],
    }


def _around(mention: Row) -> tuple[str, str, str]:
    sentence, start, end = mention["sentence"], mention["start"], mention["end"]
    before = "…" * (start > _SENTENCE_MARGIN) + sentence[max(0, start - _SENTENCE_MARGIN) : start]
    after = sentence[end : end + _SENTENCE_MARGIN] + "…" * (len(sentence) > end + _SENTENCE_MARGIN)
    return before, sentence[start:end], after


def _add_details(contents: Contents, details: Iterator[Row]) -> None:
    blocks = iter(lambda: list(islice(details, _DETAILS_A_BLOCK)), [])
    contents.blocks.update((f"details-{number}", _pack(block)) for number, block in enumerate(blocks))


def _pack(value: object) -> str:
    """Base 64 has no character that could end the element that holds it."""
    return base64.b64encode(gzip.compress(orjson.dumps(value), 6, mtime=0)).decode()
