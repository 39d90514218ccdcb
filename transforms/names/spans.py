"""Every stretch of a text that may be a name, by regular expression: a tagger takes fifty times as long.

An *atom* is a run of capitalised words, or a title in quotes or italics. A *span* is a reading of one or more
atoms: "Bank", "England" and "Bank of England" are all proposed, and the evidence decides among them.
"""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import NamedTuple

from schemas.corpus import TITLE_CLOSE, TITLE_OPEN
from transforms.chunk.tokens import MAX_TITLE_WORDS, MINOR_WORDS
from transforms.language.sentences import ABBREVIATIONS, OFFICES, boundary_within
from transforms.language.words import FUNCTION_WORDS

QUOTED, OPENING, CUT, TITLED = "q", "o", "c", "t"
"""Marks: in quotes or italics; first in its sentence; without its first words; with a person's title."""
OF, AND, IN, OTHER = "of", "and", "in", "other"
"""The ways in which two atoms may be parts of one name."""

MAX_GAP = 12
"""The most characters between two atoms of one name."""

_MAX_ATOMS = 4
_CAPITAL = "[" + "".join(c for c in map(chr, range(0x1F00)) if c.isupper() and c.isalpha()) + "]"
_REST = r"\w*(?:(?:[-&]|['’](?!s\b)|\.(?=[a-z]{2,3}\b))\w+)*(?:\+\+|#(?!\w))?"
_STOP = r"(?:(?<=\b[A-Z])(?:\.[A-Z]\b)+\.|(?:(?<=\b[A-Z])|(?<=\b[SMF]t))\.(?= [A-Z]))?"
_PARTICLE = r"(?:(?:de|del|della|der|den|di|da|do|dos|du|la|le|van|von|bin|ibn|upon|am|y) |(?:al|el)-|d['’])"
# The capital begins a word, perhaps after a single quote, or is its second letter, as in eBay.
_OPENER = rf"{_CAPITAL}(?:(?<![\w'’-].)|(?<=(?<![\w'’-])[a-z'].))"
_RUN = rf"{_OPENER}{_REST}{_STOP}(?: {_PARTICLE}{{0,2}}{_CAPITAL}{_REST}{_STOP}){{0,9}}"
_TITLE_WORD = rf"(?:{_CAPITAL}|\d)[^\s\"“”{TITLE_OPEN}{TITLE_CLOSE}]{{0,30}}"
_MINOR = "|".join(sorted(MINOR_WORDS | {"de", "la", "le", "du", "is", "-", "–"}))
_ATOM = re.compile(
    rf"[\"“{TITLE_OPEN}](?<!\w.)({_TITLE_WORD}"
    rf"(?: (?:(?:{_MINOR}) ){{0,3}}{_TITLE_WORD}){{0,{MAX_TITLE_WORDS}}})[\"”{TITLE_CLOSE}]|{_RUN}"
)
_SENTENCE_ENDS = (". ", "\n", ": ", "! ", "? ", '." ', '. "', '\n"', ".” ", ". “", ".) ")
_ABBREVIATED = frozenset((*ABBREVIATIONS, *OFFICES, "Hon"))
_OFFICES = frozenset(
    """Ambassador Archbishop CEO CFO COO CTO Chairman Chairwoman Chancellor Commissioner Congressman
    Congresswoman Founder Governor Mayor Minister Officer President Professor Professors Representative
    Secretary Senator Senators""".split()  # noqa: SIM905
)
"""Titles that are never inside a name, as "General" is in "Boston General Hospital"."""
_PERSONAL_TITLES = _OFFICES | frozenset(
    """Admiral Bishop Captain Cardinal Coach Colonel Dame Director Doctor Dr Emperor Executive General Judge
    Justice Lieutenant Miss Mr Mrs Ms Premier Reverend Sergeant Sir Speaker""".split()  # noqa: SIM905
)
_CALENDAR = frozenset(
    """January February March April May June July August September October November December Monday Tuesday
    Wednesday Thursday Friday Saturday Sunday""".split()  # noqa: SIM905
)
_LINK = re.compile(
    r"(?P<and> (?:and|or)(?: the)? |['’]s )|(?P<of> (?:of|for|&)(?: the| an?)? )|(?P<nickname> [\"“]|[\"”] )"
    r"|(?P<in> (?:in|at|by|as|with|from|on)(?: the| an?)? )"
    r"|(?P<other>(?:[:!?']|\.\.\.| \d{1,4}| -)? (?:(?:a|an|in|into|on|over|the|to|up|is|'?n'|vs\.?) ){0,2})"
)
_NUMBER_AFTER = re.compile(r" (?:\d{4}|\d\d?)\b(?![.,]\d)")
_NUMBER_BEFORE = re.compile(r"(?<![\w.,–-])(?:\d{1,4}|\d+(?:st|nd|rd|th)) $")
_ORDINAL_ENDS = ("th ", "st ", "nd ", "rd ")
_PARTICIPLE = re.compile(r"(?<=\w)-(?:[a-z]+ed|born|built|made|run) ")
# An everyday word that has its capital only from opening the sentence: "Born in Oslo, she", "Later he".
_NO_SUBJECT = re.compile(
    r"\w+(?:ed|ly)\b|\w+ (?:in|on|at|to|into|by|as|near|from|with|an?|the|s?he|it|they)\b"
)
_SUFFIX = re.compile(r"(?<=\w)-[a-z]{4,}$")


