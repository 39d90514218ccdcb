"""The verdicts that are kept with a run."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from knowitall.results.folder import Folder
from knowitall.results.names import NameKey, search_key, spelled_as
from knowitall.results.text import fact_name
from knowitall.selection import ACCEPTED, REJECTED
from schemas.facts import Verdict
from schemas.verdicts import VERDICTS, Reviews, parse_reviews


def read_reviews(folder: Folder) -> Reviews:
    data = folder.read_bytes(VERDICTS)
    return Reviews() if data is None else parse_reviews(data)


def verdicts_by_name(verdicts: Sequence[Verdict]) -> dict[NameKey, dict[str, str]]:
    """By a name's key, and then by predicate."""
    by_name: dict[NameKey, dict[str, str]] = {}
    for verdict in verdicts:
        judged = by_name.setdefault(search_key(fact_name(verdict.arguments)), {})
        judged[verdict.predicate] = ACCEPTED if verdict.accepted else REJECTED
    return by_name


def verdict_column(facts: pa.Table, by_name: Mapping[NameKey, Mapping[str, str]]) -> pa.Array:
    """The verdict on each fact's name, or else on one of its aliases."""
    if not by_name:
        return pa.nulls(len(facts), pa.string())
    column: list[str | None] = [None] * len(facts)
    predicates = facts["predicate"].combine_chunks()
    for row, key in spelled_as(facts, by_name):
        column[row] = column[row] or by_name[key].get(predicates[row].as_py())
    return pa.array(column, pa.string())
