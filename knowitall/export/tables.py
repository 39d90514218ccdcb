"""The relational schema, and a fact or a record as its rows."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.types import TypeEngine

from knowitall.results.text import fact_name
from schemas.codec import Row

DATABASE_FORMAT = 1
METADATA = sa.MetaData()
ADDED_LATER = {"row_id", "verdict"}
"""Columns that a load adds to an earlier release's tables. That release can still write to them."""

_KEY = sa.String(255)
_JSON = sa.JSON().with_variant(JSONB(), "postgresql")

RUNS = sa.Table(
    "runs",
    METADATA,
    sa.Column("run", _KEY, primary_key=True),
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("job", sa.Text, nullable=False),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("generation", sa.Integer, nullable=False),
    sa.Column("format", sa.Integer, nullable=False),
)
_ColumnType = type[TypeEngine[Any]] | TypeEngine[Any]


def _parent(table: str, key: str, **columns: _ColumnType) -> sa.Table:
    return sa.Table(
        table,
        METADATA,
        sa.Column("run", _KEY, sa.ForeignKey(RUNS.c.run), primary_key=True),
        sa.Column(key, _KEY, primary_key=True),
        *(sa.Column(column.removesuffix("_"), kind) for column, kind in columns.items()),
        # Covers the row and its children, so that a later load can tell what changed.
        sa.Column("digest", sa.Text, nullable=False),
    )


def _child(table: str, parent: sa.Table, **columns: _ColumnType) -> sa.Table:
    keys = list(parent.primary_key)
    return sa.Table(
        table,
        METADATA,
        *(sa.Column(key.name, _KEY, primary_key=True) for key in keys),
        sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
        *(sa.Column(column, kind) for column, kind in columns.items()),
        sa.ForeignKeyConstraint([key.name for key in keys], keys),
    )


FACTS = _parent(
    "facts",
    "fact_id",
    predicate=_KEY,
    name=sa.Text,
    argument_1=sa.Text,
    argument_2=sa.Text,
    arguments=_JSON,
    probability=sa.Double,
    verdict=sa.Text,
    documents=sa.BigInteger,
    hits=sa.BigInteger,
    cycle=sa.Integer,
)
ALIASES = _child("aliases", FACTS, alias=sa.Text)
EVIDENCE = _child(
    "evidence",
    FACTS,
    url=sa.Text,
    page=sa.Integer,
    sentence=sa.Text,
    span_start=sa.Integer,
    span_end=sa.Integer,
    rule=sa.Text,
    qualifier=sa.Text,
    row_id=sa.Text,
)
CONTRIBUTIONS = _child(
    "contributions", FACTS, part=sa.Text, name=sa.Text, log_odds=sa.Double, hits=sa.BigInteger
)
NORMAL_FORMS = _child("normal_forms", FACTS, argument=sa.Integer, value=sa.Text, unit=sa.Text)
RECORDS = _parent(
    "records",
    "record_id",
    class_=_KEY,
    url=sa.Text,
    probability=sa.Double,
    standalone=sa.Boolean,
    verdict=sa.Text,
    row_id=sa.Text,
)
ATTRIBUTES = _child(
    "attributes",
    RECORDS,
    name=sa.Text,
    value=sa.Text,
    unit=sa.Text,
    text=sa.Text,
    span_start=sa.Integer,
    span_end=sa.Integer,
    probability=sa.Double,
)
sa.Index("facts_by_probability", FACTS.c.predicate, FACTS.c.probability)
sa.Index("records_by_probability", RECORDS.c["class"], RECORDS.c.probability)


def fact_rows(fact: Row) -> dict[sa.Table, list[Row]]:
    first, second = [*fact["arguments"], None][:2]
    values = enumerate(zip(fact.get("values", ()), fact.get("units", ()), strict=True), 1)
    forms = [{"argument": number, "value": value, "unit": unit} for number, (value, unit) in values if value]
    return {
        **({NORMAL_FORMS: forms} if forms else {}),
        FACTS: [{**fact, "name": fact_name(fact["arguments"]), "argument_1": first, "argument_2": second}],
        ALIASES: [{"alias": alias} for alias in fact["aliases"]],
        EVIDENCE: list(map(_with_span, fact["evidence"])),
        CONTRIBUTIONS: fact["contributions"],
    }


def record_rows(record: Row) -> dict[sa.Table, list[Row]]:
    return {RECORDS: [record], ATTRIBUTES: list(map(_with_span, record["attributes"]))}


def _with_span(row: Row) -> Row:
    # END is a reserved word in SQL.
    return {**row, "span_start": row["start"], "span_end": row["end"]}
