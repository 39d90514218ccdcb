"""Each test runs on SQLite, and from .ci/jobs/postgres on a real PostgreSQL."""

import os
import uuid
from dataclasses import dataclass, replace

import pytest
import sqlalchemy as sa

from schemas.facts import Evidence
from tests.made_runs import (
    FACTS,
    HOSTILE_FACTS,
    MARKUP,
    SQL,
    fact,
    facts_run,
    knowitall,
    mentions,
    records_run,
    write_table,
)


@dataclass
class Database:
    options: tuple
    engine: sa.Engine

    def query(self, sql):
        with self.engine.begin() as connection:
            result = connection.exec_driver_sql(sql)
            return list(map(tuple, result)) if result.returns_rows else None

    def everything(self):
        # In PostgreSQL, xmin changes whenever a row is written.
        version = "xmin::text" if self.engine.name == "postgresql" else "rowid"
        tables = ("runs", "facts", "aliases", "evidence", "contributions")
        return [sorted(map(repr, self.query(f"select {version}, * from {table}"))) for table in tables]


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.service)])
def database(request, tmp_path):
    if request.param == "sqlite":
        path = tmp_path / "what? 100%.sqlite"
        return Database(
            ("--out", path),
            sa.create_engine(sa.URL.create("sqlite", database=str(path)), poolclass=sa.NullPool),
        )
    url, schema = os.environ["KNOWITALL_TEST_POSTGRES"], f"test_{uuid.uuid4().hex}"
    engine = sa.create_engine(
        sa.make_url(url).set(drivername="postgresql+psycopg"),
        connect_args={"options": f"-c search_path={schema}"},
        poolclass=sa.NullPool,
    )
    database = Database(("--out", url, "--schema", schema), engine)
    database.query(f"create schema {schema}")
    return database


@pytest.fixture
def run(tmp_path):
    return facts_run(tmp_path / "run", FACTS + HOSTILE_FACTS)


def test_facts_confidence_and_evidence(run, database):
    assert "14 added" in knowitall("export", run, *database.options).out
    assert database.query(
        "select name, probability, count(*) from facts join evidence using (run, fact_id) "
        "where predicate = 'City' and probability >= 0.95 group by name, probability order by probability"
    ) == [("São Paulo", 0.95, 3), ("Paris", 0.99, 7)]
    assert database.query("select alias from aliases") == [("Sampa",)]
    assert database.query("select argument_2 from facts where argument_1 = 'Sampa'") == [("Brazil",)]
    assert {(SQL,), (MARKUP,)} <= set(database.query("select name from facts"))


def test_the_tables_of_an_earlier_release_gain_the_new_columns(run, database, tmp_path):
    knowitall("export", records_run(tmp_path / "records"), *database.options)
    knowitall("export", run, *database.options)
    for table, column in ("evidence", "row_id"), ("records", "row_id"), ("records", "verdict"):
        database.query(f"alter table {table} drop column {column}")
    write_table(run / "evidence.parquet", Evidence, [replace(next(mentions(FACTS[0])), row_id="a-17")])
    knowitall("export", run, *database.options)
    knowitall("export", tmp_path / "records", *database.options)
    assert database.query("select row_id from evidence") == [("a-17",)]
    assert database.query("select count(*), count(verdict), count(row_id) from records") == [(4, 0, 0)]


def test_loading_twice_changes_nothing(run, database):
    knowitall("export", run, *database.options)
    before = database.everything()
    assert "nothing changed" in knowitall("export", run, *database.options).out
    assert database.everything() == before


def test_a_later_load_follows_the_run(run, database):
    knowitall("export", run, *database.options)
    facts_run(run, [replace(FACTS[0], documents=2), *FACTS[1:], fact("City", "Lima", 0.9)], generation=2)
    knowitall("review", run, "--accept", "Oslo", "--reject", "Tuesday")
    assert "1 added, 2 changed, 5 removed" in knowitall("export", run, *database.options).out
    assert database.query("select name from facts where verdict = 'accepted'") == [("Oslo",)]
    assert database.query("select count(*) from evidence") == database.query(
        "select sum(documents) from facts"
    )
    assert "nothing changed" in knowitall("export", run, "--class", "Country", *database.options).out
    assert database.query("select count(*) from facts") == [(10,)]


def test_runs_stand_side_by_side(run, database, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    namesake = facts_run(tmp_path / "elsewhere" / "run", FACTS[:2])
    knowitall("export", run, *database.options)
    assert "Give --name run to replace it" in knowitall("export", namesake, *database.options, status=2).err
    knowitall("export", namesake, "--name", "second", *database.options)
    knowitall("export", records_run(tmp_path / "shop"), *database.options)
    assert database.query("select run, count(*) from facts group by run order by run") == [
        ("run", 14),
        ("second", 2),
    ]
    assert database.query("select value, unit from attributes where text = '€80'") == [("80", "EUR")]


def test_a_table_of_the_users_own_is_left_alone(run, database):
    database.query("create table facts (mine text)")
    assert "did not make" in knowitall("export", run, *database.options, status=2).err
    assert sa.inspect(database.engine).get_table_names() == ["facts"]


def test_the_default_is_sqlite_in_the_run(run):
    assert str(run / "results.sqlite") in knowitall("export", run).out


def test_a_file_that_is_no_database_is_kept(run, tmp_path):
    (tmp_path / "notes.db").write_text("my notes " * 50)
    assert "not a database" in knowitall("export", run, "--out", tmp_path / "notes.db", status=2).err
    assert (tmp_path / "notes.db").read_text() == "my notes " * 50


@pytest.mark.service
def test_a_missing_schema_is_made(run):
    schema = f'New "{uuid.uuid4().hex}'
    assert (
        "14 added"
        in knowitall("export", run, "--out", os.environ["KNOWITALL_TEST_POSTGRES"], "--schema", schema).out
    )


@pytest.mark.service
def test_a_refused_login_does_not_show_the_password(run):
    url = sa.make_url(os.environ["KNOWITALL_TEST_POSTGRES"]).set(password="not-the-one")
    message = knowitall("export", run, "--out", url.render_as_string(hide_password=False), status=1).err
    assert "password authentication failed" in message
    assert "not-the-one" not in message
