"""Word forms: plurals, articles and the nouns of verbs."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import inflect

FUNCTION_WORDS = frozenset(
    """a about above according across after against all along already also although always am among an and
    another any are around as at be because been before behind being below besides between beyond both but by
    can could despite did do does due during each eight either even eventually every few finally five
    following for four from furthermore had has have having he her here hers him his how however i if in
    including initially instead into is it its just later less like many meanwhile might more moreover most
    much must near neither nevertheless nine no nor not now of off often on once one only or originally other
    others our out outside over perhaps prior rather several she should similarly since six so some sometimes
    soon still such than that the their them then there therefore these they this those though three through
    throughout thus to today too toward towards two under unlike until up upon very was we were what when
    where whereas whether which while who whom whose why with within without would yet you your
    """.split()  # noqa: SIM905
)

_LINKS = ("of", "in", "for", "at")
# A verb's ending, and those that its noun may have: acquired, invaded, annexed, appointed.
_NOUN_ENDINGS = (
    ("ired", ("isition",)),
    ("ded", ("sion",)),
    ("ated", ("ation",)),
    ("ted", ("tion",)),
    ("ed", ("ation", "ion", "ment", "ement", "er", "al", "e", "ing")),
)
# Those to which inflect would give a plural.
_MASS_NOUNS = ("baggage", "cutlery", "equipment", "jewelry", "livestock", "luggage", "machinery")
_MIN_NOUN_ZIPF = 2.8
_MAX_PLURAL_LEAD = 1.2


@cache
def _engine(classical: bool = False) -> "inflect.engine":
    import inflect

    engine = inflect.engine()
    if classical:
        engine.classical(all=True)
    return engine


def commonness(word: str) -> float:
    """The Zipf frequency in general English: 0 for an unknown word, 3 for one in a million, 7 for "the"."""
    from wordfreq import zipf_frequency

    return zipf_frequency(word, "en")


def plurals(name: str) -> tuple[str, ...]:
    """The plurals in use: "bodies of water", "U.S. states", "fungi" beside "funguses"."""
    words = name.split()
    head = next((i - 1 for i, word in enumerate(words) if i and word in _LINKS), len(words) - 1)
    word = words[head]
    if word.isupper():
        forms = [word + "s"]
    elif word.lower().endswith(_MASS_NOUNS):
        forms = [word[0] + word[1:].lower()]
    else:
        lower = word.lower()
        forms = [_engine(classical).plural_noun(lower) for classical in (False, True)]
        if lower.endswith("ium"):
            forms.append(lower[:-2] + "a")
        likeliest = max(map(commonness, forms))
        forms = [form for form in forms if commonness(form) >= likeliest - 1.5] if likeliest else forms[:1]
        forms = [word[0] + form[1:] if form[0] == lower[0] else form for form in forms]
    return tuple(dict.fromkeys(" ".join([*words[:head], form, *words[head + 1 :]]) for form in forms))


@lru_cache(maxsize=50_000)
def singular(word: str) -> str:
    """The singular, where that is a word in use: "dog" for "dogs", but "measles" as it is."""
    # inflect would make "princes" of "princess".
    may_be_plural = word.islower() and word.isalpha() and not word.endswith("ss")
    form = may_be_plural and _engine().singular_noun(word)
    return form if form and commonness(form) > max(0, commonness(word) - _MAX_PLURAL_LEAD) else word


def normal_name(name: str) -> str:
    """With its last word in the singular, if that is a common noun."""
    if name[-1:] != "s":
        return name
    modifiers, space, noun = name.rpartition(" ")
    return modifiers + space + singular(noun)


def article(phrase: str) -> str:
    return _engine().a(phrase).partition(" ")[0]


def event_nouns(verb: str) -> tuple[str, ...]:
    """Nouns for the event of a past-tense verb: "acquisition" for "acquired"."""
    forms = (
        verb.removesuffix(ending) + noun_ending
        for ending, noun_endings in _NOUN_ENDINGS
        for noun_ending in noun_endings
        if verb.endswith(ending) and verb.isalpha()
    )
    return tuple(dict.fromkeys(form for form in forms if commonness(form) >= _MIN_NOUN_ZIPF))
