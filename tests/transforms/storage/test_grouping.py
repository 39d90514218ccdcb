import pickle

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to

from schemas.facts import Contribution, Fact
from transforms.storage import grouping
from transforms.storage.grouping import Join, RecordCoder, Spill, register_records


@pytest.mark.parametrize("spills", [True, False])
def test_a_join_is_the_same_through_the_disk_as_through_the_shuffle(launcher, tmp_path, monkeypatch, spills):
    monkeypatch.setattr(grouping, "_BUFFERED_RECORDS", 7)
    with launcher.pipeline("join") as pipeline:
        numbers = pipeline | "Numbers" >> beam.Create([(str(n % 3), n) for n in range(30)])
        words = pipeline | "Words" >> beam.Create([("0", "zero"), ("9", "nine")])
        joined = (numbers, words) | Join(Spill(str(tmp_path), 2) if spills else None)
        sums = joined | beam.MapTuple(lambda key, both: (key, sum(both[0]), list(both[1])))
        assert_that(
            sums, equal_to([("0", 135, ["zero"]), ("1", 145, []), ("2", 155, []), ("9", 0, ["nine"])])
        )
    assert any(tmp_path.iterdir()) == spills


def test_a_record_survives_its_coder():
    fact = Fact(
        "id", "City", ("Oslo",), 0.5, contributions=(Contribution("prior", "é", -1.0),), values=(None,)
    )
    assert RecordCoder(Fact).decode(RecordCoder(Fact).encode(fact)) == fact
    register_records(Fact)
    assert pickle.loads(pickle.dumps(fact)) == fact
