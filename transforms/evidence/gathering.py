"""The full method's candidate: one fact's mentions and appraisals, with repetition counted once."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from schemas.facts import Clue
from schemas.identity import fact_id, name_key
from schemas.mentions import BY_CONTEXT, NO_RULE, Appraisal, Candidate, Mention
from transforms.assess.candidates import MAX_ALIASES, commonest, to_candidate
from transforms.evidence.statements import belief, summed_up
from transforms.language.words import normal_name

MAX_SITES = 16
"""In a corpus of this many sites or more, one site is at most two witnesses."""

_WORD = re.compile(r"[^\W\d]+|\S")
_MEMBER = 0.2


class Alias(NamedTuple):
    short: str
    main: str
    votes: int


def witnesses_a_site(sites: int) -> int:
    """Where there is one site it must be believed. Where there are many, it is one voice."""
    return 10**6 if sites < 2 else max(2, MAX_SITES // sites)


def independent(mentions: Iterable[Mention], per_site: int) -> list[Mention]:
    """One for each wording of the words in and around the fact, one a document, and a few a site."""
    wordings: dict[tuple[str, ...], Mention] = {}
    sources: Counter[str] = Counter()
    for m in mentions:
        before, inside, after = m.sentence[: m.start], m.sentence[m.start : m.end], m.sentence[m.end :]
        words = *_WORD.findall(before)[-4:], *_WORD.findall(inside), *_WORD.findall(after)[:2]
        wording = tuple("X" if word[0].isupper() else "0" if word.isdigit() else word for word in words)
        if wording not in wordings and not sources[m.document] and sources[m.site] < per_site:
            wordings[wording] = m
            sources.update(filter(None, (m.document, m.site)))
    return list(wordings.values())


def gather(mentions: Sequence[Mention], appraisals: Iterable[Appraisal], per_site: int) -> Candidate:
    ranked = sorted(mentions, key=lambda mention: -belief(mention) if mention.clues else 0)
    appraisal = max(appraisals, key=lambda a: (a.chance, a.places), default=None)
    own = [Clue(*entry) for entry in appraisal.clues.items()] if appraisal else []
    witnesses = independent((m for m in ranked if m.rule != BY_CONTEXT), per_site)
    candidate = to_candidate(mentions)
    # "Seizures" is shown as "seizure" only if the text has that: "blues" is not "blue".
    printed = commonest(m.printed for m in mentions if _keys(m.printed) == _keys(m.arguments))
    spellings = {tuple(map(name_key, each)) for each in printed}
    is_printed = not printed or tuple(map(name_key, candidate.arguments)) in spellings
    shown = candidate.arguments if is_printed else tuple(map(_in_case_of, printed[0], candidate.arguments))
    return replace(
        candidate,
        arguments=shown,
        aliases=tuple(alias for alias in candidate.aliases if alias != " | ".join(shown)),
        support=len(independent((m for m in ranked if m.rule not in NO_RULE), per_site)),
        wordings=appraisal.wordings if appraisal else len(witnesses),
        clues=(*own, *summed_up(witnesses)),
    )


def _keys(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name_key(normal_name(name.lower())) for name in names)


def _in_case_of(printed: str, name: str) -> str:
    return printed.lower() if name.islower() else printed


def merges_for(appraisal: Appraisal, aliases: Mapping[str, Sequence[Alias]]) -> list[tuple[str, Alias]]:
    """`aliases` are by the key of their main name. Only a likely member brings its other names."""
    found = aliases.get(name_key(appraisal.name), ()) if appraisal.chance >= _MEMBER else ()
    return [(appraisal.predicate, alias._replace(main=appraisal.name)) for alias in found]


@dataclass(frozen=True)
class Spellings:
    """Gives all spellings of one thing one fact id."""

    classes: Mapping[str, Sequence[str]]
    """Of each predicate's arguments."""
    mains: Mapping[tuple[str, str], str]
    """By class and an alias's key."""
    aliases: Mapping[str, Sequence[str]]
    """By fact id."""

    @classmethod
    def of(cls, classes: Mapping[str, Sequence[str]], merges: Iterable[tuple[str, Alias]]) -> "Spellings":
        """The best attested merges come first, and none forms a chain."""
        mains: dict[tuple[str, str], str] = {}
        aliases: dict[str, list[str]] = {}
        for kind, (short, main, _) in sorted(merges, key=lambda merge: (-merge[1].votes, merge)):
            key = kind, name_key(short)
            is_free = key not in mains and (kind, name_key(main)) not in mains
            if is_free and fact_id(kind, [short]) not in aliases and key[1] != name_key(main):
                mains[key] = main
                aliases.setdefault(fact_id(kind, [main]), []).append(short)
        return cls(classes, mains, aliases)

    def names(self, predicate: str, arguments: Sequence[str]) -> tuple[str, ...]:
        normal = zip(self.classes[predicate], map(normal_name, arguments), strict=True)
        return tuple(self.mains.get((kind, name_key(name)), name) for kind, name in normal)

    def of_mention(self, mention: Mention) -> Mention:
        names = self.names(mention.predicate, mention.arguments)
        if mention.values:
            names = tuple(
                a if v else name for a, v, name in zip(mention.arguments, mention.values, names, strict=True)
            )
        id_ = fact_id(mention.predicate, identities(names, mention.values, mention.units))
        return mention if id_ == mention.fact_id else replace(mention, arguments=names, fact_id=id_)

    def of_appraisal(self, appraisal: Appraisal) -> Appraisal:
        id_ = fact_id(appraisal.predicate, self.names(appraisal.predicate, [appraisal.name]))
        return appraisal if id_ == appraisal.fact_id else replace(appraisal, fact_id=id_)

    def with_aliases(self, candidate: Candidate) -> Candidate:
        """Those that the text gives, though none of the fact's evidence has them."""
        known = set(map(name_key, candidate.aliases))
        more = {name_key(a): a for a in self.aliases.get(candidate.fact_id, ()) if name_key(a) not in known}
        return (
            replace(candidate, aliases=(*candidate.aliases, *more.values())[:MAX_ALIASES])
            if more
            else candidate
        )


def identities(names: Sequence[str], values: Sequence[str | None], units: Sequence[str | None]) -> list[str]:
    """What a fact's id is made from: its names, but the normal form of each that is a value."""
    if not values:
        return list(names)
    return [
        name if value is None else f"{value.replace('-', 'minus ', value.startswith('-'))} {unit or ''}"
        for name, value, unit in zip(names, values, units, strict=True)
    ]
