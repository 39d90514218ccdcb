from dataclasses import replace

import numpy as np
import pytest

from schemas.corpus import Document
from schemas.focus import Focus
from schemas.mentions import Mention
from transforms.names.members import Members
from transforms.names.profiles import key_hash
from transforms.names.uses import NAME, TITLE, Scanner
from transforms.relations.claims import Claim, templates_of
from transforms.relations.grammar import parse, seems_hedged
from transforms.relations.reading import next_statements
from transforms.relations.references import Descriptions
from transforms.relations.statements import StatementFinder

FOCUS = Focus(
    classes={"Company": None, "Person": None, "Count": {"type": "number"}},
    relations={
        "bought": {"arguments": "Company,Company", "phrases": "bought"},
        "runs": {"arguments": "Person,Company", "names": "head", "contexts": "Y {boss} X"},
        "took": {"arguments": "Company,Company,Count", "phrases": "took"},
        "staff": {"arguments": "Company,Count", "names": "workforce"},
    },
)
KNOWN = {"acme": [0.9, 0], "borel": [0.9, 0], "ida brandt": [0, 0.9], "hook": [0.9, 0], "brandt": [0, 0.5]}
KNOWN |= {"borel systems": [0.9, 0], "acme labs": [0.9, 0], "north acme": [0.9, 0], "brandt works": [0.9, 0]}


@pytest.fixture(scope="module")
def statements(models):
    claims = {name: [Claim(t, {}) for t in templates_of(FOCUS, r)] for name, r in FOCUS.relations.items()}
    descriptions = Descriptions(frozenset(["Person"]), {"company": ["Company"]})
    finder = StatementFinder(FOCUS, Scanner(models.filler), claims, descriptions, 1)
    hashes = [*map(key_hash, KNOWN), *(key_hash(key, TITLE if key == "hook" else NAME) for key in KNOWN)]
    is_known = [key != "borel" for key in KNOWN]
    members = Members.of(np.array(hashes), np.array(2 * list(KNOWN.values())), np.array(2 * is_known))

    def find(text, *arguments, ruled=()):
        found = finder.statements(Document("", "", "", "", text), members, ruled)
        return [statement for statement in found if statement.mention.arguments == arguments]

    return find


def test_claims_keep_their_direction_and_braces_stay_text():
    claims = [
        Claim(t, {}).about("ABC")
        for relation in FOCUS.relations.values()
        for t in templates_of(FOCUS, relation)
    ]
    assert claims == [
        "A bought B.",
        "A is the head of B.",
        "B {boss} A",
        "A took B with C.",
        "The workforce of A is B.",
    ]


@pytest.mark.parametrize(
    ("text", "arguments", "premise"),
    [
        ("Acme hired Ida Brandt. It then bought Borel.", ("Acme", "Borel"), "Acme then bought Borel."),
        ("Acme grew. Sales rose. The company bought Borel.", ("Acme", "Borel"), "Acme bought Borel."),
        ("Ida Brandt left Borel. She now runs Acme.", ("Ida Brandt", "Acme"), "Ida Brandt now runs Acme."),
        ("We met Ida Brandt. Brandt runs Acme.", ("Ida Brandt", "Acme"), "Ida Brandt runs Acme."),
        ("Acme grew. Its staff is 1,200.", ("Acme", "1,200"), "Acme's staff is 1,200."),
    ],
)
def test_a_reference_stands_for_its_name(statements, text, arguments, premise):
    found = statements(text, *arguments)[-1]
    assert found.premise == premise
    assert [
        premise[start:end] for start, end in zip(found.spans[::2], found.spans[1::2], strict=True)
    ] == list(arguments)


def test_the_evidence_skips_what_lies_between_a_name_and_its_pronoun(statements):
    (found,) = statements("Acme grew. Sales rose. The company bought Borel.", "Acme", "Borel")
    m = found.mention
    assert m.sentence[m.start : m.end] == "Acme grew. … The company bought Borel"


@pytest.mark.parametrize(
    ("text", "is_hedged"),
    [
        ("Acme bought Borel in May.", False),
        ("Acme not only bought Borel, but closed it.", False),
        ("Acme never bought Borel.", True),
        ("Acme may buy Borel.", True),
        ("Acme has agreed to buy Borel.", True),
        ("If Acme buys Borel, prices rise.", True),
        ("They denied that Acme bought Borel.", True),
        ("Claims that Acme bought Borel are untrue.", True),
        ("Acme's proposed purchase of Borel is large.", True),
    ],
)
def test_what_is_denied_supposed_or_planned_is_told_with_a_parse_or_without(
    statements, models, text, is_hedged
):
    found = statements(text, "Acme", "Borel")
    assert next(parse(found, models.tagger)).is_hedged == seems_hedged(found[0]) == is_hedged


