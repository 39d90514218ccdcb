"""What speaks for and against a term's being a whole name, rather than a piece of one or two run together."""

import math
import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache

from transforms.language.words import FUNCTION_WORDS, commonness
from transforms.names.nouns import DOUBTFUL, MODIFIED, MODIFIER
from transforms.names.spans import AND, CUT, IN, OF, OPENING, OTHER, TITLED, link_of
from transforms.names.uses import NOUN, SHORTENED, Use

OF_USES = (
    "cut",
    "titled",
    "continued",
    "numbered",
    "set_off",
    "bracketed",
    "modifier",
    "attribute",
    "doubtful",
    "shortened",
)
OF_NAMES = ("two_names", "joined_by_of", "joined_often", "joins_names", "one_word", "ordinary_word")
OF_NOUNS = ("noun", "first_word", "last_word", "length", "plural")
SIGNS = (*OF_USES, *OF_NAMES, *OF_NOUNS, "wordings")
"""The columns of `signs_of`. Their weights are fitted."""

_ENOUGH_WORDINGS = 6
_COMMON_WORD = 3.0
_JOINT = re.compile(r"((?:['’]s|[:!?])? (?:(?:[a-z]{1,4}|&) )+|(?:['’]s|[:!?]) )(?=[A-Z])")
_OPENERS = (", ", "; ", ": ", " and ", " or ", " as ", "including ", ", the ", '"', "“", "\x02")
_CLOSERS = (",", ".", ";", " (", " and ", " or ", '"', "”", "\x03", "¶")


def signs_of(name: str, uses: Sequence[Use], ordinary: Container[str]) -> list[float]:
    """`uses` are of one sense, each in a wording of its own."""
    words, is_noun = name.split(), uses[0].sense == NOUN
    edges = words[0].lower() in ordinary, words[-1].lower() in ordinary
    rows = [_signs_of_use(use, *edges, ordinary) for use in uses]
    free = sum(map(stands_free, uses))
    return [
        *(sum(column) / len(rows) for column in zip(*rows, strict=True)),
        *([0.0] * len(OF_NAMES) if is_noun else _signs_of_name(name, ordinary)),
        *(_signs_of_noun(words, uses) if is_noun else [0.0] * len(OF_NOUNS)),
        math.log1p(min(free, _ENOUGH_WORDINGS)),
    ]


def stands_free(use: Use) -> bool:
    """Whether nothing around it could be more of the same name."""
    if use.sense == NOUN:
        return MODIFIED not in use.marks and MODIFIER not in use.marks
    links = use.before and link_of(use.left), use.after and link_of(use.right)
    return CUT not in use.marks and OF not in links and OTHER not in links


def _signs_of_use(use: Use, opens_plainly: bool, ends_plainly: bool, ordinary: Container[str]) -> list[float]:
    _, sense, _, _, _, _, marks, left, right, before, after, *_ = use
    is_name = sense != NOUN
    # "Smoke on the Water" has ordinary words on both sides of its link, and "Oslo in Norway" has not.
    continued = is_name and (
        (opens_plainly and before and link_of(left) and before.rpartition(" ")[2].lower() in ordinary)
        or (ends_plainly and after and link_of(right) and after.partition(" ")[0].lower() in ordinary)
    )
    return [
        (CUT in marks) * (1 if opens_plainly else 0.5) + (OPENING in marks and opens_plainly) / 2,
        TITLED in marks,
        bool(continued),
        is_name and (left[-2:-1].isdigit() or (right[:1] == " " and right[1:2].isdigit())),
        left.endswith(_OPENERS) and right.startswith(_CLOSERS),
        right.startswith(" (") or (left[-1:], right[:1]) == ("(", ")"),
        MODIFIER in marks or (not is_name and right.startswith(" of ")),
        is_name and _modifies(right),
        DOUBTFUL in marks,
        SHORTENED in marks,
    ]


def _modifies(right: str) -> bool:
    """Whether a noun may follow a name, as in "Viterbi algorithm"."""
    word = right[1:].partition(" ")[0]
    return right[:1] == " " and word[:1].islower() and word not in FUNCTION_WORDS and not word.endswith("ed")


def _signs_of_name(name: str, ordinary: Container[str]) -> list[float]:
    if " " not in name:
        return [0, 0, 0, 0, 1, name.lower() in ordinary or name.lower() in FUNCTION_WORDS or len(name) < 2]
    pieces = _JOINT.split(name)
    joints = [(link_of(pieces[at]), pieces[at - 1], pieces[at + 1]) for at in range(1, len(pieces), 2)]
    joints = [joint for joint in joints if joint[0]]
    links = [link for link, _, _ in joints]
    ends_rare = any(first.rpartition(" ")[2].lower() not in ordinary for _, first, _ in joints)
    opens_rare = any(link != OF and not _opens_plainly(second, ordinary) for link, _, second in joints)
    return [AND in links or IN in links, OF in links, len(links) > 1, ends_rare + opens_rare, 0, 0]


def _opens_plainly(name: str, ordinary: Container[str]) -> bool:
    return name.partition(" ")[0].lower() in ordinary


def _signs_of_noun(words: Sequence[str], uses: Sequence[Use]) -> list[float]:
    plural = sum(use.printed[-1] == "s" != words[-1][-1] for use in uses) / len(uses)
    return [1, _plainness(words[0]) * (len(words) > 1), _plainness(words[-1]), max(0, len(words) - 2), plural]


@lru_cache(maxsize=2**16)
def _plainness(word: str) -> float:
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
    if MODIFIER in use.marks or (use.sense != NOUN and _modifies(use.right)):
        yield f"{use.printed} {use.right.lstrip().partition(' ')[0].rstrip('.,;')}"
    if use.sense != NOUN and use.before and link_of(use.left):
        yield use.before + use.left + use.printed
    if use.sense != NOUN and use.after and link_of(use.right):
        yield use.printed + use.right + use.after
