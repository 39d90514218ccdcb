"""What a site's labels, class names and keys mean. Each is judged once, however many pages have it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from transforms.records.derived.fields import NO_MATCH, SUBJECT_KEYS, Field, Match
from transforms.records.derived.labels import find_labels
from transforms.records.derived.meaning import stems_of, words_of
from transforms.records.derived.pieces import find_series, passage_titles
from transforms.records.derived.stated import markup_keys
from transforms.records.template import Template
from transforms.records.view import PageView
from transforms.records.vocabulary import frequency

Matches = Sequence[Match]
"""One for each attribute of a class, or none at all if none fits."""

# The encoder reads at most this many wordings of each kind for a site.
_MOST_READ = 1_200
_LABEL_WORDS = 5
_OF_A_LABEL = frozenset(stems_of("label heading header icon title caption button btn box bio image avatar"))
_FILLERS = frozenset(stems_of("name value text link url item txt val info details data field large main"))


class SiteWording:
    def __init__(self, fields: Sequence[Field], template: Template) -> None:
        self._fields = fields
        self._wants_lists = any(field.many for field in fields)
        self._wants_passages = any(field.spec.type == "passage" for field in fields)
        self._read: dict[str, Matches] = {}
        self._asides_left = _MOST_READ // 4
        for of_page in (self._labels, self._hint_words, markup_keys):
            self._read_all(template.sample, of_page)
        self.label: Callable[[str], Matches] = cache(self._label)
        self.hint: Callable[[str], Sequence[tuple[Match, bool]]] = cache(self._hint)
        """Also whether it has the class's name."""

    def _labels(self, view: PageView) -> Iterable[str]:
        yield from (each.label for each in find_labels(view))
        for series in find_series(view) if self._wants_lists else ():
            yield from (title for title, _ in series.titles)
        yield from (title for title, _ in passage_titles(view)) if self._wants_passages else ()

    def _hint_words(self, view: PageView) -> Iterable[str]:
        last_words = {_last_word(name) for hint in set(view.layout.hints) for name in hint.split()}
        return (word for word in last_words if len(word) > 2 and frequency(word) > 2.5)

    def _read_all(self, sample: Sequence[PageView], of_page: Callable[[PageView], Iterable[str]]) -> None:
        """On a larger site, a wording that one page alone has is no part of a template."""
        if not any(field.meaning for field in self._fields):
            return
        counts = Counter(text for view in sample for text in set(of_page(view)))
        least = 1 + (len(sample) > 8)
        texts = [text for text, count in counts.items() if count >= least and text.count(" ") < _LABEL_WORDS]
        texts = sorted(filter(None, texts), key=lambda text: (-counts[text], len(text), text))[:_MOST_READ]
        self._read |= self._match(texts, read=True)

    def _match(self, texts: Sequence[str], *, read: bool) -> dict[str, Matches]:
        found = [field.matches(texts, read=read) for field in self._fields]
        return {
            text: [each.get(text, NO_MATCH) for each in found] if any(text in each for each in found) else ()
            for text in texts
        }

    def _label(self, text: str) -> Matches:
        return self._read[text] if text in self._read else self._match([text], read=False)[text]

    def best_on(self, view: PageView) -> list[float]:
        """For each attribute, the strength of its best label on a page. The subject needs none."""

        def find() -> list[float]:
            found = [*filter(None, map(self.label, {each.label for each in find_labels(view)}))]
            return [
                max([2.0 * bool(field.subject), *(matches[number].strength for matches in found)])
                for number, field in enumerate(self._fields)
            ]

        return view.once(("best labels", *self._fields), find)

    def beside(self, text: str) -> Matches:
        """For the few words before an amount or a date, which are not worth reading for every page."""
        if text not in self._read and self._asides_left:
            self._asides_left -= 1
            self._read |= self._match([text], read=True)
        return self.label(text)

    def _hint(self, hint: str) -> Sequence[tuple[Match, bool]]:
        found = [self._hint_for(number, field, hint.split()) for number, field in enumerate(self._fields)]
        return found if any(match.strength for match, _ in found) else ()

    def _hint_for(self, number: int, field: Field, names: Sequence[str]) -> tuple[Match, bool]:
        best, of_class = NO_MATCH, False
        for name in names:
            stems = stems_of(name)
            own = field.stems
            if field.subject and not set(own) <= set(stems):
                own = next((each for each in map(stems_of, SUBJECT_KEYS) if each == stems[-1:]), own)
            if set(own) <= set(stems) or "".join(own) in stems:
                after = stems[max(at for at, stem in enumerate(stems) if stem in (*own, "".join(own))) + 1 :]
                words = 1.0 if _FILLERS.issuperset(after) else 0.0 if after[-1] in _OF_A_LABEL else 0.4
                match = Match(words, words)
            elif len(own) == 1 and len(own[0]) > 3 and any(stem.endswith(own[0]) for stem in stems[-1:]):
                match = Match(0.8, 0.8)
            else:
                meant = self._read.get(_last_word(name))
                match = Match(0.0, meant[number].meaning if meant and meant[number].meaning > 0.5 else 0.0)
            if match.strength > best.strength:
                best, of_class = match, bool(match.words and field.class_stems.intersection(stems))
        return best, of_class


def _last_word(name: str) -> str:
    return next(
        (word for word in reversed(words_of(name)) if word.isalpha() and stems_of(word)[0] not in _FILLERS),
        "",
    )
