"""Simple noun phrases: a head, and the modifiers before it.

They are found outward from a position, because a rule's own words must not be taken for modifiers.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from transforms.chunk.tokens import NEW_LINE, Sentence, Token
from transforms.language.sentences import OFFICES, without_marks

# Lower-case words that can stand inside a name.
PARTICLES = frozenset(
    """of de del della di da do dos das du des la le les el al von van der den am im upon sur en y bin ibn es
    & 's""".split()  # noqa: SIM905
)
PRONOUNS = frozenset(("he", "she", "it"))
NOUNS = ("NN", "NNS")
_ADJECTIVES = ("JJ", "JJR", "JJS")
_PARTICIPLES = ("VBN", "VBG", "VBD")
_DETERMINERS = ("DT", "PRP$", "PDT")
# Capitals at the start of a sentence do not make these a name.
_FUNCTION_TAGS = ("DT", "IN", "PRP", "PRP$", "CC", "WDT", "WP", "WRB", "EX", "TO", "MD", "PDT")
_QUANTIFIERS = frozenset(
    "other many several some most various certain few more such both all even also especially only".split()  # noqa: SIM905
)
_PREFIXED_NAME = re.compile(r"(?:[a-z]{1,3}[-']?|\d+)[A-Z]")
_LEGAL_FORMS = ("Inc", "Ltd", "LLC", "LLP")
_PLURAL = re.compile(r"[^sui]s$")
# In "paid Acme last week" they look like more of the same phrase.
TIME_WORDS = frozenset(("last", "next", "yesterday", "today", "tomorrow", "tonight"))
# They turn a sentence round, as in "Inside is a museum". The tag will not tell: it calls many names adverbs.
_PLACE_ADVERBS = frozenset(
    """Here Inside Outside Nearby Opposite Above Below Beyond Behind Ahead Alongside Adjacent Upstairs
    Downstairs""".split()  # noqa: SIM905
)
# A name may go on from these with "for", as it may from a plural that stands alone.
_BODIES = frozenset(
    """Academy Agency Alliance Association Bank Board Bureau Campaign Center Centre Coalition College
    Commission Committee Council Department Federation Forum Foundation Fund Hospital Institute League
    Ministry Movement Network Office Organisation Organization Partnership Party School Society Trust
    Union""".split()  # noqa: SIM905
)
_OFFICES = frozenset(f"{office}." for office in OFFICES)
_ITEM_ENDS = ("", ",", ";", ".", "and", "or", NEW_LINE)
_MAX_WORDS = 16


@dataclass(frozen=True, slots=True)
class NounPhrase:
    """Positions are those of tokens. The head of a proper noun phrase is the whole name."""

    first: int
    head: int
    end: int
    kind: str
    """proper, common or pronoun."""
    qualifier: "NounPhrase | None" = None


