"""The names and values that a document has, each under its full name."""

import math
import re
from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from schemas.corpus import Document
from schemas.focus import Focus
from schemas.identity import fact_id, name_key
from schemas.mentions import Mention
from transforms.chunk.subjects import title_of
from transforms.language.sentences import sentence_around
from transforms.models.filler import load_vocabulary
from transforms.names.boundaries import modifies, seems_piece
from transforms.names.members import Members
from transforms.names.profiles import key_hash
from transforms.names.spans import QUOTED, Span, is_office
from transforms.names.uses import NAME, NOUN, TITLE, Scanner, noun_name, subject_forms
from transforms.values.prose import find_values

Chances = Mapping[str, float]

_LEAST_CHANCE = 0.03
_LIKELY = 0.3
_ITS_OWN_THING = 0.5
_LEAST_SENSE_SHARE = 0.05
_PER_FURTHER_WORD = 0.5
_NAME_AND_OF = re.compile(r"(?<=\w )([A-Z][a-z]+) of (?:the )?$")
_OF_A_NAME = re.compile(r" of (?:the )?[A-Z]")
_DATELINE = re.compile(
    r"^[A-Z]{3}[A-Z ./]{0,30}(?:, [\w., ]{3,20})? \([\w ]{2,30}\)(?= ?[-–—])", re.MULTILINE
)
_DATELINE_REACH = 600


@dataclass(frozen=True)
class Referent:
    start: int
    end: int
    name: str
    chances: Chances
    """By class."""
    named_at: tuple[int, int] | None = None
    """For a pronoun or a description, where its name stands."""
    value: str | None = None
    unit: str | None = None
    term: tuple[str, str] | None = None
    """A name's key and sense. `chances` are the best of any sense."""
    is_known: bool = False
    """Whether several documents have this name."""
    is_piece: bool = False
    """Whether the words beside it may be more of its name."""

    @property
    def best(self) -> tuple[float, str]:
        """Its likeliest class, after the chance of that."""
        return max(((chance, kind) for kind, chance in self.chances.items()), default=(0, ""))


def named_in(
    document: Document, focus: Focus, scanner: Scanner, members: Members, people: Container[str]
) -> list[Referent]:
    """Names and values, in order. Of overlapping readings, the likeliest is kept."""
    text, classes, found = document.text, list(focus.name_classes), []
    vocabulary = load_vocabulary(scanner.filler)
    for sense, atoms, each in scanner.spans(document):
        spans = list(each)
        subject, printed = subject_forms(document, sense), [text[span.start : span.end] for span in spans]
        names = [
            noun_name(p, s.marks) if sense == NOUN else subject.get(p, p)
            for p, s in zip(printed, spans, strict=True)
        ]
        keys = list(map(name_key, names))
        rows = members.find(np.array(list(map(key_hash, keys)), np.int64))
        for span, name, key, row in zip(spans, names, keys, rows.tolist(), strict=True):
            is_known = row >= 0 and bool(members.whole[row])
            # A title that no sentence prints gives way to the name that one does. In a large corpus it
            # stays, since other documents are likelier to use it than the full name.
            is_lone = scanner.is_small and sense != NOUN and row >= 0 and not is_known
            if is_lone and name in subject and name not in text:
                name = max(subject, key=lambda form: len(form) * (form != name))
            pairs = zip(classes, members.chances[row].tolist(), strict=True) if row >= 0 else ()
            chances = {
                c: p
                for c, p in pairs
                if p >= _LEAST_CHANCE and (sense != NOUN or not focus.classes[c].proper)
            }
            if " " not in name and sense != NOUN and QUOTED not in span.marks:
                if name.lower() in vocabulary.ordinary and _is_in_longer_name(text, span):
                    continue
                is_adjective = text.endswith((" a ", " an "), 0, span.start)  # a Brazilian singer
                if is_adjective or modifies(text[span.end : span.end + 30], vocabulary.verbs):
                    chances = {c: p for c, p in chances.items() if c not in people}
            term = key, TITLE if QUOTED in span.marks else sense
            is_piece = bool(chances) and sense != NOUN and seems_piece(text, atoms, span, vocabulary.ordinary)
            found.append(
                Referent(span.start, span.end, name, chances, term=term, is_known=is_known, is_piece=is_piece)
            )
    # "OSLO (Newswire) - " says where a report was written, and takes no part in it.
    if dateline := _DATELINE.search(text, 0, _DATELINE_REACH):
        found = [referent for referent in found if not dateline.start() <= referent.start < dateline.end()]
    for name, section in focus.classes.items():
        for v in find_values(text, section.type) if section.type else ():
            found.append(Referent(v.start, v.end, text[v.start : v.end], {name: 1.0}, None, v.normal, v.unit))
    found.sort(key=lambda referent: referent.start)
    return _without_overlaps(_with_full_names(found, document, people, vocabulary.ordinary), len(text))


def _is_in_longer_name(text: str, span: Span) -> bool:
    """As "University" is in "University of Oslo", and "Fame" in "Walk of Fame"."""
    before = _NAME_AND_OF.search(text, max(0, span.start - 30), span.start)
    return bool(_OF_A_NAME.match(text, span.end) or (before and not is_office(before[1])))


