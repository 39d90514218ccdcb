"""Applies rules to tagged sentences, and gives Mentions."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

from schemas.corpus import Document
from schemas.identity import fact_id, name_key
from schemas.mentions import Mention
from transforms.chunk.phrases import NounPhrase, TaggedSentence
from transforms.chunk.subjects import is_asserted, title_of
from transforms.chunk.tokens import Sentence, words_of
from transforms.language.sentences import unmarked_offset, without_marks
from transforms.language.words import singular
from transforms.rules.affixes import cut_at, joints_of
from transforms.rules.matcher import RuleMatch, is_reference, matches
from transforms.rules.model import TOPIC, Binding, Context, Phrase, Rule
from transforms.rules.references import References

_MAX_COMBINATIONS = 1_000
_JOINT = re.compile(r"([-.])")
_NO_DOCUMENT = Document("", "", "", "", "")


@dataclass(frozen=True, slots=True)
class _Argument:
    name: str
    printed: str
    phrase: NounPhrase | None = None
    is_subject: bool = False
    """The sentence only refers to it, and the document's subject was taken."""


class RuleExtractor:
    """With `resolve`, pronouns and short forms become the names that they stand for in their document."""

    def __init__(self, rules: Sequence[Rule], resolve: bool = False, cycle: int = 0) -> None:
        self._resolve, self._cycle = resolve, cycle
        self._references = References(_NO_DOCUMENT)
        self._rules: dict[str, list[tuple[int, Rule]]] = defaultdict(list)
        self._joints = [joints_of(rule) for rule in rules]
        for numbered in enumerate(rules):
            for word in _index_words(numbered[1]):
                self._rules[word].append(numbered)

    def mentions(self, sentence: TaggedSentence) -> Iterator[Mention]:
        document = sentence.sentence.document or _NO_DOCUMENT
        if self._references.document is not document:
            self._references = References(document)
        words = {token.text.rpartition(" ")[2].lower() for token in sentence.tokens}
        words.update(_JOINT.split(".".join(word for word in words if not word.isalnum())))
        sentence = replace(sentence, long_names=True) if self._resolve else sentence
        for number, rule in sorted(
            dict(entry for word in words for entry in self._rules.get(word, ())).items()
        ):
            seen = cut_at(joints, sentence) if (joints := self._joints[number]) else sentence
            for match in matches(rule, seen, self._resolve):
                if len(rule.target.arguments) == 1 or is_asserted(seen, match.first, match.end):
                    yield from self._mentions_of(rule, seen, match)

    def _mentions_of(self, rule: Rule, sentence: TaggedSentence, match: RuleMatch) -> Iterator[Mention]:
        phrases = {phrase for binding in rule.bindings for phrase in binding.arguments}
        arguments = {phrase: list(self._arguments(rule, phrase, sentence, match)) for phrase in phrases}
        if not all(arguments.values()):
            return
        for binding in rule.bindings:
            for chosen in islice(
                product(*(arguments[phrase] for phrase in binding.arguments)), _MAX_COMBINATIONS
            ):
                if len({name_key(argument.name) for argument in chosen}) == len(chosen):
                    yield self._mention(rule, binding, sentence, match, chosen)

    def _arguments(
        self, rule: Rule, phrase: Phrase, sentence: TaggedSentence, match: RuleMatch
    ) -> Iterator[_Argument]:
        if phrase.slot == TOPIC:
            if topic := self._references.topic:
                yield _Argument(topic, topic, is_subject=True)
            return
        wants_name = any(c.test == "properNoun" and c.phrase.slot == phrase.slot for c in rule.constraints)
        for item in match.fillers[phrase.slot]:
            name = printed = sentence.text(item.head if phrase.head else item.first, item.end)
            if refers := item.kind == "pronoun" or (wants_name and is_reference(sentence, item)):
                referent = self._resolve and self._references.referent(sentence.text(item.first, item.end))
                name = printed = referent or ""
                if not wants_name and f" {name.lower()}" in self._references.document.text:
                    name = printed = name.lower()  # A title has a capital that a common noun lacks.
            elif not wants_name and phrase.head and item.kind == "common":
                if sentence.opens_sentence(item.head) and item.head not in sentence.name_ends:
                    printed = printed[0].lower() + printed[1:]
                modifiers, space, noun = printed.rpartition(" ")
                name = modifiers + space + (singular(noun) if sentence.tag(item.end - 1) == "NNS" else noun)
            elif not wants_name and self._is_capitalised_by_position(sentence, item, name):
                name = printed = name.lower()
            elif self._resolve:
                name = self._references.full_name(name)
            if self._is_plain_article(name):
                name, printed = name.removeprefix("The "), printed.removeprefix("The ")
            if name_key(name):
                yield _Argument(name, printed, item, refers)

    def _is_plain_article(self, name: str) -> bool:
        """ "The Tarn is a river" has one, if the document also says "the Tarn". "The Matrix" has not."""
        if not name.startswith("The "):
            return False
        document = self._references.document
        return title_of(document) != name and (
            title_of(document) == name[4:] or f" t{name[1:]}" in document.text
        )

    def _is_capitalised_by_position(self, sentence: TaggedSentence, item: NounPhrase, name: str) -> bool:
        """The tagger takes "Aluminium is a metal" for a name; the rest of the document may know better."""
        is_doubtful = sentence.opens_sentence(item.head) and name[1:].islower()
        return is_doubtful and f" {name.lower()}" in self._references.document.text

    def _mention(
        self,
        rule: Rule,
        binding: Binding,
        sentence: TaggedSentence,
        match: RuleMatch,
        chosen: Sequence[_Argument],
    ) -> Mention:
        phrases = [argument.phrase for argument in chosen if argument.phrase]
        first = min((phrase.head for phrase in phrases), default=match.first)
        end = max((phrase.end for phrase in phrases), default=match.end)
        qualifier = next((phrase.qualifier for phrase in phrases if phrase.qualifier), None)
        mention = make_mention(
            binding.predicate,
            tuple(argument.name for argument in chosen),
            tuple(argument.printed for argument in chosen),
            rule.name,
            sentence.sentence,
            (sentence.tokens[first].start, sentence.tokens[end - 1].end),
            self._cycle,
            sentence.text(qualifier.head, qualifier.end) if qualifier else None,
        )
        if any(a.is_subject and a.name.lower() not in mention.sentence.lower() for a in chosen):
            return replace(mention, introduction=self._references.introduction(sentence.sentence.start))
        return mention


