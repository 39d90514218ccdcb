"""Choosing facts, and joining them to their evidence."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.counts import has_verdict, reaches
from knowitall.results.folder import Folder
from knowitall.results.names import any_item, fact_names, has_text, resolve_names
from knowitall.results.ordering import PLACE, by_place, place_among
from knowitall.results.reviews import read_reviews, verdict_column, verdicts_by_name
from knowitall.results.run import EVIDENCE, FACTS
from knowitall.results.text import counted, note
from knowitall.selection import ANY, REJECTED, Selection
from schemas.codec import Row
from schemas.errors import InputError
from schemas.manifest import Manifest

_BRIEF = ("fact_id", "predicate", "arguments", "probability", "aliases", "documents", "values", "units")
_BEST_FIRST = [("probability", "descending"), ("documents", "descending"), ("fact_id", "ascending")]
_BATCH_ROWS = 2048


def fact_pieces(folder: Folder, also: Sequence[str] = ()) -> Iterator[pa.Table]:
    """Every fact's short columns and those in `also`, with a `verdict` column."""
    verdicts = verdicts_by_name(read_reviews(folder).verdicts)
    for piece in folder.pieces(FACTS, (*_BRIEF, *also)):
        yield piece.append_column("verdict", verdict_column(piece, verdicts))


def read_facts(folder: Folder) -> pa.Table:
    return pa.concat_tables(fact_pieces(folder))


def select_facts(
    folder: Folder, manifest: Manifest, selection: Selection, also: Sequence[str] = ()
) -> pa.Table:
    """The facts that pass, by predicate and best first."""
    predicates = resolve_names(selection.names, manifest.predicates)
    facts = best_facts_first(pa.concat_tables(passing_facts(folder, manifest, selection, also)), predicates)
    pa.default_memory_pool().release_unused()  # Sorting took twice as much again, which Arrow would keep.
    return facts


def passing_facts(
    folder: Folder, manifest: Manifest, selection: Selection, also: Sequence[str] = ()
) -> Iterator[pa.Table]:
    """In pieces, and in no order."""
    return keep_verdict(_matching(folder, manifest, selection, also), selection.verdict, "fact")


def _matching(
    folder: Folder, manifest: Manifest, selection: Selection, also: Sequence[str]
) -> Iterator[pa.Table]:
    if selection.url or selection.whole:
        raise InputError("--url and --whole choose records, and this run has facts. Leave them out.")
    predicates = pa.array(resolve_names(selection.names, manifest.predicates), pa.string())
    for facts in fact_pieces(folder, also):
        facts = facts.filter(
            all_of(
                pc.is_in(facts["predicate"], predicates),
                reaches(facts, selection.min_probability),
                pc.less_equal(facts["probability"], selection.max_probability),
                pc.greater_equal(facts["documents"], selection.min_documents),
            )
        )
        if selection.match:
            aliases = facts["aliases"].combine_chunks()
            in_alias = any_item(aliases, has_text(aliases.flatten(), selection.match))
            facts = facts.filter(pc.or_(has_text(fact_names(facts), selection.match), in_alias))
        yield facts


def keep_verdict(pieces: Iterable[pa.Table], verdict: str | None, noun: str) -> Iterator[pa.Table]:
    """With no verdict asked for, it leaves out the rejected and says so."""
    left_out = 0
    for piece in pieces:
        kept = as_reviewed(piece, verdict)
        left_out += len(piece) - len(kept)
        yield kept
    if left_out and verdict is None:
        note(f"Leaving out {counted(left_out, f'rejected {noun}')}; --verdict any keeps them.")


def as_reviewed(rows: pa.Table, verdict: str | None) -> pa.Table:
    if verdict is None:
        return rows.filter(pc.invert(has_verdict(rows, REJECTED)))
    return rows if verdict == ANY else rows.filter(has_verdict(rows, verdict))


