"""Lists that have one item a line, after a lead-in such as "Major cities include:"."""

import re

from schemas.corpus import Document
from transforms.language.sentences import MAX_LIST_CHARACTERS

BULLET = r"(?:[-*•◦▪–]|\d{1,3}[.)]) "
_MAX_BARE_WORDS = 6
_MAX_BULLETED_CHARACTERS = 200


def end_of_list(document: Document, newline: int) -> int:
    """Where the list that follows the line break at `newline` ends."""
    *lines, rest = document.text[newline + 1 : newline + MAX_LIST_CHARACTERS].split("\n")
    lines += [rest] * (newline + MAX_LIST_CHARACTERS >= len(document.text))
    if not lines:
        return newline
    # Markup says where a list ends. Without it, an item has a bullet as the first has, or is a few words.
    marked = {item for items in document.lists if items[0] == lines[0] for item in items}
    bulleted, end = re.match(BULLET, lines[0]), newline
    for line in lines:
        if marked:
            is_item = line in marked
        elif bulleted:
            is_item = bool(re.match(BULLET, line)) and len(line) <= _MAX_BULLETED_CHARACTERS
        else:
            is_item = line.count(" ") < _MAX_BARE_WORDS and not line.endswith((".", "!", "?", ":"))
        if not is_item:
            break
        end += 1 + len(line)
    return end