@dataclass(frozen=True)
class TaggedSentence:
    sentence: Sentence
    tokens: list[Token]
    tags: list[str]
    long_names: bool = False
    """Whether a name may have "for" in it, which the paper's method does not allow."""

    @cached_property
    def lower_words(self) -> list[str]:
        return [token.text.lower() for token in self.tokens]

    def word(self, index: int) -> str:
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def tag(self, index: int) -> str:
        return self.tags[index] if 0 <= index < len(self.tags) else ""

    def text(self, first: int, end: int) -> str:
        """The tokens as they were printed, less any aside between them."""
        text, tokens = self.sentence.text, self.tokens[first:end]
        pieces = []
        for index, token in enumerate(tokens):
            spaced = index and " " in text[tokens[index - 1].end : token.start]
            pieces.append(" " * spaced + text[token.start : token.end])
        return without_marks("".join(pieces))

    def opens_sentence(self, index: int) -> bool:
        return index == 0 or self.word(index - 1) in (".", ":", "•", "-", "*", NEW_LINE)

    @cached_property
    def name_ends(self) -> dict[int, int]:
        """For each word that can begin a name, where that name ends."""
        is_name = [self._is_name_word(index) for index in range(len(self.tokens))] + [False] * 3
        ends: dict[int, int] = {}
        for index in reversed(range(len(self.tokens))):
            if is_name[index]:
                following = self._next_name_word(index, is_name)
                ends[index] = ends[following] if following else index + 1 + self._is_serial_number(index + 1)
        return ends

    def _is_name_word(self, index: int) -> bool:
        token = self.tokens[index]
        if token.is_title or _PREFIXED_NAME.match(token.text):
            return True
        if index == 0 and token.text in _PLACE_ADVERBS:
            return False
        if not token.text[0].isupper() or (token.text == "I" and not self.word(index - 1)[:1].isupper()):
            return False
        if "-" in token.text and token.text.rpartition("-")[2].islower() and self.tag(index) != "NNP":
            return False  # French-speaking
        if not self.opens_sentence(index) or self.tag(index).startswith("NNP"):
            return True
        if self.word(index + 1)[:1].isupper():
            return self.tag(index) in ("NN", "JJ") and token.text.lower() not in _QUANTIFIERS
        return False

    def _next_name_word(self, index: int, is_name: list[bool]) -> int | None:
        if self.tokens[index].is_title:
            # Only a nickname has the rest of a name on both sides.
            return index + 1 if index and is_name[index - 1] and is_name[index + 1] else None
        after = index + 1
        if is_name[after]:
            return after if not self.tokens[after].is_title or is_name[after + 1] else None
        if self.word(after) == "," and self.word(after + 1).rstrip(".") in _LEGAL_FORMS:
            return after + 1
        if self._ends_a_group(index):
            return None
        if self._links_a_name(index, is_name):
            after += 1 + (self.word(after + 1) in PARTICLES or self.word(after + 1) == "the")
            if is_name[after] and not self.tokens[after].is_title:
                return after
        return None

    def _links_a_name(self, index: int, is_name: list[bool]) -> bool:
        link = self.word(index + 1)
        if link in ("for", "against") and self.long_names:
            is_lone_plural = self.tag(index) in ("NNPS", "NNS") and not is_name[index - 1]
            return is_lone_plural or self.word(index) in _BODIES
        return link in PARTICLES and (link != "'s" or self._owns_rest_of_name(index))

    def _ends_a_group(self, index: int) -> bool:
        """In "the Leeds Owls of the Northern League", what follows the plural says where they belong."""
        if (self.word(index + 1), self.word(index + 2)) != ("of", "the"):
            return False
        return self.tag(index - 1).startswith("NNP") and bool(_PLURAL.search(self.word(index)))

    def _owns_rest_of_name(self, index: int) -> bool:
        return self.word(index) in ("People", "King", "Queen", "Children", "Women")

    def _is_serial_number(self, index: int) -> bool:
        """The 13 of Apollo 13, but not that of "Paris 13 miles away"."""
        number = self.word(index)
        return (
            number.isdecimal() and len(number) < 4 and self.tag(index + 1) not in (*NOUNS, "JJ", "CD", "NNP")
        )

    def phrase_from(self, first: int) -> NounPhrase | None:
        """The longest noun phrase that begins at `first`."""
        if self.word(first).lower() in PRONOUNS and self.tag(first) == "PRP":
            return NounPhrase(first, first, first + 1, "pronoun")
        return self._scan(first, min(len(self.tokens), first + _MAX_WORDS))

    def phrase_until(self, end: int) -> NounPhrase | None:
        """The longest noun phrase that ends at `end`."""
        if end > 0 and self.word(end - 1).lower() in PRONOUNS and self.tag(end - 1) == "PRP":
            return NounPhrase(end - 1, end - 1, end, "pronoun")
        phrases = (self.phrase_within(first, end) for first in range(max(0, end - _MAX_WORDS), end))
        return next(filter(None, phrases), None)

    def phrase_within(self, first: int, end: int) -> NounPhrase | None:
        """The noun phrase that is exactly these tokens."""
        phrase = self._scan(first, min(end, len(self.tokens)))
        return phrase if phrase and phrase.end == end else None

    def _scan(self, first: int, limit: int) -> NounPhrase | None:
        found = None
        index = content = first
        after = ""  # What the previous word was: nothing, a modifier, a noun or a name.
        while index < limit:
            tag, word = self.tags[index], self.word(index)
            if word == NEW_LINE or (word in TIME_WORDS and after in ("name", "noun")):
                break
            if index in self.name_ends:
                if after == "noun" and self.tokens[index].is_title and found and found.kind == "proper":
                    break
                end = min(self.name_ends[index], limit)
                head = index - (self.word(index - 1) == "The" and index > first)
                # In "Georgia Gov. Alan Reese" the name follows the office.
                head = max([head, *(i + 1 for i in range(index + 1, end - 1) if self.word(i) in _OFFICES)])
                # An "'s" that owns nothing is part of the name: Alzheimer's.
                end += end < limit and self.word(end) == "'s" and self.word(end + 1) in _ITEM_ENDS
                found = NounPhrase(first, head, end, "proper")
                index, after = end, "name"
                continue
            if tag in NOUNS or (tag.startswith("NNP") and word.isalpha()):
                if after == "name" and self.tokens[index - 1].is_title:
                    break
                found, after = NounPhrase(first, content, index + 1, "common"), "noun"
            elif not after and (tag in _DETERMINERS or word.lower() in _QUANTIFIERS):
                content = index + 1
            elif word == "'s" and after in ("name", "noun"):
                after = "modifier"
            elif self._modifies(index, after):
                content += index == content and tag in ("CD", "RB", "RBS", "JJS")
                content = index + 1 if word == "," else content  # Adjectives in a row are no part of a term.
                after = "modifier"
            else:
                break
            index += 1
        return found

    def _modifies(self, index: int, after: str) -> bool:
        tag, following = self.tags[index], self.tag(index + 1)
        if after in ("noun", "name"):
            # "a comedy animated film" goes on; "a town called Alice" and "a film starring dogs" do not.
            return (
                tag in (*_ADJECTIVES, "VBN")
                and following in (*NOUNS, "JJ")
                and self._within_noun_phrase(index)
            )
        if tag in ("RB", "RBS", "RBR"):
            return following in (*_ADJECTIVES, "VBN") and self.word(index) != "not"
        if tag in _PARTICIPLES:
            return bool(after) or self.tag(index - 1) in _DETERMINERS
        if tag in ("CC", ",", "SYM") or self.word(index) in ("-", "–", "/"):
            return self.tag(index - 1) in _ADJECTIVES and following in _ADJECTIVES and bool(after)
        return tag in (*_ADJECTIVES, "CD", "FW")

    def _within_noun_phrase(self, index: int) -> bool:
        """A plural is a head; other words before an adjective may be its fellow modifiers."""
        return self.tags[index - 1] != "NNS" and self.tag(index + 1) != "NNS"

    def could_be_name(self, phrase: NounPhrase) -> bool:
        """The proper-noun test. A lone word that opens a sentence passes, whatever its tag."""
        if phrase.kind != "common":
            return phrase.kind == "proper"
        lone = phrase.end - phrase.head == 1 and self.opens_sentence(phrase.head)
        word = self.word(phrase.head)
        is_adverb = word.lower() in TIME_WORDS or word in _PLACE_ADVERBS
        return lone and word[0].isupper() and not is_adverb and self.tag(phrase.head) not in _FUNCTION_TAGS

    def noun_phrases(self) -> list[NounPhrase]:
        """All of them, from left to right."""
        phrases, index = [], 0
        while index < len(self.tokens):
            phrase = self.phrase_from(index)
            phrases += [phrase] if phrase else []
            index = phrase.end if phrase else index + 1
        return phrases
