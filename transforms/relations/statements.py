"""Statements: a sentence, and one choice of things in it that a relation might hold between."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise, product

from schemas.corpus import TITLE_CLOSE, TITLE_OPEN, Document
from schemas.focus import Focus
from schemas.identity import fact_id, name_key
from schemas.mentions import BY_READER, Mention
from transforms.language.sentences import sentence_around, unmarked_offset, without_marks
from transforms.names.members import Members
from transforms.names.uses import Scanner
from transforms.relations.claims import Claim, best_claim
from transforms.relations.references import Descriptions, Discourse
from transforms.relations.referents import Referent, as_named, named_in, other_sense

MAX_STATEMENTS = 40
"""Of one relation in one sentence."""

UNDERSTOOD = "…"
"""In a skeleton, it follows an argument that an earlier sentence named."""

_MAX_TRIED = 2_000
_LEAST_CHANCE = 0.01
_LEAST_CHANCE_WITHOUT_A_CUE = 0.08
_PRESENT = 0.3
_MARGIN = 90
_MAX_APART = 350
_TOKEN = re.compile(r"['’]s\b|\w+|[^\s\"“”\x02\x03]")
_QUOTES = str.maketrans(TITLE_OPEN + TITLE_CLOSE, '""')


@dataclass(frozen=True, slots=True)
class Statement:
    mention: Mention
    premise: str
    """The sentence as the reader sees it: with names in place of pronouns, and without its far ends."""
    spans: tuple[int, ...]
    """The start and end of each argument in `premise`."""
    skeleton: str
    """`premise` as tokens, with <0>, <1> and so on for the arguments and <City> for another name."""
    claim: int
    cue: float
    chance: float
    """That all arguments are of their classes."""
    is_referred: bool = False
    other_sense: float = 0
    pieces: int = 0
    """How many arguments may be pieces of longer names."""


@dataclass(frozen=True)
class StatementFinder:
    focus: Focus
    scanner: Scanner
    claims: Mapping[str, Sequence[Claim]]
    descriptions: Descriptions
    cycle: int

    def statements(
        self, document: Document, members: Members, ruled: Sequence[Mention] = ()
    ) -> Iterator[Statement]:
        """`ruled` is what the relations' rules found in it."""
        named = named_in(document, self.focus, self.scanner, members, self.descriptions.people)
        for mention in as_named(ruled, named, document, self.focus) if ruled else ():
            yield _from_rule(replace(mention, cycle=self.cycle), self.claims[mention.predicate])
        discourse, start, taken = Discourse(document, self.descriptions), 0, 0
        while named and start < len(document.text):
            end = max(sentence_around(document.text, start)[1], start + 1)
            first, taken = taken, bisect_right(named, end - 1, taken, key=lambda referent: referent.start)
            # A name may reach over either end of what was taken for a sentence.
            start = min([start, *(referent.start for referent in named[first:taken])])
            end = max([end, *(referent.end for referent in named[first:taken])])
            referents = discourse.with_references(start, end, named[first:taken])
            for name in (name for name, claims in self.claims.items() if claims and referents):
                present = [*self._understood(name, referents, discourse, start), *referents]
                for chance, chosen in self._choices(name, present, document.text[start:end]):
                    yield self._statement(name, document, (start, end), present, chosen, chance, members)
            start = end + 1

    def _understood(
        self, name: str, referents: Sequence[Referent], discourse: Discourse, start: int
    ) -> list[Referent]:
        """What the document is about may be an argument of a sentence that has only the other."""
        classes = self.focus.relations[name].arguments
        lacking = [kind for kind in classes if all(r.chances.get(kind, 0) < _PRESENT for r in referents)]
        # A document is not about a date, though its opening may date all the events that it tells of.
        may_lack = len(lacking) == 1 and (len(classes) > 2 or not self.focus.classes[lacking[0]].type)
        understood = discourse.understood(lacking[0], start) if may_lack else None
        return [understood] if understood and all(r.name != understood.name for r in referents) else []

    def _choices(
        self, name: str, referents: Sequence[Referent], sentence: str
    ) -> list[tuple[float, tuple[Referent, ...]]]:
        """The likeliest. A thing that is named twice is taken where it is nearest to the others."""
        classes = self.focus.relations[name].arguments
        options = [[referent for referent in referents if kind in referent.chances] for kind in classes]
        if not all(options):
            return []
        least = (
            _LEAST_CHANCE if best_claim(self.claims[name], sentence)[1] > 0.5 else _LEAST_CHANCE_WITHOUT_A_CUE
        )
        choices: dict[tuple[str, ...], tuple[float, tuple[Referent, ...]]] = {}
        for chosen in sorted(islice(product(*options), _MAX_TRIED), key=_width):
            keys = tuple(name_key(referent.name) for referent in chosen)
            chance = math.prod(referent.chances[kind] for referent, kind in zip(chosen, classes, strict=True))
            if len(set(keys)) == len(keys) and chance >= least and _width(chosen) <= _MAX_APART:
                choices.setdefault(keys, (round(chance, 4), chosen))
        return sorted(choices.values(), key=lambda choice: -choice[0])[:MAX_STATEMENTS]

    def _statement(
        self,
        name: str,
        document: Document,
        sentence: tuple[int, int],
        referents: Sequence[Referent],
        chosen: Sequence[Referent],
        chance: float,
        members: Members,
    ) -> Statement:
        text, first, last = document.text, min(r.start for r in chosen), max(r.end for r in chosen)
        start = (
            sentence[0]
            if first - sentence[0] < _MARGIN
            else text.find(" ", first - _MARGIN, first) + 1 or first
        )
        end = (
            sentence[1]
            if sentence[1] - last < _MARGIN / 2
            else max(last, text.rfind(" ", last, last + _MARGIN // 2))
        )
        premise, skeleton, spans = "", [], {}
        for referent in (r for r in referents if start <= r.start and r.end <= end):
            if referent.named_at and referent.start == referent.end:
                if referent in chosen:
                    before, after = _around(text, *referent.named_at)
                    spans[referent.start, referent.end] = len(before), len(before + referent.name)
                    premise, skeleton = (
                        f"{before}{referent.name}{after}. ",
                        [f"<{chosen.index(referent)}>", UNDERSTOOD],
                    )
                continue
            gap, printed = text[start : referent.start], text[referent.start : referent.end]
            owns = printed.lower() in ("his", "its") or (
                printed.lower() == "her" and text[referent.end + 1 :][:1].isalpha()
            )
            shown = (
                referent.name
                if referent in chosen and (referent.named_at or not referent.name.islower())
                else printed
            )
            premise += gap
            spans[referent.start, referent.end] = len(premise), len(premise) + len(shown)
            premise += shown + "'s" * (owns and shown != printed)
            kind = (
                chosen.index(referent)
                if referent in chosen
                else max(referent.chances, key=referent.chances.__getitem__)
            )
            skeleton += [*_TOKEN.findall(gap.lower()), f"<{kind}>", *["'s"] * owns]
            start = referent.end
        premise += text[start:end]
        classes = self.focus.relations[name].arguments
        words = " ".join([*skeleton, *_TOKEN.findall(text[start:end].lower())])
        return Statement(
            _mention(name, document, sentence, chosen, self.cycle),
            premise.translate(_QUOTES),
            tuple(edge for referent in chosen for edge in spans[referent.start, referent.end]),
            words,
            *best_claim(self.claims[name], near_arguments(words)),
            chance,
            any(referent.named_at for referent in chosen),
            round(
                sum(
                    other_sense(r, kind, self.focus, members) for r, kind in zip(chosen, classes, strict=True)
                ),
                2,
            ),
            sum(referent.is_piece for referent in chosen),
        )


def _around(text: str, start: int, end: int) -> tuple[str, str]:
    """A few words of its sentence on each side of a name."""
    first, last = sentence_around(text, start)
    before, after = text[max(first, start - _MARGIN) : start], text[end : min(last, end + _MARGIN // 2)]
    before = before.partition(" ")[2] if start - first > _MARGIN else before
    return before, after.rpartition(" ")[0] if last - end > _MARGIN // 2 else after.rstrip(".")


def _width(chosen: Sequence[Referent]) -> int:
    return max(referent.start for referent in chosen) - min(referent.end for referent in chosen)


def near_arguments(skeleton: str) -> str:
    """The words from a few before the first argument to a few after the last."""
    tokens = skeleton.split()
    places = [number for number, token in enumerate(tokens) if token[1:-1].isdigit() and token[0] == "<"]
    return (
        " ".join(t for t in tokens[max(0, places[0] - 5) : places[-1] + 4] if t[0] != "<")
        if places
        else skeleton
    )


def _mention(
    name: str, document: Document, sentence: tuple[int, int], chosen: Sequence[Referent], cycle: int
) -> Mention:
    """Its sentence begins with those that name what a pronoun stands for."""
    text, places = document.text, [referent.named_at or (referent.start, referent.end) for referent in chosen]
    first, last = min(start for start, _ in places), max(referent.end for referent in chosen)
    shown = sorted({sentence, *(sentence_around(text, start) for start, _ in places if start < sentence[0])})
    quoted = text[slice(*shown[0])]
    for (_, reached), (start, end) in pairwise(shown):
        quoted += (" " if start - reached < 2 else " … ") + text[start:end]
    names, has_values = (
        tuple(referent.name for referent in chosen),
        any(referent.value for referent in chosen),
    )
    return Mention(
        fact_id(name, names),
        name,
        names,
        tuple(r.name if r.named_at else text[r.start : r.end] for r in chosen),
        BY_READER,
        document.id,
        document.url,
        document.site,
        without_marks(quoted),
        unmarked_offset(quoted, max(0, first - shown[0][0])),
        unmarked_offset(quoted, len(quoted) - (sentence[1] - last)),
        page=bisect_right(document.page_starts, last - 1) or None,
        cycle=cycle,
        offset=first,
        values=tuple(referent.value for referent in chosen) * has_values,
        units=tuple(referent.unit for referent in chosen) * has_values,
        row_id=document.row_id,
    )


def _from_rule(mention: Mention, claims: Sequence[Claim]) -> Statement:
    """What a rule found is read too, since a rule cannot tell a fact from a rumour."""
    start = max(0, mention.start - _MARGIN)
    premise, skeleton = (
        mention.sentence[start : mention.end + _MARGIN],
        mention.sentence[start : mention.end + _MARGIN],
    )
    spans: list[int] = []
    for number, (name, printed) in enumerate(zip(mention.arguments, mention.printed, strict=True)):
        at = premise.lower().find(printed.lower(), mention.start - start)
        spans += (at, at + len(printed)) if at >= 0 else (mention.start - start, mention.start - start + 1)
        skeleton = re.sub(re.escape(printed), f" argument{number} ", skeleton, count=1, flags=re.IGNORECASE)
        if at < 0 or (name_key(name) != name_key(printed) and not name.islower()):
            premise += f" This is about {name}."
    words = re.sub(r"\bargument(\d+)\b", r"<\1>", " ".join(_TOKEN.findall(skeleton.lower())))
    return Statement(mention, premise, tuple(spans), words, *best_claim(claims, near_arguments(words)), 1.0)
