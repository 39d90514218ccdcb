"""Literals that are part of a word: the "-induced" of "X-induced Y", or the full stop of "Sen. X"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from transforms.chunk.phrases import TaggedSentence
from transforms.chunk.tokens import Token, words_of
from transforms.rules.model import Context, Rule


def joints_of(rule: Rule) -> re.Pattern[str] | None:
    """Finds, within a token, the marks at which the rule needs it to be cut."""
    joints = [
        joint
        for element in rule.pattern
        if isinstance(element, Context)
        for option in element.options
        for joint in _joints(option)
    ]
    return re.compile("|".join(joints), re.IGNORECASE) if joints else None


def _joints(literal: str) -> Iterator[str]:
    words = [re.escape(word) for word in words_of(literal)]
    if literal == "-":
        yield "-"
    elif literal.startswith("-") and literal[1].isalnum():
        yield f"-(?={words[1]}$)"
    if len(words) > 1 and literal[-1] in "-." and words[-1] == re.escape(literal[-1]):
        yield f"(?<=^{words[-2]}){words[-1]}"


def cut_at(joints: re.Pattern[str], sentence: TaggedSentence) -> TaggedSentence:
    """The sentence as one rule sees it. To the others, "London-based" stays one adjective."""
    tokens: list[Token] = []
    tags: list[str] = []
    for index, (token, tag) in enumerate(zip(sentence.tokens, sentence.tags, strict=True)):
        cuts = (
            [] if token.is_title else [edge for mark in joints.finditer(token.text) for edge in mark.span()]
        )
        if not cuts or len(token.text) == 1:
            tokens.append(token)
            tags.append(tag)
            continue
        for start, end in pairwise(sorted({0, *cuts, len(token.text)})):
            piece = token.text[start:end]
            has_plain_capital = start == 0 and sentence.opens_sentence(index) and piece[1:].islower()
            is_name = not piece.islower() and not has_plain_capital
            tokens.append(Token(piece, token.start + start, token.start + end))
            tags.append("HYPH" if piece in "-." else "NNP" if is_name else "NN")
    return replace(sentence, tokens=tokens, tags=tags)
