"""The words around a term and in it, as features for a linear model."""

import re
from functools import lru_cache

from transforms.language.words import FUNCTION_WORDS, article
from transforms.names.uses import LISTED, NOUN, REACH, SUBJECT, Use

EDGE, TERM, NUMBER = "¶", "<name>", "<number>"
Words = tuple[str, ...]

_TOKEN = re.compile(r"['’]s\b|\w+(?:-\w+)*|[^\s\"“”\x02\x03]")
_SENTENCE_END = re.compile(r"¶|[.!?](?: |$)")
_QUOTED_BEFORE = re.compile(r"¶|(?<=[a-z]{2}[.!?]) ")
_QUOTED_AFTER = re.compile(r"¶|(?<=[.!?]) (?=[A-Z])")
_MAX_WORDS = 6
_READ = 42
_SHORT_GAP = 12
_QUOTED_RIGHT = 35


@lru_cache(maxsize=2**16)
def words_before(gap: str, after_term: bool) -> Words:
    *earlier, last = _SENTENCE_END.split(gap[-_READ:].partition(" ")[2] if len(gap) > _READ else gap)
    tokens = _tokens(last)
    return ((EDGE, *tokens) if earlier else (TERM, *tokens) if after_term else tokens)[-_MAX_WORDS:]


@lru_cache(maxsize=2**16)
def words_after(gap: str, before_term: bool) -> Words:
    first, *later = _SENTENCE_END.split(gap[:_READ].rpartition(" ")[0] if len(gap) > _READ else gap, 1)
    tokens = _tokens(first)
    return ((*tokens, EDGE) if later else (*tokens, TERM) if before_term else tokens)[:_MAX_WORDS]


def _tokens(text: str) -> Words:
    return tuple([NUMBER if token[0].isdigit() else token for token in _TOKEN.findall(text.lower())])


def sides_of(use: Use) -> tuple[Words, Words]:
    """An item of a list has the words before the list as its own."""
    if LISTED in use.marks and use.before and use.before in use.beside:
        return words_before(use.lead, False), words_after(use.right, bool(use.after))
    return words_before(use.left, bool(use.before)), words_after(use.right, bool(use.after))


def phrases_of(left: Words, right: Words) -> list[str]:
    """The two words on each side, as a focus's contexts are written."""
    sides = ((left[-2:], "{} X"), (right[:2], "X {}"))
    return [form.format(" ".join(words)) for words, form in sides if "".join(words).isalpha()]


def context_features(use: Use, left: Words, right: Words) -> list[str]:
    one, two = " ".join(left[-1:]), " ".join(left[-2:])
    first, second = " ".join(right[:1]), " ".join(right[:2])
    features = [f"{one}_", f"{two}_", f"{' '.join(left[-3:])}_", f"_{first}", f"_{second}", f"{one}_{first}"]
    features += [word for word in left + right if word not in FUNCTION_WORDS and word.isalpha()]
    if use.before and len(use.left) <= _SHORT_GAP:
        features.append(f"{use.before.rpartition(' ')[2]}{use.left}|")
    if use.after and len(use.right) <= _SHORT_GAP:
        features.append(f"|{use.right}{use.after.rpartition(' ')[2]}")
    if len(left) < 4 and use.before:
        features += _leading_words(use.lead)
    if SUBJECT in use.marks:
        features.append(f"is a {use.kind}")
    elif use.kind:
        features += f"about {use.kind}", f"about {use.kind}: {one} {LISTED in use.marks}"
    return features


@lru_cache(maxsize=2**14)
def _leading_words(lead: str) -> list[str]:
    words = _SENTENCE_END.split(lead)[-1].replace(",", " ").split()[1:]
    return [word for word in words if word.islower() and word not in FUNCTION_WORDS][-4:]


def spelling_features(name: str, sense: str) -> list[str]:
    words = name.lower().split()
    shape = f"{sense} of {min(len(words), 4)} {name.isupper()}"
    features = [shape, f"first {words[0]}", f"last {words[-1]}", f"ends {name[-3:]}"]
    return [*features, f"ends {name[-5:]}" if sense == NOUN else f"sense {sense}"]


def quotation(use: Use) -> tuple[str, str]:
    """The words of its sentence that the reader is shown before and after it."""
    before = use.lead + use.before + use.left if use.before else use.left
    is_cut = len(use.lead if use.before else use.left) >= REACH
    before = before.partition(" ")[2] if is_cut else before
    if SUBJECT in use.marks and use.kind and not before:
        return "", f" is {article(use.kind)} {use.kind}."
    after = use.right + use.after
    after = after[:_QUOTED_RIGHT].rpartition(" ")[0] if len(after) > _QUOTED_RIGHT else after
    return _QUOTED_BEFORE.split(before)[-1], _QUOTED_AFTER.split(after)[0]
