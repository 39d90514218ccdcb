"""The sources of evidence, and the one combiner that turns their clues into a probability."""