def best_facts_first(facts: pa.Table, predicates: Iterable[str]) -> pa.Table:
    ranked = facts.append_column(
        "rank", pc.index_in(facts["predicate"], pa.array(list(predicates), pa.string()))
    )
    return facts.take(pc.sort_indices(ranked, [("rank", "ascending"), *_BEST_FIRST]))


def all_of(first: pa.Array, *others: pa.Array) -> pa.Array:
    for other in others:
        first = pc.and_(first, other)
    return first


def split_by(table: pa.Table, column: str) -> dict[str, pa.Table]:
    return {
        name: table.filter(pc.equal(table[column], name)) for name in pc.unique(table[column]).to_pylist()
    }


def first_of_each(table: pa.Table, column: str, limit: int | None) -> pa.Table:
    if limit is None:
        return table
    return pa.concat_tables(
        [table.slice(0, 0), *(part.slice(0, limit) for part in split_by(table, column).values())]
    )


def leading_rows(
    pieces: Iterable[pa.Table], order: Callable[[pa.Table], pa.Table], column: str, limit: int | None
) -> pa.Table:
    """The first `limit` in `order` for each value of `column`. It holds no more than those and a piece."""
    if limit is None:
        return order(pa.concat_tables(pieces))
    kept: list[pa.Table] = []
    for piece in pieces:
        kept = [first_of_each(order(pa.concat_tables([*kept, piece])), column, limit)]
    return kept[0]


def rows_of(table: pa.Table) -> Iterator[Row]:
    for batch in table.to_batches(_BATCH_ROWS):
        yield from batch.to_pylist()


def with_evidence(
    folder: Folder, facts: pa.Table, most: int | None = None, detailed: bool = False
) -> Iterator[Row]:
    """Each fact in order, with the number of its `mentions` and at most `most` of them as `evidence`.

    `detailed` adds the columns that `select_facts` leaves out.
    """
    places, counts = place_among(facts["fact_id"]), np.zeros(len(facts), np.int64)

    def found() -> Iterator[pa.Table]:
        for rows, own in folder.placed_rows(EVIDENCE, "fact_id", places):
            np.add.at(counts, own.to_numpy(), 1)
            piece = rows.drop_columns(["fact_id"]).append_column(PLACE, own)
            yield piece if most is None else _telling_first(piece, most)

    mentions = placed_rows_of(_telling_first(table, most) for table in by_place(found()))
    mentions = chain(list(islice(mentions, 1)), mentions)  # The counts are complete after the first.
    rows = rows_of(facts)
    if detailed:
        stored = (
            whole.append_column(PLACE, own) for whole, own in folder.placed_rows(FACTS, "fact_id", places)
        )
        rows = (whole | row for whole, row in zip(placed_rows_of(by_place(stored)), rows, strict=True))
    for fact, count in zip(rows, map(int, counts), strict=True):
        shown = count if most is None else min(count, most)
        yield {**fact, "mentions": count, "evidence": list(islice(mentions, shown))}


def placed_rows_of(tables: Iterable[pa.Table]) -> Iterator[Row]:
    return (row for table in tables for row in rows_of(table.drop_columns([PLACE])))


def _telling_first(mentions: pa.Table, most: int | None) -> pa.Table:
    """By fact, and no more than `most` of each. A sentence of moderate length shows the most at a glance."""
    ranked = mentions.append_column(
        "awkward", pc.abs(pc.subtract(pc.binary_length(mentions["sentence"]), 110))
    )
    keys = (PLACE, "awkward", "url", "start", "sentence", "rule")
    order = pc.sort_indices(ranked, [(name, "ascending") for name in keys]).to_numpy()
    if most is not None:
        places = mentions[PLACE].to_numpy()[order]
        order = order[np.arange(len(order)) - np.searchsorted(places, places) < most]
    return mentions.take(order)


def argument_classes(manifest: Manifest) -> dict[str, list[str]]:
    """The class of each predicate's arguments. That of a class's one argument is itself."""
    relations = manifest.settings["focus"]["relations"]
    return {
        name: relations[name]["arguments"] if name in relations else [name] for name in manifest.predicates
    }