class Atom(NamedTuple):
    start: int
    end: int
    marks: str


class Span(NamedTuple):
    start: int
    end: int
    first: int
    """The numbers of its first and last atom."""
    last: int
    marks: str


@lru_cache(maxsize=2**16)
def link_of(gap: str) -> str:
    """How the words between two atoms could join them. Empty if they could not."""
    found = _LINK.fullmatch(gap)
    return (found and found.lastgroup) or ""


def is_office(name: str) -> bool:
    last = name.rpartition(" ")[2]
    return last in _OFFICES or last in OFFICES


def link_between(first: str, gap: str, second: str) -> str:
    """As `link_of`, for two names that may be missing. "CEO of Acme" is no longer name."""
    link = link_of(gap) if first and second else ""
    return "" if link and (is_office(first) or is_office(second)) else link


def opens_sentence(text: str, at: int) -> bool:
    return at < 2 or text.endswith(_SENTENCE_ENDS, 0, at)


def name_atoms(text: str) -> list[Atom]:
    atoms, after_title = [], -1
    for found in _ATOM.finditer(text):
        if found.lastindex:
            atoms.append(Atom(found.start(1), found.start(1) + len(found[1].rstrip(",.;:")), QUOTED))
            continue
        start, end = found.span()
        start -= text[start - 1 : start].islower()
        if "-" in found[0] and (participle := _PARTICIPLE.search(text, start, end)):
            atoms += Atom(start, participle.start(), ""), Atom(participle.end(), end, "")
        elif ". " in found[0] and (stop := _sentence_end(text, start, end)):
            is_named = text[stop + 2 : end].lower() not in FUNCTION_WORDS
            atoms += [Atom(start, stop, ""), *[Atom(stop + 2, end, OPENING)] * is_named]
        elif found[0] in _ABBREVIATED and text[end : end + 1] == ".":
            after_title = end + 2
        elif found[0] in _CALENDAR:
            continue
        elif start == after_title or not opens_sentence(text, start):
            atoms.append(Atom(start, end, ""))
        elif (first := found[0].partition(" ")[0]).lower() not in FUNCTION_WORDS or first[1:].isupper():
            atoms.append(Atom(start, end, OPENING))
        elif start + len(first) < end:
            atoms.append(Atom(start + len(first) + 1, end, ""))
    return atoms


def _sentence_end(text: str, start: int, end: int) -> int | None:
    """Inside a run of capitals, as in "vitamin D. Leiden is" and "in the U.S. He was"."""
    last = text.rfind(". ", start, end)
    word = text[last + 2 : end]
    is_opening = len(word) > 1 and word.lower() in FUNCTION_WORDS
    return boundary_within(text, start, end) or (last if is_opening else None)


