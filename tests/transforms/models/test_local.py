import os
import subprocess
import sys

import numpy as np

from schemas.focus import Focus
from transforms.learn.meaning import complete_focus
from transforms.models.encoder import embed, entailment
from transforms.models.filler import fill_blanks, load_vocabulary


def test_the_filler_knows_kinds_and_reads_a_mask_in_the_text_as_text(models):
    vocabulary = load_vocabulary(models.filler)
    ((_, (scores,), _),) = fill_blanks(
        [("We wrote <mask> and flew to Oslo. Several", " such as Oslo.")], models.filler
    )
    assert "cities" in [vocabulary.words[n] for n in np.argsort(-scores[vocabulary.tokens])[:3]]
    assert "river" in vocabulary.ordinary and "london" not in vocabulary.ordinary


def test_an_answer_does_not_depend_on_its_batch(models):
    texts = ["red apple", "green pear", "steel bridge"]
    vectors = embed(texts, models.embedder)
    assert (vectors[0] == embed(texts[:1], models.embedder)[0]).all()
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2]


def test_the_checker_tells_who_did_what_to_whom(models):
    text = "Pell, which Dorn acquired in 2012, makes pumps."
    right, wrong = entailment([(text, "Dorn bought Pell."), (text, "Pell bought Dorn.")], models.checker)
    assert right > 2 and wrong < -2


def test_a_stated_kind_of_class_wins_over_the_inferred(models):
    focus = Focus(
        classes={
            "Drug": None,
            "Metal": {"proper": True},
            "River": None,
            "Year": None,
            "Date": {"proper": False},
        }
    )
    classes = complete_focus(focus, models.filler).classes.values()
    assert [(c.proper, c.type) for c in classes] == [
        (False, None),
        (True, None),
        (True, None),
        (True, "date"),
        (False, None),
    ]


def test_a_failed_download_is_an_error_that_says_what_to_do(tmp_path):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub")}
    command = [sys.executable, "-m", "knowitall", "models", "--out", tmp_path / "models"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and "--models" in done.stderr and "Traceback" not in done.stderr
    assert not list((tmp_path / "models").glob("[!.]*"))
