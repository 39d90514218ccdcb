"""Matches one rule's pattern and constraints against a tagged sentence."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from transforms.chunk.lists import list_from, list_until
from transforms.chunk.phrases import NounPhrase, TaggedSentence
from transforms.chunk.subjects import subject_before
from transforms.chunk.tokens import words_of
from transforms.rules.model import Constraint, Context, PatternSlot, Rule

MAX_PHRASE_WORDS = 15
_MAX_STEPS = 2_000
_PHRASE_BREAKS = frozenset(",;:.!?")

Fillers = dict[str, list[NounPhrase]]


@dataclass(frozen=True, slots=True)
class RuleMatch:
    fillers: Fillers
    """For each slot, those of its noun phrases that meet the constraints."""
    first: int
    end: int


@lru_cache(maxsize=100_000)
def _words(literal: str) -> tuple[str, ...]:
    return tuple(words_of(literal))


def reads(sentence: TaggedSentence, index: int, literal: str) -> bool:
    """Whether the literal stands at `index`. Its case must match, but for a sentence's first letter."""
    for position, wanted in enumerate(_words(literal), index):
        word = sentence.word(position)
        if word != wanted and not (
            sentence.opens_sentence(position) and word == wanted[0].upper() + wanted[1:]
        ):
            return False
    return True


def matches(rule: Rule, sentence: TaggedSentence, references: bool = False) -> Iterator[RuleMatch]:
    """With `references`, a pronoun or "the film" passes for a proper noun, for the caller to resolve."""
    anchor = next(
        i for i, element in enumerate(rule.pattern) if isinstance(element, Context) and not element.optional
    )
    context = rule.pattern[anchor]
    assert isinstance(context, Context)
    openers = {_words(option)[0].lower() for option in context.options}
    for index, word in enumerate(sentence.lower_words):
        if word in openers:
            search = _Search(rule, sentence, references)
            after = next(search.extend(anchor, index, 1), None)
            before = after and next(search.extend(anchor - 1, index, -1), None)
            if after and before:
                yield RuleMatch(before[0] | after[0], before[1], after[1])


class _Search:
    def __init__(self, rule: Rule, sentence: TaggedSentence, references: bool) -> None:
        self._rule, self._sentence, self._references = rule, sentence, references
        self._steps = 0

    def extend(self, part: int, at: int, direction: int) -> Iterator[tuple[Fillers, int]]:
        """Each way in which the pattern, from `part` on to one of its ends, fits the tokens from `at`."""
        self._steps += 1
        if not 0 <= part < len(self._rule.pattern):
            yield {}, at
        elif self._steps < _MAX_STEPS:
            element = self._rule.pattern[part]
            for filled, reached in self._readings(element, part, at, direction):
                for fillers, end in self.extend(part + direction, reached, direction):
                    yield filled | fillers, end

    def _readings(
        self, element: Context | PatternSlot, part: int, at: int, direction: int
    ) -> Iterator[tuple[Fillers, int]]:
        if isinstance(element, Context):
            for option in element.options:
                other_end = at + direction * len(_words(option))
                if reads(self._sentence, min(at, other_end), option):
                    yield {}, other_end
            if element.optional:
                yield {}, at
            return
        constraints = [c for c in self._rule.constraints if c.phrase.slot == element.name]
        at_edge = part in (0, len(self._rule.pattern) - 1)
        for items, reached in self._fillings(element, constraints, at, direction, at_edge):
            if passing := [item for item in items if all(self._meets(item, c) for c in constraints)]:
                yield {element.name: passing}, reached

    def _fillings(
        self, slot: PatternSlot, constraints: list[Constraint], at: int, direction: int, at_edge: bool
    ) -> Iterator[tuple[list[NounPhrase], int]]:
        sentence = self._sentence
        if slot.kind == "P":
            yield from self._any_phrases(at, direction, at_edge)
        elif direction < 0 and any(constraint.test == "subject" for constraint in constraints):
            if subject := subject_before(sentence, at):
                yield [subject], subject.first
        elif direction < 0:
            if slot.kind == "NPList":
                yield list_until(sentence, at)
            elif phrase := sentence.phrase_until(at):
                yield [phrase], phrase.first
        else:
            if slot.kind == "NPList":
                yield list_from(sentence, at)
            elif phrase := sentence.phrase_from(at):
                yield [phrase], phrase.end
            yield from self._shorter_phrases(slot, at, at_edge)

    def _shorter_phrases(
        self, slot: PatternSlot, at: int, at_edge: bool
    ) -> Iterator[tuple[list[NounPhrase], int]]:
        """The longest phrase may have swallowed what the pattern needs next, or the head that it names."""
        sentence = self._sentence
        longest = sentence.phrase_from(at)
        head = self._rule.required_text(slot.name)
        for end in range(longest.end - 1 if longest else at, at, -1):
            # "a country singer" is no country, but "the city Paris" and "a body of water" are what they say.
            is_joined = sentence.word(at - 1) == "-" and end == sentence.name_ends.get(at)  # pro-X party
            if (not at_edge or is_joined or (head and end in sentence.name_ends)) and (
                phrase := sentence.phrase_within(at, end)
            ):
                yield [phrase], end
        if head and longest and " of " in head:
            end = longest.end + len(_words(head.partition(" of ")[2])) + 1
            yield [NounPhrase(at, longest.head, end, "common")], end

    def _any_phrases(self, at: int, direction: int, at_edge: bool) -> Iterator[tuple[list[NounPhrase], int]]:
        """Shortest first between two contexts; at a pattern's end, all up to the punctuation."""
        sentence = self._sentence
        for length in range(1, MAX_PHRASE_WORDS + 1):
            reached = at + direction * length
            first, end = sorted((at, reached))
            if first < 0 or end > len(sentence.tokens):
                return
            beyond = sentence.word(end if direction > 0 else first - 1)
            if sentence.word(end - 1 if direction > 0 else first) in _PHRASE_BREAKS and (
                at_edge or length == 1
            ):
                return
            if not at_edge or not beyond or beyond in _PHRASE_BREAKS:
                kind = "proper" if sentence.name_ends.get(first, 0) >= end else "common"
                yield [NounPhrase(first, first, end, kind)], reached

    def _meets(self, phrase: NounPhrase, constraint: Constraint) -> bool:
        sentence = self._sentence
        if constraint.test == "properNoun":
            return sentence.could_be_name(phrase) or (self._references and is_reference(sentence, phrase))
        if constraint.test == "pluralNoun":
            return phrase.kind == "common" and sentence.tag(phrase.end - 1) == "NNS"
        if constraint.test == "equals":
            first = phrase.first if not constraint.phrase.head else phrase.head
            if sentence.text(first, phrase.end) == constraint.value:
                return True
            start = phrase.end - len(_words(constraint.value))
            # A common head has modifiers before it; a name must be all of the head.
            inside = constraint.phrase.head and (phrase.kind == "common" or constraint.value[-1].islower())
            whole_name = phrase.kind == "proper" and constraint.value[0].isupper()
            return (start == first or (inside and not whole_name)) and reads(
                sentence, start, constraint.value
            )
        return True


def is_reference(sentence: TaggedSentence, phrase: NounPhrase) -> bool:
    """Whether it points back to something named before: "she", or "the film"."""
    definite = phrase.end - phrase.first == 2 and sentence.word(phrase.first).lower() in ("the", "this")
    return phrase.kind == "pronoun" or (phrase.kind == "common" and definite)
