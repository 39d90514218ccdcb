"""Choosing facts, and joining them to their evidence."""

from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from knowitall.results.folder import Folder
from knowitall.results.names import any_item, fact_names, has_text, resolve_names
from knowitall.results.reviews import read_reviews, verdict_column
from knowitall.results.run import EVIDENCE, FACTS
from knowitall.results.text import counted, note
from knowitall.selection import ACCEPTED, ANY, REJECTED, UNJUDGED, Selection
from schemas.codec import Row
from schemas.errors import InputError
from schemas.manifest import Manifest

BRIEF_COLUMNS = ("fact_id", "predicate", "arguments", "probability", "aliases", "documents")
_BEST_FIRST = [("probability", "descending"), ("documents", "descending"), ("fact_id", "ascending")]
_BATCH_ROWS = 2048


def read_facts(folder: Folder, detailed: bool = False) -> pa.Table:
    """Every fact, with a `verdict` column."""
    facts = folder.table(FACTS, None if detailed else (*BRIEF_COLUMNS, "values", "units"))
    if "values" in facts.column_names and not pc.max(pc.list_value_length(facts["values"])).as_py():
        facts = facts.drop_columns(["values", "units"])
    return facts.append_column("verdict", verdict_column(facts, read_reviews(folder).verdicts))


def select_facts(
    folder: Folder, manifest: Manifest, selection: Selection, detailed: bool = False
) -> pa.Table:
    """The facts that pass, by predicate and best first."""
    if selection.url or selection.whole:
        raise InputError("--url and --whole choose records, and this run has facts. Leave them out.")
    predicates = resolve_names(selection.names, manifest.predicates)
    facts = read_facts(folder, detailed)
    verdict, probability = pc.fill_null(facts["verdict"], UNJUDGED), facts["probability"]
    facts = facts.filter(
        all_of(
            pc.is_in(facts["predicate"], pa.array(predicates, pa.string())),
            pc.or_(pc.greater_equal(probability, selection.min_probability), pc.equal(verdict, ACCEPTED)),
            pc.less_equal(probability, selection.max_probability),
            pc.greater_equal(facts["documents"], selection.min_documents),
        )
    )
    if selection.match:
        aliases = facts["aliases"].combine_chunks()
        in_alias = any_item(aliases, has_text(aliases.flatten(), selection.match))
        facts = facts.filter(pc.or_(has_text(fact_names(facts), selection.match), in_alias))
    verdict = pc.fill_null(facts["verdict"], UNJUDGED)
    if selection.verdict is None:
        kept = facts.filter(pc.not_equal(verdict, REJECTED))
        if rejected := len(facts) - len(kept):
            note(f"Leaving out {counted(rejected, 'rejected fact')}; --verdict any keeps them.")
        facts = kept
    elif selection.verdict != ANY:
        facts = facts.filter(pc.equal(verdict, selection.verdict))
    ranked = facts.append_column("rank", pc.index_in(facts["predicate"], pa.array(predicates, pa.string())))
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


def rows_of(table: pa.Table) -> Iterator[Row]:
    for batch in table.to_batches(_BATCH_ROWS):
        yield from batch.to_pylist()


def with_evidence(folder: Folder, facts: pa.Table, most: int | None = None) -> Iterator[Row]:
    """Each fact in order, with the number of its `mentions` and at most `most` of them as `evidence`."""
    ids = facts["fact_id"].combine_chunks()
    evidence = folder.rows_with(EVIDENCE, "fact_id", ids)
    order = pa.table(
        {
            "fact": pc.index_in(evidence["fact_id"], ids),
            # A sentence of moderate length shows the most at a glance.
            "awkwardness": pc.abs(pc.subtract(pc.binary_length(evidence["sentence"]), 110)),
            "url": evidence["url"],
            "start": evidence["start"],
        }
    )
    indices = pc.sort_indices(order, [(name, "ascending") for name in order.column_names])
    counts = [0] * len(facts)
    for tally in pc.value_counts(order["fact"]).to_pylist():
        counts[tally["values"]] = tally["counts"]
    kept: list[int] = []
    position = 0
    for count in counts:
        kept += range(position, position + min(count, count if most is None else most))
        position += count
    mentions = rows_of(_take(evidence.drop_columns(["fact_id"]), indices.take(pa.array(kept, pa.int64()))))
    for fact, count in zip(rows_of(facts), counts, strict=True):
        shown = count if most is None else min(count, most)
        yield {**fact, "mentions": count, "evidence": list(islice(mentions, shown))}


def _take(table: pa.Table, indices: pa.Array) -> pa.Table:
    # Taking joins a column's chunks, and a plain string column holds only 2 GB.
    fields = [
        field.with_type(pa.large_string()) if field.type == pa.string() else field for field in table.schema
    ]
    return table.cast(pa.schema(fields)).take(indices)


def arity(facts: pa.Table) -> int | None:
    """The most arguments that any of these facts has."""
    most: int | None = pc.max(pc.list_value_length(facts["arguments"])).as_py()
    return most


def value_columns(manifest: Manifest, facts: pa.Table) -> dict[str, bool]:
    """The columns for the normal forms of these facts' arguments, and whether each holds only numbers."""
    classes, columns = manifest.settings["focus"]["classes"], dict[tuple[int, str], bool]()
    for predicate in pc.unique(facts["predicate"]).to_pylist():
        for number, name in enumerate(argument_classes(manifest)[predicate], 1):
            if kind := classes[name].get("type"):
                columns[number, "value"] = columns.get((number, "value"), True) and kind != "date"
                columns |= {(number, "unit"): False} if kind == "price" else {}
    order = sorted(columns, key=lambda column: (column[0], column[1] == "unit"))
    return {f"{part}_{number}": columns[number, part] for number, part in order}


def argument_classes(manifest: Manifest) -> dict[str, list[str]]:
    """The class of each predicate's arguments. That of a class's one argument is itself."""
    relations = manifest.settings["focus"]["relations"]
    return {
        name: relations[name]["arguments"] if name in relations else [name] for name in manifest.predicates
    }