def make_mention(
    predicate: str,
    arguments: tuple[str, ...],
    printed: tuple[str, ...],
    rule: str,
    sentence: Sentence,
    span: tuple[int, int],
    cycle: int,
    qualifier: str | None = None,
) -> Mention:
    document = sentence.document or _NO_DOCUMENT
    return Mention(
        fact_id=fact_id(predicate, arguments),
        predicate=predicate,
        arguments=arguments,
        printed=printed,
        rule=rule,
        document=document.id,
        url=document.url,
        site=document.site,
        sentence=without_marks(sentence.text),
        start=unmarked_offset(sentence.text, span[0]),
        end=unmarked_offset(sentence.text, span[1]),
        qualifier=qualifier,
        page=bisect_right(document.page_starts, sentence.start + span[0]) or None,
        cycle=cycle,
        offset=sentence.start + span[0],
        row_id=document.row_id,
    )


def _index_words(rule: Rule) -> set[str]:
    """Words of which a sentence must have one for the rule to be worth trying."""
    for constraint in rule.constraints:
        if constraint.test == "equals":
            return {words_of(constraint.value)[-1].lower()}
    literals = (
        element.options for element in rule.pattern if isinstance(element, Context) and not element.optional
    )
    return {
        max(words_of(option), key=len).lower() for option in max(literals, key=lambda o: min(map(len, o)))
    }
