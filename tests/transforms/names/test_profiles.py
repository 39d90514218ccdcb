import random

import numpy as np

from schemas.corpus import Document
from schemas.identity import content_id
from schemas.mentions import Mention
from transforms.names import thinning
from transforms.names.profiles import BESIDE, Profiler, Profiles, key_hash
from transforms.names.thinning import MAX_USES, Thinner, uses_by_key
from transforms.names.uses import Scanner, rule_line


def documents(texts, site=""):
    return [Document(content_id(text), "", "", site, text) for text in texts]


def blocks(models, every):
    thinner, scanner = Thinner(), Scanner(models.filler)
    return [block for _, block in thinner.blocks((scanner.lines(d, thinner.wants) for d in every), 1)]


def profiles(models, every, per_site=99):
    profiler = Profiler(models.filler, {"port": ["City"]}, True, per_site)
    return profiler.profiles(
        t for senses in uses_by_key(blocks(models, every)) for t in profiler.worth_profiling(senses)
    )


def test_the_sample_of_uses_and_the_count_do_not_depend_on_order_or_batches(models, monkeypatch):
    every = documents(f"In {n} we saw Oslo, and left Oslo for Place{n % 7}." for n in range(300))
    whole = list(uses_by_key(blocks(models, every)))
    monkeypatch.setattr(thinning, "_BATCH_LINES", 60)
    random.Random(0).shuffle(every)
    assert list(uses_by_key(blocks(models, every[:120]) + blocks(models, every[120:]))) == whole
    ((uses, count),) = next(senses for senses in whole if senses[0][0][0].key == "oslo")
    assert (len(uses), count) == (MAX_USES, 300)


def test_a_template_is_one_wording_and_a_site_a_few(models):
    (term,) = profiles(models, documents(f"we saw Oslo on day {n}" for n in range(9))).terms
    assert (term.documents, term.wordings) == (9, 1)
    varied = [f"we {verb} Oslo" for verb in ("saw", "left", "like", "reached", "drew")]
    assert [profiles(models, documents(varied, site), 2).terms[0].wordings for site in ("a.org", "")] == [
        2,
        5,
    ]


def test_a_name_beside_an_office_is_as_whole_as_one_that_stands_alone(models):
    def signs(text):
        made = profiles(models, documents([text]))
        return {term.name: row.tolist() for term, row in zip(made.terms, made.signs, strict=True)}

    beside, alone = signs("so Ida Park is CEO of Norlen."), signs("so Ida Park is head of Norlen.")
    assert [beside[name] for name in alone] == list(alone.values())


def test_a_profile_has_its_list_its_class_word_and_survives_storage(models):
    made = profiles(models, documents(["He knows Oslo, Lima and Rome. We like the port Vigo."]))
    stored = Profiles.from_bytes(made.to_bytes())
    assert stored.terms == made.terms and np.allclose(stored.features.data, made.features.data, atol=1e-2)
    rows = {term.name: row for row, term in enumerate(stored.terms)}
    assert [rows["Oslo"], BESIDE, key_hash("lima")] in stored.links.tolist()
    assert [term.name for term in stored.terms if term.called] == ["Vigo"]


def test_a_name_before_a_class_word_in_the_plural_is_not_called_that(models):
    profiler = Profiler(models.filler, {"port": ["City"], "ports": ["City"]}, True, 99)
    senses = uses_by_key(blocks(models, documents(["We like the Vigo port, and the Hansa ports."])))
    made = profiler.profiles(term for each in senses for term in profiler.worth_profiling(each))
    assert {term.name: term.called for term in made.terms} == {"Vigo": ["City"], "Hansa": []}


def test_a_class_that_rules_seldom_find_a_name_for_is_not_crowded_out(models):
    def found(kind, number):
        sentence = f"places such as Chile, {number}"
        return Mention("", kind, ("Chile",), ("Chile",), "rule", f"{number:04}", "", "", sentence, 15, 20)

    mentions = [*(found("Country", number) for number in range(5 * MAX_USES)), found("City", 9999)]
    ((_, block),) = Thinner().blocks([[rule_line(mention, True) for mention in mentions]], 1)
    profiler = Profiler(models.filler, {}, True, 99)
    (term,) = profiler.profiles(profiler.worth_profiling(next(uses_by_key([block])))).terms
    assert term.ruled.keys() == {"City", "Country"}
