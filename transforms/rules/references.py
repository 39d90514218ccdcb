"""What a pronoun, a surname or an abbreviation stands for within one document."""

import re
from collections import Counter
from functools import cached_property

from schemas.corpus import Document
from schemas.identity import name_key
from transforms.chunk.subjects import title_of
from transforms.chunk.tokens import MINOR_WORDS, is_title
from transforms.language.sentences import sentence_around, without_marks

_CAPITALISED = r"[^\W\da-z_][\w'’.-]*"
_LEAD_NAME = re.compile(
    rf"({_CAPITALISED}(?: \"?(?:{_CAPITALISED}|de|van|von|da)\"?){{0,6}}),? (?:\(|is |was )"
)
_LIFE_DATES = re.compile(r"\bborn\b|\d{4}\s*[–—-]\s*\w")
_GENDERED = re.compile(r"\b(?:[Hh]e|[Hh]is|[Ss]he|[Hh]er)\b")
_LEAD_CHARACTERS = 400
_SAMPLE_CHARACTERS = 20_000
_MAX_TITLE_WORDS_ADDED = 6
_MAX_SURE_NAME_WORDS = 3


class References:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._lead = without_marks(document.text[:_LEAD_CHARACTERS])
        self._full_names: dict[str, str] = {}

    @cached_property
    def topic(self) -> str | None:
        """The document's subject: its title if that is a name, or else the name that it opens by defining."""
        title = title_of(self.document)
        if title and is_title(title) and self._is_named_in_lead(title):
            return title.partition(", ")[0] if title not in self._lead or ", " in title[-16:] else title
        lead = _LEAD_NAME.match(self._lead)
        return lead[1] if lead and lead[1] not in ("It", "This", "There", "He", "She", "That") else None

    def introduction(self, position: int) -> str:
        """The sentence that names the subject, and what joins it to a later one at `position`."""
        text, title = self.document.text, self.document.title
        body = len(title) if text.startswith(f"{title}\n") else 0
        word = max((self.topic or "").split(), key=len, default="")
        # The title stands in, if no sentence before this one has the name.
        start, end = sentence_around(text, max(0, text.find(word, body, position)))
        if end > position or word not in text[start:end]:
            return f"{self.topic} … "
        return without_marks(text[start:end]) + (" " if position - end < 2 and start >= body else " … ")

    def _is_named_in_lead(self, title: str) -> bool:
        """A long title may be a headline. It is a name if the text below it uses most of its words."""
        words = title.replace(",", "").split()
        if len(words) <= _MAX_SURE_NAME_WORDS:
            return any(word in self._lead for word in words)
        body = self._lead.removeprefix(f"{title}\n")
        used = [word in body for word in words if word.lower() not in MINOR_WORDS]
        return 2 * sum(used) > len(used)

    @cached_property
    def _pronoun(self) -> str:
        """The pronoun by which the subject goes."""
        words = Counter(word.lower() for word in _GENDERED.findall(self.document.text, 0, _SAMPLE_CHARACTERS))
        he, she = words["he"] + words["his"], words["she"] + words["her"]
        sentences = self.document.text.count(". ", 0, _SAMPLE_CHARACTERS) + 1
        if (he or she) and (_LIFE_DATES.search(self._lead[:200]) or max(he, she) > sentences / 3):
            return "he" if he >= she else "she"
        return "it"

    def referent(self, reference: str) -> str | None:
        """The subject, if "she" or "the film" fits it."""
        *determiner, word = reference.lower().split()
        if determiner:
            described = re.search(rf" (?:is|was) [^.]*?\b{re.escape(word)}\b", self._lead)
            fits = self._pronoun == "it" and bool(described)
        else:
            fits = word == self._pronoun
        return self.topic if fits else None

    def full_name(self, name: str) -> str:
        """The form under which the document knows a name, where it shows one."""
        if name not in self._full_names:
            longer = self._as_topic(name) or self._spelt_out(name) or self._completed(name)
            self._full_names[name] = longer or name
        return self._full_names[name]

    def _as_topic(self, name: str) -> str | None:
        topic = self.topic
        if not topic or name_key(name) == name_key(topic):
            return None
        if name_key(name) in map(name_key, self.document.aliases):
            return topic
        words, topic_words = name.split(), topic.split()
        if self._pronoun == "it" or len(topic_words) == 1:
            return None
        # A bare surname, or the long form that a biography opens with.
        opens = (
            self._lead.replace('"', "")
            .partition(" (")[0]
            .removeprefix("Sir ")
            .startswith(name.removeprefix("Sir "))
        )
        return topic if words == topic_words[-1:] or (opens and len(words) > 1) else None

    def _spelt_out(self, name: str) -> str | None:
        """ "United Kingdom (UK)"."""
        letters = name.replace(".", "")
        if not (letters.isupper() and letters.isalpha() and 1 < len(letters) < 7):
            return None
        text = self.document.text
        position = text.find(f" ({name})")
        minor = f"(?: (?:{'|'.join(sorted(MINOR_WORDS))}))*"
        words = f"{minor} ".join(rf"{letter}[\w-]+" for letter in letters)
        long_form = position > 0 and re.search(rf"\b{words}$", text[max(0, position - 120) : position])
        return long_form[0] if long_form else None

    def _completed(self, name: str) -> str | None:
        """A cut-off title or a bare surname, where the document first has it as part of one longer name."""
        text = self.document.text
        first = re.search(rf"{re.escape(name)}(?!\w)", text)
        if not first:
            return None
        before = text[max(0, first.start() - 80) : first.start()]
        after = text[first.end() : first.end() + 80]
        opening = re.search(r"(?:(?<!\w)[\"“]|\x02)([^\"“”\x02\x03\n]*)$", before)
        closing = re.match(r"([^\"“”\x02\x03\n]*?)[,.]?[\"”\x03]", after)
        if opening and closing and (opening[1] or closing[1]):
            title = opening[1] + name + closing[1]
            # A title that stands in quotes of its own elsewhere is complete.
            alone = re.search(rf"[\"“\x02]{re.escape(name)}[,.]?[\"”\x03]", text)
            added = len(title.split()) - len(name.split())
            repeats = text.count(name) <= 2 * text.count(title)
            if is_title(title) and not alone and repeats and added <= _MAX_TITLE_WORDS_ADDED:
                return title
        return None
