"""Every source of evidence. A new one is a module and an entry here; then fit the weights again."""

from transforms.evidence import boundaries, contexts, lists, pmi, precedent, reader, rules, statements

TERM_SOURCES = (reader, contexts, precedent, lists, boundaries)
"""Each has `measure`, which takes a TermView: many terms at once."""
FACT_SOURCES = (rules, pmi)
"""Each has `clues`, which takes a Dossier: one fact. Both methods use them."""

WORDS = {
    k: words for source in (*TERM_SOURCES, *FACT_SOURCES, statements) for k, words in source.WORDS.items()
}
"""For each clue, its part in a fact's contributions, and what `explain` calls it."""
