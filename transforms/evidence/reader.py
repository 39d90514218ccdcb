"""What the pretrained models make of a term."""

import numpy as np

from transforms.evidence.terms import Measures, TermView

WORDS = {
    "answer": ("reader", "the kind of thing that the reader takes it for"),
    "likeness": ("reader", "how like it is to the reader's members"),
    "class_name": ("reader", "it is close to the class's own name"),
}


def measure(view: TermView) -> Measures:
    return {
        "answer": 4 * (view.answer - 0.5) * view.sampled,
        "likeness": 4 * (np.sqrt(view.likeness + 0.01) - 0.5) * view.sampled,
        "class_name": 5 * np.maximum(view.names_class - 0.6, 0),
    }
