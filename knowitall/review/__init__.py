"""Judging facts and records, and estimating precision from a reviewed sample."""
