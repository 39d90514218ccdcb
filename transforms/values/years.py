"""Whether four digits in prose are a year or a count, by the words around them."""

import re

from transforms.values.places import GAP, TO, Place


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


UNITS = _words(
    """% percent km m cm mm nm ft mi kg g mg ml lb lbs oz ha cc hp rpm mph MW kW GW Hz kHz MHz GHz MB GB sq °
    metre metres meter meters kilometre kilometres kilometer kilometers mile miles foot feet yards inches
    acre acres hectare hectares ton tons tonne tonnes pounds kilograms grams litres liters gallons degrees
    square cubic years months weeks days hours minutes seconds times"""
)
_COUNTED = _words(
    """people men women children persons inhabitants residents households employees workers staff personnel
    students pupils soldiers troops members passengers patients copies species pages words votes seats
    aircraft cattle sheep"""
)
_DATED = _words("elections seasons championships playoffs finals rankings editions riots protests attacks")
_NOT_PLURAL = _words(
    """as is was has does his its this thus us plus versus vs towards onwards afterwards besides perhaps
    always sometimes whereas series census news says"""
)
_OF_TIME = _words("in since until till during before after circa c. ca. born died year early late mid")
_DETERMINERS = _words("the a an his her its their our my this")
_OF_AMOUNT = _words("than nearly approximately roughly almost some over only least estimated employs")
_OF_A_SPAN = ("by", "from", "of", "to", "–")
_ROUGHLY = _words("about around")
_OF_LABEL = _words("no. no number # p. pp. page room flight route highway box suite model isbn resolution")
_MEASURED = re.compile(
    r"\b(?:population|total|capacity|crowd|attendance|enrollment|workforce|staff|average|score)"
    r" (?:of|was|is)(?: about| around)? $"
)
_NEXT = re.compile(rf"(?:({TO})[0-9],?[0-9]{{3}})?(?:{GAP}|(-))?([^\W\d]++|[%°+])")


def is_like_year(digits: str) -> bool:
    return len(digits) == 4 and "1000" <= digits <= "2100" and digits.isascii() and digits.isdecimal()


def next_word(text: str, end: int) -> str:
    found = _NEXT.match(text, end)
    return found[3] if found and not found[1] else ""


def is_plural(word: str) -> bool:
    if word in _COUNTED:
        return True
    return word[-1:] == "s" and word.islower() and word not in _NOT_PLURAL and word[-2:] not in ("ss", "us")


def is_counting(number: int, word: str) -> bool:
    """Whether a number that could end a date belongs to the next word, as in "On 5 May 1500 men left"."""
    return word in UNITS or (is_plural(word) and (number < 1000 or (number % 100 == 0 and number < 1900)))


def follows_time_word(place: Place) -> bool:
    return _last_word(place) in _OF_TIME


def kind_of_four_digits(place: Place, number: int) -> str | None:
    """Either "date" or "number", or None where it could be both or is a label."""
    last, found = _last_word(place), _NEXT.match(place.text, place.end)
    in_range, hyphen, word = found.groups() if found else (None, None, "")
    is_round = number % 100 == 0
    if last in _OF_LABEL:
        return None
    if last in _OF_TIME and (in_range or word not in UNITS):
        return None if not in_range and is_counting(number, word) else "date"
    if word in UNITS or word == "+" or number == 1000:
        return "number"
    if hyphen and word.islower() and word not in ("era", "present", "born"):
        return "number" if is_round else None
    if word in _DATED and not is_round:
        return "date"
    if last in _OF_AMOUNT:
        return "number" if is_round or is_plural(word) else None
    if last in ("of", "was", "is", "about", "around") and _MEASURED.search(place.before):
        return "number"
    if not is_plural(word):
        is_doubtful = last in _ROUGHLY or (number < 1800 and last not in _OF_A_SPAN)
        return None if is_round and is_doubtful and not place.text.startswith("–", place.end) else "date"
    if last in _DETERMINERS or last.endswith(("'s", "’s")):
        return None if is_round and (number < 1900 or word in _COUNTED) else "date"
    if word in _COUNTED or (is_round and (number < 1900 or last in _ROUGHLY)):
        return "number" if is_round or last not in ("by", "from") else None
    return "date" if last in ("by", "from") or (in_range and not is_round) else None


def _last_word(place: Place) -> str:
    return place.words[-1].lower().strip('("“[-') if place.words else ""