def name_spans(text: str, atoms: list[Atom], ordinary: Container[str]) -> Iterator[Span]:
    """`ordinary` has the words, in lower case, that are seldom names."""
    for number, (start, end, marks) in enumerate(atoms):
        if marks == QUOTED:
            yield Span(start, end, number, number, marks)
            continue
        words = text[start:end].split(" ")
        if marks == OPENING and text[start:end].lower() in ordinary and _NO_SUBJECT.match(text, start):
            continue
        if len(words) > 1:
            marks += TITLED * (not _PERSONAL_TITLES.isdisjoint(words[:-1]))
            yield from _parts(words, Span(start, end, number, number, marks), ordinary)
            if not _OFFICES.isdisjoint(words[1:-1]):
                continue
        if words[-1] in OFFICES and text[end : end + 1] == ".":  # Ohio Gov. Ida Brandt
            continue
        if words[-1] in _OFFICES:
            yield Span(start, end, number, number, marks + TITLED * (TITLED not in marks))
            continue
        yield Span(start, end, number, number, marks)
        if marks == OPENING and text.startswith(": ", end) and text[start:end].isupper():
            continue  # A heading or a speaker, as in "RESULTS: Aspirin helped".
        if "-" in words[-1] and (suffix := _SUFFIX.search(text, start, end)):
            yield Span(start, suffix.start(), number, number, marks)
        is_numbered = text[start - 2 : start - 1].isdigit() or text.endswith(_ORDINAL_ENDS, 0, start)
        if before := is_numbered and _NUMBER_BEFORE.search(text, max(0, start - 7), start):
            yield Span(before.start(), end, number, number, marks)
        last = number
        while True:
            if text[end + 1 : end + 2].isdigit() and (after := _NUMBER_AFTER.match(text, end)):
                yield Span(start, after.end(), number, last, marks)
            last += 1
            if last == min(len(atoms), number + _MAX_ATOMS):
                break
            following = atoms[last]
            link = following.start - end <= MAX_GAP and link_of(text[end : following.start])
            if (
                not link
                or is_office(text[following.start : following.end])
                or (
                    link in (AND, IN)
                    and not _may_join(text, end, following, ordinary)
                    and (link == IN or last > number + 1)
                )
            ):
                break
            end = following.end
            if following.marks != QUOTED:  # Only a nickname has the rest of a name on both sides.
                yield Span(start, end, number, last, marks)
                yield from [Span(before.start(), end, number, last, marks)] if before else ()


def _may_join(text: str, end: int, following: Atom, ordinary: Container[str]) -> bool:
    """ "Oslo in Norway" is no name, but "Night in Bangkok" may be."""
    words = text[text.rfind(" ", 0, end) + 1 : end], text[following.start : following.end].partition(" ")[0]
    return any(word.lower() in ordinary for word in words)


def _parts(words: list[str], whole: Span, ordinary: Container[str]) -> Iterator[Span]:
    """The names inside "Corvane CEO Anna Belk", "Yesterday Anna Belk" and "American Idol Anna Belk"."""

    def rest(skipped: int, marks: str) -> Span:
        return whole._replace(start=whole.start + sum(map(len, words[:skipped])) + skipped, marks=marks)

    if TITLED in whole.marks:
        titles = [number for number, word in enumerate(words[:-1]) if word in _PERSONAL_TITLES]
        yield rest(titles[-1] + 1, "")
        owner = words[: titles[0] - (words[titles[0] - 1] in ("Chief", "Vice", "Prime"))]
        if titles[0] and owner:
            yield whole._replace(
                end=whole.start + len(" ".join(owner)), marks=whole.marks.replace(TITLED, "")
            )
        return
    if words[-1] in _ABBREVIATED:
        yield whole._replace(end=whole.end - len(words[-1]) - 1)
    elif words[0] != "The" and words[1][0].isupper():
        if words[0].lower() in ordinary or words[0][-1] == "." or (whole.marks and len(words) > 2):
            yield rest(1, CUT)
        if len(words) > 3:
            yield rest(len(words) - 2, CUT)
