import pytest

from transforms.storage.beam import Spread
from transforms.storage.summary import Summarise, WriteSummary, read_summary


def add(summary, number):
    summary.totals["sum"] += number
    summary.offer("largest", 2, (-number,), number)


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [([], ({}, {})), ([3], ({"sum": 3}, {"largest": [3]})), (range(9), ({"sum": 36}, {"largest": [8, 7]}))],
)
def test_there_is_one_summary_of_any_number_of_elements(launcher, tmp_path, numbers, expected):
    with launcher.pipeline("test") as pipeline:
        _ = pipeline | Spread(numbers) | Summarise(add) | WriteSummary(str(tmp_path))
    assert read_summary(str(tmp_path)) == expected
