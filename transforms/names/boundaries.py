"""What speaks for and against a term's being a whole name, rather than a piece of one or two run together."""

import math
import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache

from transforms.language.words import FUNCTION_WORDS, commonness
from transforms.models.filler import Vocabulary
from transforms.names.nouns import DOUBTFUL, MODIFIED, MODIFIER
from transforms.names.spans import (
    AND,
    CUT,
    IN,
    MAX_GAP,
    OF,
    OPENING,
    OTHER,
    QUOTED,
    TITLED,
    Atom,
    Span,
    link_between,
    link_of,
)
from transforms.names.uses import NOUN, Use

OF_USES = (
    "cut",
    "titled",
    "continued",
    "numbered",
    "set_off",
    "modifier",
    "attribute",
    "doubtful",
)
OF_NAMES = ("two_names", "joined_by_of", "joined_often", "joins_names", "ordinary_word", "ordinary_share")
OF_NOUNS = ("noun", "first_word", "last_word", "length", "plural", "phrase", "graded", "verb_first")
SIGNS = (*OF_USES, *OF_NAMES, *OF_NOUNS, "wordings")
"""The columns of `signs_of`. Their weights are fitted."""

_ENOUGH_WORDINGS = 6
_COMMON_WORD = 3.0
_JOINT = re.compile(r"((?:['’]s|[:!?])? (?:(?:[a-z]{1,4}|&) )+|(?:['’]s|[:!?]) )(?=[A-Z])")
_SEQUEL = re.compile(r" (?:\d{4}|\d\d?)(?:[:,]| \(|\.(?!\d))")
_OPENERS = (", ", "; ", ": ", " and ", " or ", " as ", "including ", ", the ", '"', "“", "\x02")
_CLOSERS = (",", ".", ";", " (", " and ", " or ", '"', "”", "\x03", "¶")


def signs_of(name: str, uses: Sequence[Use], vocabulary: Vocabulary) -> list[float]:
    """`uses` are of one sense, each in a wording of its own."""
    words, is_noun, ordinary = name.split(), uses[0].sense == NOUN, vocabulary.ordinary
    edges = _is_plain(words[0], ordinary), _is_plain(words[-1], ordinary)
    rows = [_signs_of_use(use, *edges, vocabulary) for use in uses]
    ordinary_share = sum(word.lower() in ordinary for word in words) / len(words)
    free = sum(stands_free(use, ordinary) for use in uses)
    return [
        *(sum(column) / len(rows) for column in zip(*rows, strict=True)),
        *([0.0] * len(OF_NAMES) if is_noun else [*_signs_of_name(name, ordinary), ordinary_share]),
        *(_signs_of_noun(words, uses, vocabulary) if is_noun else [0.0] * len(OF_NOUNS)),
        math.log1p(min(free, _ENOUGH_WORDINGS)),
    ]


def stands_free(use: Use, ordinary: Container[str]) -> bool:
    """Whether nothing around it could be more of the same name."""
    if use.sense == NOUN:
        return MODIFIED not in use.marks and MODIFIER not in use.marks
    joints = (use.before, use.left, use.printed), (use.printed, use.right, use.after)
    return CUT not in use.marks and not any(_may_be_one(*joint, ordinary) for joint in joints)


def seems_piece(text: str, atoms: Sequence[Atom], span: Span, ordinary: Container[str]) -> bool:
    """As "Meet" is in "Meet the Parents", "Bride" in "Corpse Bride" and "Iron Gate" in "Iron Gate 2"."""
    if QUOTED in span.marks:
        return False
    words = text[span.start : span.end].split(" ")
    if (CUT in span.marks and len(words) == 1) or _SEQUEL.match(text, span.end):
        return True
    before = [text[atom.end : span.start] for atom in atoms[max(0, span.first - 1) : span.first]]
    after = [text[span.end : atom.start] for atom in atoms[span.last + 1 : span.last + 2]]
    is_short = len(words) - (words[0] == "The") == 1
    return any(
        (link == OTHER and ":" in gap) or (_is_plain(edge, ordinary) and (is_short or link in (OF, OTHER)))
        for gaps, edge in ((before, words[0]), (after, words[-1]))
        for gap in gaps
        if len(gap) <= MAX_GAP and gap.strip() not in ("", "'s", "’s") and (link := link_of(gap))
    )


def _may_be_one(first: str, gap: str, second: str, ordinary: Container[str]) -> bool:
    link = link_between(first, gap, second)
    if link == OTHER and gap.strip().isalpha():  # "Road to Morocco", but not "Oslo to Bergen"
        return first.rpartition(" ")[2].lower() in ordinary or _opens_plainly(second, ordinary)
    return link in (OF, OTHER)


