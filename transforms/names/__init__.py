"""Terms: every name and noun phrase of a corpus, and how the text uses each."""
