"""Each place where a term stands. A gigabyte has twenty million, so they travel as lines of text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from schemas.corpus import Document
from schemas.identity import hash64, name_key
from schemas.mentions import Mention
from transforms.chunk.subjects import title_of
from transforms.language.words import FUNCTION_WORDS, normal_name
from transforms.models.filler import load_vocabulary
from transforms.names.aliases import alias_votes
from transforms.names.nouns import noun_spans
from transforms.names.spans import OPENING, QUOTED, Atom, Span, name_atoms, name_spans

NAME, TITLE, NOUN = "name", "title", "noun"
"""A term's senses. Chicago and "Chicago" in quotes are seldom the same thing."""
RULE, ALIAS = "rule", "alias"
"""No senses. A rule's line has the class as `kind`; a vote has the main `name`, and a weight as `offset`."""
SUBJECT, LISTED = "s", "l"
"""Marks: the document is about it; it stands in a list."""
VOUCHED = "v"
"""Marks the line of a rule that is about the class itself. "Capital of X" finds provinces too."""
REACH = 60

_NEAR = 24
_USES_A_DOCUMENT = 2
_USES_OF_A_SUBJECT = 6
_FLAT = str.maketrans("\n\t\r", "¶  ")
_LEAD = 400
_LIFE = re.compile(r"\([^)]*(?:\bborn\b|\d{4}\s*[–—-]\s*\w)")
_OPENING_NAME = re.compile(r"^(?:Sir |Dame )?([^(,\n]{3,80}?)(?:,| \()")
_KIND = re.compile(
    r" (?:is|was|are|were) (?:an?|the) (?:[a-z]+, )?+(?:[^\s(]+ ){0,7}?([a-z]{3,})"
    r"(?=[,.;]| (?:and|in|of|on|by|from|for|who|that|which|with|best|known|[a-z]+ed|[a-z]+ing)\b)"
)
_SEPARATOR = re.compile(r"[,;]?[\"”\x03]?(?: \([^()]{0,16}\))?(?:[,;]? (and |or )?(?:the )?|¶|/)[\"“\x02]?")
_LOWER_WORD = re.compile(r"\b[a-z]{2,}")
_ASIDE = re.compile(r"\([^)]*\)?|^[^(]*\)")
_JOINING = FUNCTION_WORDS - {"is", "was", "are", "were", "has", "had", "including", "such", "like"}
_GOES_ON = (" and other", ", and ", " or other", ", etc", " etc")


class Use(NamedTuple):
    key: str
    sense: str
    document: str
    offset: str
    printed: str
    name: str
    """Empty, unless `printed` is a surname or a plural."""
    marks: str
    left: str
    """The text before it, back to the previous term."""
    right: str
    before: str
    """The previous term, if it is near."""
    after: str
    lead: str
    """The text before the series of terms that it goes on, if it does."""
    beside: str
    """Its neighbours in a list, with | between."""
    kind: str
    """What the document says that its subject is."""
    site: str


@dataclass(frozen=True)
class Scanner:
    filler: str
    tagger: str = ""
    """Empty if no class has common nouns."""
    tagged_share: float = 1.0
    """Of the documents. In the others, noun phrases are found by spelling."""

    @property
    def is_small(self) -> bool:
        """Whether the corpus is small enough to be tagged whole."""
        return self.tagged_share >= 1

    def spans(self, document: Document) -> Iterator[tuple[str, list[Atom], Iterable[Span]]]:
        """Those of names, and then those of nouns."""
        text, atoms = document.text, name_atoms(document.text)
        names: Iterable[Span] = name_spans(text, atoms, load_vocabulary(self.filler).ordinary)
        if not self.tagger:
            yield NAME, atoms, names
            return
        is_tagged = hash64(document.id) < self.tagged_share * 2**64
        phrases, nouns = noun_spans(text, self.tagger if is_tagged else "")
        inside = {span[:2] for span in names if OPENING not in span.marks}
        nouns = [span for span in nouns if span[:2] not in inside]
        known = {text[span.start : span.end] for span in nouns}
        names = name_spans(text, atoms, load_vocabulary(self.filler).ordinary)
        yield NAME, atoms, [s for s in names if s[:2] in inside or text[s.start : s.end].lower() not in known]
        yield NOUN, phrases, nouns

    def lines(self, document: Document, wanted: Callable[[str, str], bool]) -> Iterator[str]:
        """`wanted` is asked of a line's key and sense, and its document, before the line is made."""
        for sense, atoms, spans in self.spans(document):
            yield from _lines(document, sense, atoms, spans, wanted)
            for alias, name, weight in set(alias_votes(document, atoms)) if sense == NAME else ():
                if key := name_key(alias):
                    yield _line(key, ALIAS, document.id, str(weight), alias, normal_name(uncapitalised(name)))


def uncapitalised(noun: str) -> str:
    """A common noun as it stands inside a sentence."""
    is_sentence_case = noun[1:].islower() and "'" not in noun and (" " in noun or noun[1:].isalpha())
    return noun.lower() if is_sentence_case else noun


def noun_name(printed: str, marks: str) -> str:
    return normal_name(uncapitalised(printed) if OPENING in marks else printed)


