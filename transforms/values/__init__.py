"""Dates, prices and numbers: where a page or a sentence prints one, and its normal form."""
