import numpy as np
import pytest

from schemas.focus import ClassFocus, Focus
from tests.transforms.names.test_profiles import documents, profiles
from transforms.learn.meaning import complete_focus, meaning_of
from transforms.learn.reader import TermQuestion, read_with_filler
from transforms.learn.sample import Sample
from transforms.learn.teacher import opinion_of
from transforms.models.encoder import embed
from transforms.models.filler import load_vocabulary

RIVERS = ["Danube", "Nile", "Rhine", "Volga", "Ganges", "Mekong"]
PAINTERS = ["Claude Monet", "Frida Kahlo", "Paul Klee", "Edvard Munch", "Joan Miró", "Henri Matisse"]


@pytest.mark.parametrize(("name", "proper"), [("scientist", True), ("doctor", True), ("profession", False)])
def test_a_class_of_people_has_names(models, name, proper):
    assert complete_focus(Focus(classes={"A": {"names": name}}), models.filler).classes["A"].proper == proper


@pytest.mark.parametrize(
    ("word", "name", "is_one"),
    [
        ("universities", "organization", True),
        ("guitars", "instrument", True),
        ("genres", "disease", False),
        ("brands", "band", False),
        ("regions", "country", False),
    ],
)
def test_a_narrower_word_names_a_class_and_one_that_is_only_spelt_or_used_alike_does_not(
    models, word, name, is_one
):
    nearness = meaning_of([ClassFocus(names=[name])], models).nearness
    assert (nearness[load_vocabulary(models.filler).words.index(word), 0] > 0.1) == is_one


def test_a_class_that_the_text_lacks_gets_no_members(models):
    texts = [f"barges sail down the {name} to the sea" for name in RIVERS]
    made = profiles(models, documents([*texts, *(f"the canvas was painted by {name}" for name in PAINTERS)]))
    names = [term.name for term in made.terms]
    questions = [TermQuestion(term.key, term.sense, tuple(term.quotation), ()) for term in made.terms]
    opinion = opinion_of(
        Sample(made, embed(names, models.embedder)),
        list(read_with_filler(questions, models.filler)),
        meaning_of([ClassFocus(names=[name]) for name in ("river", "painter", "protein")], models),
        {},
    )
    members = [{names[row] for row in np.flatnonzero(column > 0.5)} for column in opinion.likeness.T]
    assert members == [set(RIVERS), set(PAINTERS), set()]
