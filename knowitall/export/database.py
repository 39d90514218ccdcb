"""Loading a run into a relational database, in one transaction that touches only what changed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from knowitall.export import tables
from knowitall.export.tables import DATABASE_FORMAT, METADATA, RUNS
from schemas.codec import Row
from schemas.errors import InputError, RunError
from schemas.identity import content_id
from schemas.manifest import Manifest

T = TypeVar("T")
_BATCH = 500
_BATCH_ROWS = 10_000
_CONNECT_SECONDS = 15


@dataclass(frozen=True)
class _Kind:
    parent: sa.Table
    children: tuple[sa.Table, ...]
    key: str
    group: str
    rows: Callable[[Row], dict[sa.Table, list[Row]]]


_FACT_CHILDREN = (tables.ALIASES, tables.EVIDENCE, tables.CONTRIBUTIONS, tables.NORMAL_FORMS)
_KINDS = {
    "discover": _Kind(tables.FACTS, _FACT_CHILDREN, "fact_id", "predicate", tables.fact_rows),
    "extract": _Kind(tables.RECORDS, (tables.ATTRIBUTES,), "record_id", "class", tables.record_rows),
}


class Loaded(NamedTuple):
    database: str
    run: str
    changes: str


def load_database(
    location: str | Path,
    run_path: str,
    manifest: Manifest,
    items: Iterable[Row],
    scope: Sequence[str] | None = None,
    name: str | None = None,
    schema: str | None = None,
) -> Loaded:
    """Make the run's rows equal to `items`, within the predicates in `scope`."""
    url, kind = _parse_url(location), _KINDS[manifest.job]
    shown = (
        str(location)
        if isinstance(location, Path)
        else url.set(query={}).render_as_string(hide_password=True)
    )
    run = name or run_path.rsplit("/", 1)[-1]
    with _transaction(url, shown, schema) as connection:
        _create_tables(connection, kind, shown, schema)
        _register(connection, run, run_path, manifest, replacing=name is not None)
        changes = _synchronise(connection, kind, run, items, scope)
    details = ", ".join(
        f"{changes[what]:,} {what}" for what in ("added", "changed", "removed") if changes[what]
    )
    return Loaded(shown, run, details or "nothing changed")


def _parse_url(location: str | Path) -> sa.URL:
    if isinstance(location, Path):
        try:
            location.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"--out {location}: {error.strerror}. Name a file you can write to.") from error
        return sa.URL.create("sqlite", database=str(location))
    try:
        url = sa.make_url(location)
    except (sa.exc.ArgumentError, ValueError) as error:
        raise InputError(
            "--out: this is not a database URL. Write postgresql://user@host:5432/database."
        ) from error
    if url.drivername in ("postgres", "postgresql"):
        query = {"connect_timeout": str(_CONNECT_SECONDS), **url.query}
        return url.set(drivername="postgresql+psycopg", query=query)
    return url


@contextmanager
def _transaction(url: sa.URL, shown: str, schema: str | None) -> Iterator[sa.Connection]:
    is_sqlite = url.get_backend_name() == "sqlite"
    if schema and is_sqlite:
        raise InputError("--schema: SQLite has no schemas. Leave it out.")
    try:
        engine = sa.create_engine(
            url, poolclass=sa.NullPool, execution_options={"schema_translate_map": {None: schema}}
        )
    except ImportError as error:
        fix = "Install knowitall's 'postgres' extra." if url.get_driver_name() == "psycopg" else "Install it."
        raise InputError(f"--out {shown}: the driver '{url.get_driver_name()}' is missing. {fix}") from error
    except sa.exc.ArgumentError as error:
        raise InputError(
            f"--out {shown}: {str(error).splitlines()[0]}. Use postgresql:// or a .sqlite file."
        ) from error
    try:
        with engine.begin() as connection:
            yield connection
    except sa.exc.DBAPIError as error:
        cause = str(error.orig).splitlines()[0].rstrip(".")
        if is_sqlite and getattr(error.orig, "sqlite_errorname", "") in ("SQLITE_NOTADB", "SQLITE_CANTOPEN"):
            raise InputError(f"--out {shown}: {cause}. Name another file.") from error
        raise RunError(f"{shown}: {cause}. No row was changed.") from error


