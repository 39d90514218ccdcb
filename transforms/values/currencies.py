"""The signs of currencies, and their ISO codes."""

import re

# As shops print them, which is often not as CLDR has them.
CODES = {
    "€": "EUR", "£": "GBP", "₹": "INR", "₽": "RUB", "₺": "TRY", "₪": "ILS", "₩": "KRW", "₫": "VND",
    "₴": "UAH", "₸": "KZT", "฿": "THB", "₱": "PHP", "₦": "NGN", "US$": "USD", "CA$": "CAD", "C$": "CAD",
    "CDN$": "CAD", "AU$": "AUD", "A$": "AUD", "NZ$": "NZD", "HK$": "HKD", "NT$": "TWD", "S$": "SGD",
    "R$": "BRL", "MX$": "MXN", "Kč": "CZK", "zł": "PLN", "Ft": "HUF", "lei": "RON", "Lei": "RON",
    "лв": "BGN", "руб": "RUB", "грн": "UAH", "тг": "KZT", "TL": "TRY", "円": "JPY", "원": "KRW",
    "đ": "VND", "Rp": "IDR", "RM": "MYR", "euro": "EUR", "euros": "EUR", "Euro": "EUR",
    "б.р": "BYN", "د.إ": "AED", "ر.س": "SAR", "din": "RSD", "KČ": "CZK",
    "kn": "HRK", 'ש"ח': "ILS", "บาท": "THB", "Ksh": "KES", "KSh": "KES", "৳": "BDT", "₾": "GEL",
}  # fmt: skip
_AMBIGUOUS = (
    "$", "¥", "￥", "元", "kr", "Kr", "Rs", "RS", "р", "Fr", "S/", "dollars", "Dhs", "DH", "ريال", "تومان",
    ",-", ",–", ".-", ".–", ":-",
)  # fmt: skip
# Not all of ISO 4217: beside a number, most other codes are something else, as in TOP 10 or 12 AWG.
_ISO = """AED ARS AUD BDT BGN BHD BRL BYN CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HRK HUF IDR ILS INR ISK
JOD JPY KES KRW KWD KZT LKR MAD MXN MYR NGN NOK NZD OMR PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TND
TRY TWD UAH USD VND ZAR"""
COMMON_CODES = frozenset(_ISO.split())
SIGN = "|".join(
    re.escape(sign).replace(r"\$", r" ?\$") if len(sign) > 1 else re.escape(sign)
    for sign in sorted((*CODES, *_AMBIGUOUS, *_ISO.split()), key=len, reverse=True)
)
ANY_SIGN = re.compile(SIGN)
THREE_DECIMALS = re.compile("BHD|JOD|KWD|OMR")
"""Currencies of a thousand subunits."""


def currency_code(printed: str) -> str | None:
    """The ISO code, or the sign itself where several currencies share it."""
    if re.fullmatch("[A-Z]{3}", printed):
        return printed
    sign = ANY_SIGN.search(printed.lstrip(",.-–— "))
    return CODES.get(sign[0].replace(" ", ""), sign[0]) if sign else None