def other_sense(referent: Referent, kind: str, focus: Focus, members: Members) -> float:
    """From 0 up: how much less likely it is of the class as printed here. Hook is no film, but "Hook" is."""
    if referent.term is None:
        return 0
    (row,) = members.find(np.array([key_hash(*referent.term)]))
    own = members.chances[row, list(focus.name_classes).index(kind)] if row >= 0 else 0
    return -math.log(min(max(own / referent.chances[kind], _LEAST_SENSE_SHARE), 1))


def _with_full_names(
    referents: Sequence[Referent], document: Document, people: Container[str], ordinary: Container[str]
) -> Iterator[Referent]:
    """ "Belk" is the Anna Belk who was named before, and "Jorvik" is Jorvik Systems."""
    longer: dict[str, Referent] = {}
    opening = len(title_of(document)) + 20
    for referent in referents:
        full = longer.get(referent.name)
        if full and full.end <= referent.start and _shortens(referent, full, document.text, people, opening):
            yield replace(referent, name=full.name, chances=full.chances, term=full.term)
            continue
        words, is_likely = referent.name.split(), referent.best[0] > _LIKELY and not referent.value
        if len(words) > 1 and is_likely and all(word[0].isupper() for word in words):
            longer.setdefault(words[-1], referent)
            longer.setdefault(f"{words[0]} {words[-1]}", referent)
            if referent.start < opening or words[0].lower() not in ordinary:
                longer.setdefault(words[0], referent)
        if referent.chances:
            yield referent


def _shortens(short: Referent, full: Referent, text: str, people: Container[str], opening: int) -> bool:
    """Sudan is not South Sudan, Mexico is not Mexico City, and "Ida" in quotes is not Ida Brandt."""
    (chance, kind), is_first = short.best, full.name.startswith(f"{short.name} ")
    is_person, is_alike = full.best[1] in people, short.chances.get(full.best[1], 0) > _LIKELY
    if is_first and full.start >= opening:
        return is_alike and not is_person and not short.is_known
    if is_person:
        return not (short.term and short.term[1] == TITLE)
    own = (c for c, p in short.chances.items() if p >= _ITS_OWN_THING and c not in people)
    if any(full.chances.get(c, 0) < _LIKELY for c in own):
        return False
    is_plainly_short = is_first or " " in short.name or text.endswith("he ", 0, short.start)
    return is_plainly_short or chance < _ITS_OWN_THING or kind in people


def as_named(
    mentions: Iterable[Mention], named: Sequence[Referent], document: Document, focus: Focus
) -> Iterator[Mention]:
    """Rules' mentions under the names in `named`, or one sentence would give a fact for each spelling."""
    subject, names, taken = subject_forms(document, NAME), dict[tuple[str, str], str](), 0
    for mention in sorted(mentions, key=_end_of):
        first, taken = taken, bisect_left(named, _end_of(mention), key=lambda referent: referent.start)
        for referent in named[first:taken]:
            if (printed := document.text[referent.start : referent.end])[0].isupper() and not referent.value:
                forms = printed, subject.get(printed, printed)
                names |= dict.fromkeys(product(referent.chances, forms), referent.name)
        classes = focus.relations[mention.predicate].arguments
        arguments = tuple(names.get(pair, pair[1]) for pair in zip(classes, mention.arguments, strict=True))
        if _passes_over_its_subject(mention, classes, arguments, named, document.text):
            continue
        if arguments == mention.arguments or len(set(arguments)) < len(arguments):
            yield mention
        else:
            yield replace(mention, arguments=arguments, fact_id=fact_id(mention.predicate, arguments))


def _passes_over_its_subject(
    mention: Mention, classes: Sequence[str], arguments: Sequence[str], named: Sequence[Referent], text: str
) -> bool:
    """In "Wales lies west, and its capital is Cardiff", a rule takes "its" for the document's subject."""
    if not mention.introduction:
        return False
    start = sentence_around(text, mention.offset)[0]
    at = bisect_left(named, start, key=lambda referent: referent.start)
    if at == len(named) or text[start : named[at].start] not in ("", "The ") or named[at].name in arguments:
        return False
    unprinted = (
        c for c, name in zip(classes, mention.arguments, strict=True) if name not in mention.sentence
    )
    return any(named[at].chances.get(kind, 0) >= _ITS_OWN_THING for kind in unprinted)


def _end_of(mention: Mention) -> int:
    return mention.offset + mention.end - mention.start


def _without_overlaps(referents: Iterator[Referent], length: int) -> list[Referent]:
    def merit(referent: Referent) -> float:
        return referent.best[0] * (1 + _PER_FURTHER_WORD * min(2, referent.name.count(" ")))

    taken, kept = bytearray(length), dict[tuple[int, int], Referent]()
    for referent in sorted(referents, key=lambda r: (-merit(r), r.start - r.end)):
        start, end = referent.start, referent.end
        if same := kept.get((start, end)):
            if same.value == referent.value:
                kept[start, end] = replace(same, chances={**referent.chances, **same.chances})
        elif not any(taken[start:end]):
            taken[start:end], kept[start, end] = b"\1" * (end - start), referent
    return [kept[span] for span in sorted(kept)]