def _create_tables(connection: sa.Connection, kind: _Kind, shown: str, schema: str | None) -> None:
    inspector = sa.inspect(connection)
    if schema and not inspector.has_schema(schema):
        connection.execute(sa.schema.CreateSchema(schema))
    needed = [RUNS, kind.parent, *kind.children]
    lacking: list[sa.Column[str]] = []
    for table in needed:
        if inspector.has_table(table.name, schema):
            present = {column["name"] for column in inspector.get_columns(table.name, schema)}
            missing = set(table.columns.keys()) - present
            if missing - tables.ADDED_LATER:
                raise InputError(
                    f"--out {shown}: it has a table '{table.name}' that knowitall did not make. "
                    "Use another database, or in PostgreSQL another --schema."
                )
            lacking += [table.c[name] for name in sorted(missing)]
    METADATA.create_all(connection, needed)
    if (connection.scalar(sa.select(sa.func.max(RUNS.c.format))) or 0) > DATABASE_FORMAT:
        raise InputError(f"--out {shown}: a later release wrote this database. Upgrade knowitall.")
    for column in lacking:
        names = filter(None, (schema, column.table.name))
        target = ".".join(map(connection.dialect.identifier_preparer.quote, names))
        addition = sa.schema.CreateColumn(column).compile(connection)
        connection.exec_driver_sql(f"ALTER TABLE {target} ADD COLUMN {addition}")


def _register(connection: sa.Connection, run: str, path: str, manifest: Manifest, replacing: bool) -> None:
    row = {
        "run": run,
        "path": path,
        "job": manifest.job,
        "version": manifest.version,
        "generation": manifest.generation,
        "format": DATABASE_FORMAT,
    }
    # The lock makes two loads of one run take turns.
    before = connection.execute(sa.select(RUNS).where(RUNS.c.run == run).with_for_update()).mappings().first()
    if before is None:
        connection.execute(sa.insert(RUNS), row)
    elif before["job"] != manifest.job:
        raise InputError(f"the database has a run '{run}' of {before['job']}. Give this one another --name.")
    elif before["path"] != path and not replacing:
        raise InputError(
            f"the database has a run '{run}' from {before['path']}. "
            f"Give --name {run} to replace it, or another --name to load this one beside it."
        )
    elif any(before[column] != value for column, value in row.items()):
        connection.execute(sa.update(RUNS).where(RUNS.c.run == run), row)


def _synchronise(
    connection: sa.Connection, kind: _Kind, run: str, items: Iterable[Row], scope: Sequence[str] | None
) -> Counter[str]:
    parent = kind.parent
    query = sa.select(parent.c[kind.key], parent.c.digest).where(parent.c.run == run)
    if scope is not None:
        query = query.where(parent.c[kind.group].in_(scope))
    stored = {row[0]: row.digest for row in connection.execute(query)}
    update = sa.update(parent).where(parent.c.run == run, parent.c[kind.key] == sa.bindparam("old_key"))
    columns = {table: table.columns.keys() for table in (parent, *kind.children)}
    changes: Counter[str] = Counter()

    def delete(doomed: Iterable[sa.Table], keys: Sequence[str]) -> None:
        for table in doomed:
            connection.execute(sa.delete(table).where(table.c.run == run, table.c[kind.key].in_(keys)))

    for batch in _batches(items, lambda item: 1 + len(item.get("evidence", ()))):
        inserts: dict[sa.Table, list[Row]] = {table: [] for table in columns}
        updates = []
        for item in batch:
            key, digest = item[kind.key], content_id(text := repr(item))
            before = stored.pop(key, None)
            changes["added" if before is None else "kept" if before == digest else "changed"] += 1
            if before == digest:
                continue
            for table, rows in kind.rows(_without_nul(item) if r"\x00" in text else item).items():
                for position, row in enumerate(rows, 1):
                    full = {**row, "run": run, kind.key: key, "position": position, "digest": digest}
                    values = dict(zip(columns[table], map(full.get, columns[table]), strict=True))
                    if table is parent and before is not None:
                        # Updated in place, so that the user's own foreign keys to it hold.
                        updates.append({**values, "old_key": key})
                    else:
                        inserts[table].append(values)
        if updates:
            delete(kind.children, [row["old_key"] for row in updates])
            connection.execute(update, updates)
        for table, rows in inserts.items():
            if rows:
                connection.execute(sa.insert(table), rows)
    for keys in _batches(stored):
        delete((*kind.children, parent), keys)
        changes["removed"] += len(keys)
    return changes


def _without_nul(value: Any) -> Any:
    """PostgreSQL's text cannot hold one."""
    if isinstance(value, dict):
        return {name: _without_nul(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_nul, value))
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value


def _batches(items: Iterable[T], size_of: Callable[[T], int] = lambda _: 1) -> Iterator[list[T]]:
    """Bounded by size too, since one fact may have thousands of mentions."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if len(batch) == _BATCH or size >= _BATCH_ROWS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
