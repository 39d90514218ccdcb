import numpy as np

from tests.transforms.names.test_profiles import documents, profiles
from transforms.learn import sample
from transforms.learn.sample import Sample, draw, examples_of, highest, priorities
from transforms.models.encoder import embed


def test_the_same_terms_are_drawn_however_they_are_cut_into_blocks(models, monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_TERMS", 5)
    monkeypatch.setattr(sample, "EXAMPLE_TERMS", 8)
    every, judged = profiles(models, documents(f"we saw Place{n}" for n in range(40))), {"place7"}

    def drawn(count):
        blocks = [every.take(rows) for rows in np.array_split(np.arange(40), count)]
        best = highest(highest([priorities(block, judged)]) for block in blocks)
        parts = [draw(block, judged, best, models.embedder) for block in blocks]
        return Sample.of(parts), examples_of(parts)

    (one, examples), (many, other_examples) = drawn(1), drawn(13)
    names = [term.name for term in many.profiles.terms]
    assert one.profiles.terms == many.profiles.terms and len(names) == 5 and "Place7" in names
    assert examples.terms == other_examples.terms and len(examples.terms) == 8
    assert np.allclose(many.vectors, embed(names, models.embedder), atol=1e-3)