def rule_line(mention: Mention, vouches: bool) -> str:
    """A rule can find what the scanner cannot, such as a title without quotes."""
    m, (name,) = mention, mention.arguments
    left, right = m.sentence[: m.start][-REACH:], m.sentence[m.end :][:REACH]
    fields = (
        str(m.offset),
        m.printed[0],
        name,
        VOUCHED * vouches,
        left,
        right,
        "",
        "",
        "",
        "",
        m.predicate,
        m.site,
    )
    # Each class has a sample of its own, or "countries such as X" would crowd out one "cities such as X".
    return _line(name_key(normal_name(name)), f"{RULE} {m.predicate}", m.document, *fields)


def _line(*fields: str) -> str:
    return "\t".join(field.translate(_FLAT) for field in fields) + "\t" * (len(Use._fields) - len(fields))


def _lines(
    document: Document,
    sense: str,
    atoms: Sequence[Atom],
    spans: Iterable[Span],
    wanted: Callable[[str, str], bool],
) -> Iterator[str]:
    text = document.text.replace("\n", "¶").replace("\t", " ")
    described = _KIND.search(text, 0, _LEAD)
    ending = f"{described[1] if described else ''}\t{document.site.translate(_FLAT)}"
    names = [text[start:end] for start, end, _ in atoms]
    subject, lists = subject_forms(document, sense), _lists(text, atoms)
    series = _series(text, atoms) if sense == NAME else range(len(atoms))
    columns = {
        item: "|".join(items[max(0, i - 1) : i] + items[i + 1 : i + 2]).translate(_FLAT)
        for items in document.lists
        for i, item in enumerate(items)
    }
    seen: dict[str, int] = {}
    for start, end, first, last, marks in spans:
        printed = text[start:end]
        count = seen[printed] = seen.get(printed, 0) + 1
        name = noun_name(printed, marks) if sense == NOUN else subject.get(printed, printed)
        is_subject = name in subject
        if count > (_USES_OF_A_SUBJECT if is_subject else _USES_A_DOCUMENT) or not (key := name_key(name)):
            continue
        marks += SUBJECT * is_subject
        if not wanted(term := f"{key}\t{TITLE if QUOTED in marks else sense}", document.id):
            continue
        previous = atoms[first - 1].end if first else 0
        following = atoms[last + 1].start if last + 1 < len(atoms) else len(text)
        before = names[first - 1] if first and start - previous <= _NEAR else ""
        after = names[last + 1] if following - end <= _NEAR and last + 1 < len(atoms) else ""
        head, tail = lists.get(first, (first, first))
        beside = columns.get(printed, "")
        if tail > head and not beside:
            beside = "|".join(names[max(head, first - 2) : first] + names[last + 1 : min(tail, last + 2) + 1])
        opening = atoms[min(head, series[first], first - 1)].start if before else 0
        yield (
            f"{term}\t{document.id}\t{start}\t{printed}\t"
            f"{name * (name != printed)}\t{marks}{LISTED * bool(beside)}\t"
            f"{text[max(previous, start - REACH) : start]}\t{text[end : min(following, end + REACH)]}\t"
            f"{before}\t{after}\t{text[max(0, opening - REACH) : opening]}\t{beside}\t{ending}"
        )


def subject_forms(document: Document, sense: str) -> dict[str, str]:
    """The title; and in a biography, the surname and the long form that it opens with."""
    title = title_of(document).translate(_FLAT)
    if sense == NOUN:
        return {title.lower(): title.lower()}
    forms, surname = {title: title}, title.rpartition(" ")[2]
    if " " in title and "," not in title and _LIFE.search(document.text, 0, _LEAD // 2):
        opening = [name for name in _OPENING_NAME.findall(document.text[:_LEAD]) if surname in name.split()]
        forms |= dict.fromkeys([surname, *opening], title)
    return forms


@lru_cache(maxsize=2**14)
def _separator(gap: str) -> tuple[bool, bool]:
    """Whether it can stand between a list's items, and whether it has a conjunction."""
    found = _SEPARATOR.fullmatch(gap)
    return bool(found), bool(found and found[1])


@lru_cache(maxsize=2**16)
def _says_nothing(gap: str) -> bool:
    words = _LOWER_WORD.findall(_ASIDE.sub("", gap))
    return not gap.endswith((". ", ": ", "¶")) and _JOINING.issuperset(words)


def _series(text: str, atoms: Sequence[Atom]) -> list[int]:
    """For each atom, the first of those before it with no telling word between: "A by B (1990), C's D"."""
    firsts = [0] * len(atoms)
    for number in range(1, len(atoms)):
        end, start = atoms[number - 1].end, atoms[number].start
        firsts[number] = (
            firsts[number - 1] if start - end <= _NEAR and _says_nothing(text[end:start]) else number
        )
    return firsts


def _lists(text: str, atoms: Sequence[Atom]) -> dict[int, tuple[int, int]]:
    """For each atom in a list, the list's first and last."""
    lists: dict[int, tuple[int, int]] = {}
    first, is_closed = 0, False
    for last, (_, end, _) in enumerate(atoms):
        if last + 1 < len(atoms) and atoms[last + 1].start - end < 30:
            separates, conjoins = _separator(text[end : atoms[last + 1].start])
            if separates:
                is_closed |= conjoins
                continue
        # "Austin, Texas, USA" is no list.
        if last > first and (is_closed or last - first >= 3 or text.startswith(_GOES_ON, end)):
            lists |= dict.fromkeys(range(first, last + 1), (first, last))
        first, is_closed = last + 1, False
    return lists