def test_a_name_that_is_a_member_only_in_quotes_is_doubted_without_them(statements):
    quoted, bare = (statements(f"Acme bought {name}.", "Acme", "Hook")[0] for name in ('"Hook"', "Hook"))
    assert quoted.other_sense == 0 and bare.other_sense > 2


def test_a_word_after_an_article_is_no_person(statements):
    assert statements("Brandt runs Acme.", "Brandt", "Acme")
    assert not statements("She is a Brandt singer at Acme.", "Brandt", "Acme")


def test_a_sentence_that_is_found_twice_is_read_once(statements):
    (found,) = statements("Acme bought Borel.", "Acme", "Borel")
    assert next_statements([found, replace(found, spans=(0, 1, 2, 3))], {}, 5) == [found]


def test_a_name_at_the_cut_of_an_endless_sentence_is_kept_whole(statements):
    for length in range(960, 1_010):
        found = statements(f"{'x' * length}/Acme and Borel{'/' * 3_000}", "Acme", "Borel")
        assert all(each.premise[slice(*each.spans[:2])] == "Acme" for each in found)
    assert found


def test_a_word_that_qualifies_a_noun_is_no_person(statements):
    assert not statements("Acme hired Brandt singers.", "Brandt", "Acme")


@pytest.mark.parametrize("name", ["Hook of Holland", "the Bay of Hook"])
def test_an_everyday_word_in_a_longer_name_is_no_argument(statements, name):
    assert statements("Acme bought the head of Hook.", "Acme", "Hook")
    assert not statements(f"Acme bought {name}.", "Acme", "Hook")


def test_a_value_from_an_earlier_sentence_keeps_its_normal_form_and_needs_two_other_arguments(statements):
    text = "Talks began over 1,200 shops. Acme bought Borel."
    (found,) = statements(text, "Acme", "Borel", "1,200")
    assert found.mention.values == (None, None, "1200")
    assert not statements(text, "Acme", "1,200")


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("Shares rose in the firm Borel Systems. Borel bought Acme.", ("Borel Systems", "Acme")),
        ("Shares rose in the firm Acme Labs. Borel bought Acme.", ("Borel", "Acme")),
        ("Shares rose in the firm North Acme. Borel bought Acme.", ("Borel", "Acme")),
        ("Shares rose in the firm Brandt Works. Brandt runs Acme.", ("Brandt", "Acme")),
    ],
)
def test_a_short_name_stands_for_a_longer_one_unless_it_is_a_thing_of_its_own(statements, text, arguments):
    assert [found for found in statements(text, *arguments) if not found.is_referred]


def test_a_rule_and_the_finder_give_one_sentence_the_same_names(statements):
    text, names = "Borel Systems grew. Borel bought Acme.", ("Borel", "Acme")
    ruled = [Mention("", "bought", names, names, "X bought Y", "", "", "", text[20:], 0, 17, offset=20)]
    assert not statements(text, *names, ruled=ruled)
    found = [s.mention for s in statements(text, "Borel Systems", "Acme", ruled=ruled)]
    assert {m.rule for m in found} == {"X bought Y", "the reader"} and len({m.fact_id for m in found}) == 1


@pytest.mark.parametrize(
    ("name", "pieces"),
    [("Borel", 0), ("Borel and Tarn", 0), ("Hook the Giant", 1), ("Borel: Reborn", 1), ("Borel 2", 1)],
)
def test_an_argument_that_may_be_a_piece_of_a_name_is_marked(statements, name, pieces):
    first = name.split()[0].rstrip(":")
    assert statements(f"Acme bought {name}.", "Acme", first)[0].pieces == pieces


def test_a_dateline_is_neither_an_argument_nor_the_subject(statements):
    text = "ACME, May 3 (Wire) - Borel said that it bought North Acme."
    assert not statements(text, "ACME", "North Acme")
    assert statements(text, "Borel", "North Acme")[0].premise.endswith("Borel bought North Acme.")


@pytest.mark.parametrize(("opening", "is_kept"), [("Acme Labs grew, and", False), ("Sales grew, and", True)])
def test_a_rule_keeps_its_pronoun_unless_the_sentence_has_a_subject_of_that_class(
    statements, opening, is_kept
):
    sentence, names, at = f"{opening} it bought Acme.", ("Borel", "Acme"), len(opening) + 1
    place = {"sentence": sentence, "start": at, "end": at + 14, "offset": at + 14, "introduction": "Borel. "}
    ruled = [Mention("", "bought", names, ("it", "Acme"), "X bought Y", "", "", "", **place)]
    found = statements(f"Borel is big. {sentence}", *names, ruled=ruled)
    assert any(each.mention.rule == "X bought Y" for each in found) == is_kept
