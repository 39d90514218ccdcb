"""Other names of one thing, as the text gives them: "magnetic resonance imaging (MRI)", "also known as"."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from schemas.corpus import Document
from transforms.chunk.subjects import title_of
from transforms.language.words import FUNCTION_WORDS
from transforms.names.spans import OF, Atom, link_of

_ENOUGH_VOTES = 2
_MAJORITY = 0.6
_REDIRECTS_A_DOCUMENT = 200
_SHORT_FORM = re.compile(r" \(([a-z\d-]{0,2}[A-Z][A-Za-z\d.-]{0,8})\)")
_OTHER_NAME = re.compile(
    r",? \(?(?:(?:also|commonly|better|officially|often|now) (?:known as|called|spelled|spelt)|officially"
    r"|(?:commonly )?abbreviated(?: as| to)?) (?:the )?"
)


def alias_votes(document: Document, atoms: Sequence[Atom]) -> Iterator[tuple[str, str, int]]:
    """Each other name that a document gives, with the main name and the weight of its word."""
    text, title = document.text, title_of(document)
    yield from ((alias, title, _ENOUGH_VOTES) for alias in document.aliases[:_REDIRECTS_A_DOCUMENT])
    for found in _SHORT_FORM.finditer(text):
        if name := long_form(found[1], text[max(0, found.start() - 120) : found.start()]):
            yield found[1], name, _ENOUGH_VOTES
            if found[1].isalpha() and found[1].isupper() and name[0].isupper():
                yield ".".join(found[1]), name, _ENOUGH_VOTES
    for number, (one, other) in enumerate(pairwise(atoms)):
        if 10 < other.start - one.end < 40 and _OTHER_NAME.fullmatch(text, one.end, other.start):
            # What is said of the Republic of China is not said of China.
            is_part = number and link_of(text[atoms[number - 1].end : one.start]) == OF
            name, alias = text[atoms[number - is_part].start : one.end], text[other.start : other.end]
            # Kingston upon Thames is also known as Kingston, and so are many other places.
            if text[other.end : other.end + 1] in ',)(."' and not name.startswith(f"{alias} "):
                yield alias, name, _ENOUGH_VOTES if name == title else 1


def long_form(short: str, before: str) -> str | None:
    """The fewest last words of `before` that have the letters of `short`, in order."""
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalnum()]
    if len(letters) < 2 or sum(map(str.isupper, short)) < 2:
        return None
    words = re.split(r"[,;:()\"“”\n\x02\x03]|\. ", before)[-1].split()[-2 * len(letters) :]
    # Initials come first, or "Austin, Texas (USA)" would be spelt out by chance.
    for count in range(1, len(words) + 1):
        name = " ".join(words[-count:])
        initials = [w[0].lower() for w in re.split("[ -]", name) if w and w.lower() not in FUNCTION_WORDS]
        if initials == letters and words[-count].lower() not in FUNCTION_WORDS:
            return name
    for count in range(1, min(len(words), len(letters)) + 1):
        name = " ".join(words[-count:])
        rest = iter(name[1:].lower())
        is_term = name[1:].islower() and FUNCTION_WORDS.isdisjoint(name.lower().split())
        if is_term and name[0].lower() == letters[0] and all(letter in rest for letter in letters[1:]):
            return name if len(name) > 2 * len(letters) else None
    return None


def elect(votes: Iterable[tuple[str, str, int]]) -> tuple[str, int] | None:
    """Takes each vote's key, name and weight. Gives the main name that most are for, and their weight."""
    weights: Counter[str] = Counter()
    names: dict[str, str] = {}
    for key, name, weight in sorted(votes):
        weights[key] += weight
        names[key] = name
    key, weight = weights.most_common(1)[0]
    return (names[key], weight) if weight >= max(_ENOUGH_VOTES, _MAJORITY * weights.total()) else None
