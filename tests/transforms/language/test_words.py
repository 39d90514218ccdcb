import subprocess
import sys

import pytest

from transforms.language.words import article, plurals, singular


@pytest.mark.parametrize(
    ("name", "forms"),
    [
        ("city", ("cities",)),
        ("body of water", ("bodies of water",)),
        ("U.S. state", ("U.S. states",)),
        ("CEO", ("CEOs",)),
        ("fungus", ("fungi",)),
        ("sports equipment", ("sports equipment",)),
        ("Hand-luggage", ("Hand-luggage",)),
    ],
)
def test_plurals(name, forms):
    assert plurals(name) == forms


def test_singulars_are_words_in_use():
    words = ["dogs", "cities", "measles", "princess", "Paris"]
    assert list(map(singular, words)) == ["dog", "city", "measles", "princess", "Paris"]


def test_articles_follow_the_sound():
    assert list(map(article, ["hour", "university", "MP", "NATO member"])) == ["an", "a", "an", "a"]


def test_inflect_comes_without_typeguard_which_would_take_seconds():
    check = "import sys, inflect; sys.exit('typeguard' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