def _signs_of_use(use: Use, opens_plainly: bool, ends_plainly: bool, vocabulary: Vocabulary) -> list[float]:
    _, sense, _, _, _, _, marks, left, right, before, after, *_ = use
    is_name, ordinary, follows_number = sense != NOUN, vocabulary.ordinary, left[-2:-1].isdigit()
    words = 1 + (" " in use.printed or not is_name)
    # "Smoke on the Water" has ordinary words on both sides of its link, and "Oslo in Norway" has not.
    continued = is_name and (
        (
            opens_plainly
            and link_between(before, left, use.printed)
            and before.rpartition(" ")[2].lower() in ordinary
        )
        or (ends_plainly and link_between(use.printed, right, after) and _opens_plainly(after, ordinary))
    )
    return [
        (CUT in marks) * (1 if opens_plainly else 0.5) + (OPENING in marks and opens_plainly) / words,
        TITLED in marks,
        bool(continued),
        (follows_number or (right[:1] == " " and right[1:2].isdigit()))
        if is_name
        else follows_number and " " in use.printed,
        left.endswith(_OPENERS) and right.startswith(_CLOSERS),
        MODIFIER in marks or (not is_name and right.startswith(" of ")),
        is_name and modifies(right, vocabulary.verbs),
        DOUBTFUL in marks,
    ]


def modifies(right: str, verbs: Container[str] = ()) -> bool:
    """Whether a noun may follow a name, as in "Viterbi algorithm"."""
    if right[:1] != " " or not right[1:2].islower():
        return False
    word = right[1:].partition(" ")[0].rstrip(".,;:¶")
    return word not in FUNCTION_WORDS and word not in verbs and not word.endswith(("ed", "ly"))


def _signs_of_name(name: str, ordinary: Container[str]) -> list[float]:
    if " " not in name:
        return [0, 0, 0, 0, _is_plain(name, ordinary) or name.lower() in FUNCTION_WORDS or len(name) < 2]
    pieces = _JOINT.split(name)
    joints = [(link_of(pieces[at]), pieces[at - 1], pieces[at + 1]) for at in range(1, len(pieces), 2)]
    joints = [joint for joint in joints if joint[0]]
    links = [link for link, _, _ in joints]
    ends_rare = any(first.rpartition(" ")[2].lower() not in ordinary for _, first, _ in joints)
    opens_rare = any(link != OF and not _opens_plainly(second, ordinary) for link, _, second in joints)
    return [AND in links or IN in links, OF in links, len(links) > 1, ends_rare + opens_rare, 0]


def _is_plain(word: str, ordinary: Container[str]) -> bool:
    return word.lower() in ordinary or word.lower().removesuffix("s") in ordinary


def _opens_plainly(name: str, ordinary: Container[str]) -> bool:
    return name.partition(" ")[0].lower() in ordinary


def _signs_of_noun(words: Sequence[str], uses: Sequence[Use], vocabulary: Vocabulary) -> list[float]:
    plural = sum(use.printed[-1] == "s" != words[-1][-1] for use in uses) / len(uses)
    if len(words) == 1:
        return [1, 0, plainness(words[0]), 0, plural, 0, 0, 0]
    first = words[0]
    return [
        1,
        plainness(first),
        0,
        len(words) - 2,
        plural,
        1,
        first in vocabulary.gradable,
        first in vocabulary.verbs,
    ]


@lru_cache(maxsize=2**16)
def plainness(word: str) -> float:
    return max(0.0, commonness(word) - _COMMON_WORD)


def parts_of(name: str, sense: str) -> list[str]:
    """The shorter terms that it might really be."""
    if " " not in name:
        return []
    if sense == NOUN:
        words = name.split()
        return [" ".join(words[1:]), " ".join(words[:-1]), *words[-1:] * (len(words) > 2)]
    pieces = _JOINT.split(name)
    return ["".join(pieces[2:]), "".join(pieces[:-2])] if len(pieces) > 1 else []


def wholes_of(use: Use) -> Iterator[str]:
    """The longer terms that it might be a part of here."""
    if CUT in use.marks or MODIFIED in use.marks:
        yield f"{use.left.rstrip().rpartition(' ')[2]} {use.printed}"
    if MODIFIER in use.marks or (use.sense != NOUN and modifies(use.right)):
        yield f"{use.printed} {use.right.lstrip().partition(' ')[0].rstrip('.,;')}"
    if use.sense != NOUN and link_between(use.before, use.left, use.printed):
        yield use.before + use.left + use.printed
    if use.sense != NOUN and link_between(use.printed, use.right, use.after):
        yield use.printed + use.right + use.after
