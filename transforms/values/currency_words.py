"""What English prose calls currencies. The names, codes and symbols are CLDR's, by way of Babel."""

import re
from dataclasses import dataclass
from functools import cache

from transforms.values.currencies import CODES, COMMON_CODES

# The short forms, which CLDR lacks. One that several currencies share is its own unit.
_SIGNS = {
    "$": "USD", "U.S.$": "USD", "Can$": "CAD", "Cdn$": "CAD", "AUS$": "AUD", "SG$": "SGD", "GB£": "GBP",
    "UK£": "GBP", "JP¥": "JPY", "RMB": "CNY", "Rs": "Rs", "Rs.": "Rs", "₨": "Rs", "¥": "¥", "￥": "¥",
}  # fmt: skip
_NAMES = {
    "dollar": "USD", "u.s. dollar": "USD", "american dollar": "USD", "united states dollar": "USD",
    "pound sterling": "GBP", "pounds sterling": "GBP", "sterling": "GBP", "yen": "JPY", "yuan": "CNY",
    "renminbi": "CNY", "rmb": "CNY", "baht": "THB", "rand": "ZAR", "ringgit": "MYR", "rupiah": "IDR",
    "naira": "NGN", "zloty": "PLN", "forint": "HUF", "shekel": "ILS", "reais": "BRL", "korean won": "KRW",
    "russian rouble": "RUB", "deutsche mark": "DEM", "rupee": "Rs", "rouble": "rubles",
}  # fmt: skip
_SHARED = (
    "pesos", "francs", "rubles", "dinars", "dirhams", "riyals", "rials", "shillings", "guilders", "pesetas",
    "kronor", "kroner", "lire", "lira",
)  # fmt: skip
# They are also words, names and products.
_DOUBTFUL = frozenset(("ARS", "COP", "MAD", "PEN", "PHP", "RON", "RUB", "SAR", "TRY", "RM", "TL", "Ft"))


@dataclass(frozen=True)
class CurrencyWords:
    signs: dict[str, str]
    """The unit of each symbol and code."""
    sure_signs: frozenset[str]
    """Those that mean money beside any number. The rest do so only beside a large one."""
    names: dict[str, str]
    """The unit of each name, in lower case."""
    first_words: frozenset[str]
    """Of the names."""


@cache
def currency_words() -> CurrencyWords:
    from babel import Locale
    from babel.numbers import get_currency_name

    english = Locale("en")
    # The X codes are metals and units of account, but for four.
    codes = sorted(
        it for it in map(str, english.currencies) if it[0] != "X" or it in ("XAF", "XCD", "XOF", "XPF")
    )
    symbols = {
        sign: code for code, sign in english.currency_symbols.items() if sign != code and code in codes
    } | CODES
    symbols = {sign: code for sign, code in symbols.items() if not sign.islower()} | _SIGNS
    names = {spelling: name for name in _SHARED for spelling in (name, name.removesuffix("s"))}
    names |= {spelling: unit for name, unit in _NAMES.items() for spelling in (name, f"{name}s")}
    for code in codes:
        for count in (1, 2):
            # A name with brackets is that of a currency's earlier issue.
            if re.fullmatch(r"[\w .-]+", name := get_currency_name(code, count, english).lower()):
                names[name] = code
    return CurrencyWords(
        {code: code for code in codes} | symbols,
        (COMMON_CODES | frozenset(symbols)) - _DOUBTFUL,
        names,
        frozenset(name.split()[0] for name in names),
    )
