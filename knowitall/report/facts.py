"""A report's data on facts."""

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.report.contents import Contents, column, sort_key
from knowitall.results.facts import argument_classes, fact_pieces, rows_of, with_evidence
from knowitall.results.folder import Folder
from schemas.codec import Row
from schemas.manifest import Manifest

_SENTENCE_MARGIN = 400


def fact_contents(folder: Folder, manifest: Manifest, facts: pa.Table, sentences: int) -> Contents:
    contents = Contents(verdicts=_verdicts(folder))
    classes, declared = argument_classes(manifest), manifest.settings["focus"]["classes"]
    kinds = {
        predicate: [declared[name].get("type") for name in names] for predicate, names in classes.items()
    }
    groups = [{"name": name, "columns": _columns(classes[name], kinds[name])} for name in manifest.predicates]
    contents.begin_index(facts, "predicate", groups)
    contents.index |= {
        "id": facts["fact_id"].to_pylist(),
        "name": [names[0] if len(names) == 1 else names for names in facts["arguments"].to_pylist()],
        "also": pc.binary_join(facts["aliases"].combine_chunks(), "\n").to_pylist(),
        "count": facts["documents"].to_pylist(),
    }
    if "values" in facts.column_names and any(map(any, kinds.values())):
        contents.index["keys"] = [
            list(map(sort_key, kinds[fact["predicate"]], fact["values"] or ())) or None
            for fact in rows_of(facts.select(["predicate", "values"]))
        ]
    contents.add_details(map(_details, with_evidence(folder, facts, sentences, detailed=True)))
    return contents


def _verdicts(folder: Folder) -> dict[str, Row]:
    judged = (piece.select(["fact_id", "verdict"]).drop_null() for piece in fact_pieces(folder))
    return {row["fact_id"]: {"verdict": row["verdict"]} for piece in judged for row in rows_of(piece)}


def _columns(classes: list[str], kinds: list[str | None]) -> list[Row]:
    """A class of names needs none. Arguments of one class are numbered."""
    if kinds == [None]:
        return []
    return [
        column(f"{name} {classes[: at + 1].count(name)}" if classes.count(name) > 1 else name, kind)
        for at, (name, kind) in enumerate(zip(classes, kinds, strict=True))
    ]


def _details(fact: Row) -> Row:
    return {
        **{name: fact[name] for name in ("mentions", "hits", "cycle")},
        "shares": [(c["part"], c["name"], round(c["log_odds"], 3), c["hits"]) for c in fact["contributions"]],
        "evidence": [
            (*_around(mention), mention["url"], mention["page"], mention["rule"], mention["qualifier"])
            for mention in fact["evidence"]
        ],
    }


def _around(mention: Row) -> tuple[str, str, str]:
    """The beginning always stays, since it may name what a pronoun stands for."""
    sentence, start, end = mention["sentence"], mention["start"], mention["end"]
    before, half = sentence[:start], _SENTENCE_MARGIN // 2
    if start > _SENTENCE_MARGIN:
        before = f"{before[:half]} … {before[-half:]}"
    after = sentence[end : end + _SENTENCE_MARGIN] + "…" * (len(sentence) > end + _SENTENCE_MARGIN)
    return before, sentence[start:end], after
