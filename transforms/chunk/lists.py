"""Lists of noun phrases: where they end, and which commas and "and"s divide items."""

from dataclasses import dataclass, replace
from itertools import pairwise

from transforms.chunk.phrases import NOUNS, NounPhrase, TaggedSentence
from transforms.chunk.tokens import MINOR_WORDS, NEW_LINE

MAX_ITEMS = 1_000
_CONJUNCTIONS = ("and", "or")
_FINITE_VERBS = ("VBZ", "VBD", "VBP", "MD")
_AGENT_ENDINGS = ("er", "or", "ist", "ess", "ian", "man", "ant", "ar")


@dataclass(frozen=True, slots=True)
class _Link:
    """An item, and what stands before it."""

    phrase: NounPhrase
    mark: str = ""
    conjunction: str = ""


def list_from(sentence: TaggedSentence, first: int) -> tuple[list[NounPhrase], int]:
    """The items of the list that begins at `first`, and where it ends."""
    if sentence.word(first) == NEW_LINE:
        return _one_a_line(sentence, first), len(sentence.tokens)
    phrase = sentence.phrase_from(first)
    if phrase is None:
        return [], first
    links = [_Link(phrase)]
    while len(links) < MAX_ITEMS and (link := _next_link(sentence, links[-1].phrase)):
        links.append(link)
    if _has_qualifiers(sentence, links):
        return _qualified(links), links[-1].phrase.end
    links = _up_to_its_end(sentence, links)
    after_aside = sentence.word(first - 1) == "," and sentence.word(first - 2) in ("example", "instance")
    if after_aside and _opens_clause(sentence, links[-1].phrase):
        return [], first  # "In some cities, for example, Siemens runs trains."
    return _without_shared_modifiers(sentence, _join_pairs(links)), links[-1].phrase.end


def _one_a_line(sentence: TaggedSentence, first: int) -> list[NounPhrase]:
    """A line in title case is one name. Of any other, the item is the phrase that it opens with."""
    breaks = [index for index in range(first, len(sentence.tokens)) if sentence.word(index) == NEW_LINE]
    items: list[NounPhrase] = []
    for before, end in pairwise([*breaks, len(sentence.tokens)][: MAX_ITEMS + 1]):
        start = before + 1
        words = [sentence.word(index) for index in range(start, end)]
        capitals = [word[0].isupper() for word in words if word not in MINOR_WORDS]
        if len(capitals) > 1 and all(capitals) and words[0][0].isupper() and words[-1][0].isupper():
            items.append(NounPhrase(start, start, end, "proper"))
        elif phrase := sentence.phrase_from(start):
            items.append(phrase)
        elif len(words) == 1 and words[0].isalpha():  # With no sentence around it, its tag is a guess.
            items.append(NounPhrase(start, start, end, "common"))
    return items


def list_until(sentence: TaggedSentence, end: int) -> tuple[list[NounPhrase], int]:
    """The items of the list that ends at `end`, and where it begins."""
    phrase = sentence.phrase_until(end)
    if phrase is None:
        return [], end
    links: list[_Link] = []
    while True:
        index = phrase.first
        conjunction = sentence.word(index - 1) if sentence.word(index - 1) in _CONJUNCTIONS else ""
        index -= bool(conjunction)
        mark = "," if sentence.word(index - 1) == "," else ""
        earlier = sentence.phrase_until(index - bool(mark)) if mark or conjunction else None
        if (
            not earlier
            or len(links) == MAX_ITEMS
            or (mark and _is_opening_adverbial(sentence, earlier, links))
        ):
            links.insert(0, _Link(phrase))
            break
        links.insert(0, _Link(phrase, mark, conjunction))
        phrase = earlier
    # The rule's own "and other" closes the list, so an "and" inside it may belong to a name.
    closed = [*links, _Link(links[-1].phrase, ",", "and")] if len(links) > 2 else links
    items = _join_pairs(closed)
    return items[:-1] if len(links) > 2 else items, links[0].phrase.first


def _is_opening_adverbial(sentence: TaggedSentence, phrase: NounPhrase, links: list[_Link]) -> bool:
    """France, in "In France, Paris and other cities grew"."""
    before = phrase.first - 1
    verb_follows = bool(links) or any(
        tag in _FINITE_VERBS for tag in sentence.tags[phrase.end : phrase.end + 7]
    )
    # "After the war Lyon, ..." has a noun of its own.
    has_own_noun = any(tag in NOUNS for tag in sentence.tags[phrase.first : phrase.head])
    return before == 0 and sentence.tag(before) == "IN" and verb_follows and not has_own_noun


