"""The derived pieces of evidence, each with what a full match adds to a candidate's log odds."""

from collections.abc import Mapping
from enum import Enum

from transforms.records.probability import Outcome, Weight


class FieldClue(Enum):
    """None is about one attribute or one site. A model stores no figure for them, so they may change."""

    LABEL_WORDS = "a label with its name", 3.0
    LABEL_MEANING = "a label that means it", 4.0
    BEST_LABEL = "the page's nearest label in meaning", 1.5
    OTHER_LABEL = "a label for something else", -1.2
    RIVAL_LABEL = "another attribute's label", -4.0
    IS_LABEL = "is a label itself", -7.0
    HINT_WORDS = "a class name or id with its name", 3.6
    HINT_MEANING = "a class name or id that means it", 1.6
    HINT_OF_CLASS = "a class name or id with the record's name", 1.0
    KEY_WORDS = "markup with its name", 3.0
    KEY_MEANING = "markup that means it", 3.6
    KEY_OF_CLASS = "markup about such a record", 1.6

    MAIN_HEADING = "the main heading", 5.2
    NAMES_RECORD = "styled as the name of such a record", 8.0
    HEADING = "a heading", 2.2
    IN_TITLE = "made of the title's words", 1.6
    OPENS_TITLE = "opens the title", 2.2
    FILLS_TITLE = "most of the title", 1.6
    ONLY_TITLE = "the title, less the site's name", 4.9
    LEADS_RECORD = "leads one of several like elements", 7.0
    OWN_LINK = "the record's own link", 7.0
    PICTURE = "the record's picture", 6.0

    TYPED = "written as its type", 4.2
    TYPE_SUFFICES = "no other value of its type is asked for", 1.8
    ENDS_RANGE = "the end of a range", 4.0
    LIKE_NAME = "like its name in meaning", 3.8
    MOST_LIKE = "the page's text that is most like its name", 3.4
    LIKE_KIND = "the kind of name that it asks for", 2.8
    FIGURES = "mostly figures, where a name is asked for", -3.0
    NO_FIGURES = "no figures, where a measure is asked for", -4.0
    OTHER_TYPE = "written as a price", -3.0
    IS_SUBJECT = "the page's subject, which another attribute asks for", -5.0
    CONTROL = "a button, a choice in a form or a jump within the page", -4.0
    LIKE_RIVAL = "fits another attribute better", -2.5
    LIKE_CONTROL = "like a button or a menu", -3.0
    SENTENCE = "a sentence", -2.5
    LONG_TEXT = "the page's longest text", 5.0
    LISTED = "an item of a list", 0.8
    NAMED_IN_TITLE = "named in the title", 1.4
    SAID_ELSEWHERE = "has evidence elsewhere on the page", 1.5

    NEAR_SUBJECT = "near the page's subject", 1.8
    FIRST = "the nearest of its type to the subject", 1.0
    PART = "only a part of its element", -1.5
    ONE_OF_MANY = "one of many like it", -3.0
    FORMER = "a former price or a saving", -4.0
    LINKED = "in a link", -1.2
    FRAME = "in a menu, a footer or the comments", -3.5
    SITE_WIDE = "the same on every page of the site", -8.0

    def __init__(self, wording: str, adds: float) -> None:
        self.wording, self.adds = wording, adds

    # Enum's own is slow, and clues are keys in the innermost loops.
    __hash__ = object.__hash__


Clues = dict[FieldClue, float]

WEIGHTS = tuple(Weight(clue.wording, clue.adds, 0.0) for clue in FieldClue)
_ALL = tuple(FieldClue)


def outcomes(clues: Mapping[FieldClue, float]) -> list[Outcome]:
    return [*map(clues.get, _ALL)]


def total(clues: Mapping[FieldClue, float]) -> float:
    return sum(clue.adds * degree for clue, degree in clues.items())