def _next_link(sentence: TaggedSentence, previous: NounPhrase) -> _Link | None:
    index = _after_complement(sentence, previous)
    mark = sentence.word(index) if sentence.word(index) in (",", ";") else ""
    index += bool(mark)
    conjunction = sentence.word(index) if sentence.word(index) in _CONJUNCTIONS else ""
    index += bool(conjunction)
    if [sentence.word(index + step) for step in range(3)] == ["as", "well", "as"]:
        conjunction, index = "and", index + 3
    phrase = sentence.phrase_from(index) if mark or conjunction else None
    is_lone = mark == sentence.word(index + 1) == "," and previous.kind == "common"
    if not phrase and is_lone and sentence.tag(index) in ("VB", "VBP", "FW"):
        phrase = NounPhrase(index, index, index + 1, "common")  # Deep in a list, the tagger loses its way.
    return _Link(phrase, mark, conjunction) if phrase and phrase.kind != "pronoun" else None


def _after_complement(sentence: TaggedSentence, phrase: NounPhrase) -> int:
    """Steps over the year in "Jaws in 1975, Alien in 1979"."""
    dated = (
        phrase.kind == "proper"
        and sentence.word(phrase.end) == "in"
        and sentence.word(phrase.end + 1).isdecimal()
    )
    return phrase.end + 2 * dated


def _has_qualifiers(sentence: TaggedSentence, links: list[_Link]) -> bool:
    """ "Austin, Texas; Boise, Idaho", or "Austin, Texas and Boise, Idaho"."""
    if len(links) < 3 or any(link.phrase.kind != "proper" for link in links):
        return False
    if any(link.mark == ";" for link in links):
        return links[-1].mark == ";" or links[-2].mark == ";" or bool(links[-2].conjunction)
    paired = len(links) % 2 == 0 and all(link.mark and not link.conjunction for link in links[1::2])
    return paired and bool(links[-2].conjunction) and not _opens_clause(sentence, links[-1].phrase)


def _qualified(links: list[_Link]) -> list[NounPhrase]:
    by_semicolons = any(link.mark == ";" for link in links)
    items: list[NounPhrase] = []
    for position, link in enumerate(links):
        qualifies = link.mark == "," and not link.conjunction if by_semicolons else position % 2 == 1
        if not qualifies:
            items.append(link.phrase)
        elif items[-1].qualifier is None:
            items[-1] = replace(items[-1], qualifier=link.phrase)
    return items


def _up_to_its_end(sentence: TaggedSentence, links: list[_Link]) -> list[_Link]:
    """Drop what only looks like more items: all after the last conjunction, or a new clause's subject."""
    stop = next((i for i, link in enumerate(links) if link.mark == ";"), len(links))
    links = links[:stop]
    closing = [position for position, link in enumerate(links) if link.conjunction]
    for position in closing[:-1]:
        if links[position].mark:  # ", and" is the last word.
            closing = [position, position + 1] if not links[position + 1].mark else [position]
            break
    if closing:
        links = links[: closing[-1] + 1]
    last = links[-1]
    starts_clause = last.mark and (not last.conjunction or len(links) == 2 or len(closing) > 1)
    return links[:-1] if starts_clause and _opens_clause(sentence, last.phrase) else links


def _opens_clause(sentence: TaggedSentence, phrase: NounPhrase) -> bool:
    index = phrase.end + (sentence.tag(phrase.end) == "RB")
    return sentence.tag(index) in _FINITE_VERBS


def _join_pairs(links: list[_Link]) -> list[NounPhrase]:
    """An "and" in the middle of a list belongs to a name: "Chile, Trinidad and Tobago, and Peru"."""
    items: list[NounPhrase] = []
    for position, link in enumerate(links):
        phrase = link.phrase
        names = bool(items) and phrase.kind == items[-1].kind == "proper" and phrase.first == phrase.head
        follows_and = (
            names and link.conjunction == "and" and not link.mark and phrase.first == items[-1].end + 1
        )
        if follows_and and position + 1 < len(links) and links[position + 1].mark:
            items[-1] = replace(items[-1], end=phrase.end)
        else:
            items.append(phrase)
    return items


def _without_shared_modifiers(sentence: TaggedSentence, items: list[NounPhrase]) -> list[NounPhrase]:
    """In "a film and television actor" film is a modifier; in "an actor and film maker" actor is not."""

    def is_agent(item: NounPhrase) -> bool:
        return sentence.word(item.end - 1).endswith(_AGENT_ENDINGS)

    kept: list[NounPhrase] = []
    modifying = False
    for item in reversed(items):
        if modifying and item.kind == "common" and sentence.tag(item.end - 1) == "NN" and not is_agent(item):
            continue
        compound = item.kind == "common" and item.end - item.first > 1 and sentence.tag(item.end - 2) in NOUNS
        modifying = compound and is_agent(item) and item.first == item.head
        kept.append(item)
    return kept[::-1]
