"""Learning from labelled pages: examples for the CRF, and then the figures of all evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from schemas.corpus import Page
from schemas.identity import hash64
from schemas.ontology_model import Estimates, SiteLesson
from transforms.records.alignment import Alignment, Labels, align
from transforms.records.estimation import Observation, estimate
from transforms.records.extractor import Extractor, PageReading
from transforms.records.features import sequences
from transforms.records.lessons import learn_labels, learn_lessons
from transforms.records.scoring import trained_scorer
from transforms.records.tagger import Tagger
from transforms.records.tags import OUTSIDE

FOLDS = 3
"""The classifier is judged on sites that it was not trained on, or it would look perfect."""

# Of the stretches of a page with no label in them, one in this many is trained on.
_UNLABELLED_ONE_IN = 2
# Keeps one site with very many values from deciding the figures for all sites.
_VALUES_PER_SITE = 30
_TEMPTING_CONFIDENCE = 0.2


@dataclass(frozen=True, slots=True)
class TaggedSequence:
    url: str
    start: int
    fold: int
    features: tuple[str, ...]
    """Each token's, joined by tabs."""
    tags: tuple[str, ...]


def assign_folds(sites: Mapping[str, str]) -> dict[str, int]:
    """The fold of each URL, given its site. Sites stay whole if there are enough of them."""
    units = sites if len(set(sites.values())) >= FOLDS else {url: url for url in sites}
    sizes, loads, folds = Counter(units.values()), [0] * FOLDS, {}
    for unit in sorted(sizes, key=lambda unit: (-sizes[unit], hash64(unit))):
        folds[unit] = fold = loads.index(min(loads))
        loads[fold] += sizes[unit]
    return {url: folds[unit] for url, unit in units.items()}


def tagged_sequences(
    extractor: Extractor, reading: PageReading, labels: Labels, fold: int
) -> Iterator[TaggedSequence]:
    features = extractor.features(reading)
    tags = align(reading, labels).tags({a.label for a in extractor.attributes if a.asks_classifier})
    for start, end in sequences(reading.view):
        own = tuple(tags[start:end])
        if start == 0 or set(own) != {OUTSIDE} or hash64(labels.url, str(start)) % _UNLABELLED_ONE_IN == 0:
            yield TaggedSequence(labels.url, start, fold, tuple(map("\t".join, features.of(start, end))), own)


@dataclass(frozen=True)
class Calibration:
    first: dict[str, Estimates]
    second: dict[str, Estimates]
    lessons: tuple[SiteLesson, ...]
    labels: dict[str, tuple[str, ...]]
    counts: dict[str, int]


def calibrate(
    extractor: Extractor,
    sites: Iterable[Sequence[Page]],
    labels: Mapping[str, Labels],
    taggers: Mapping[str, Tagger],
) -> Calibration:
    """`taggers` has, by URL, a classifier that has not seen that page."""
    groups: list[list[tuple[PageReading, Alignment]]] = []
    for pages in sites:
        groups.append([])
        for reading in extractor.open(pages):
            if isinstance(reading, PageReading):
                url = reading.view.page.url
                for pool in reading.pools.values():
                    pool.score(pool.attribute.written)
                groups[-1].append((reading, align(reading, labels[url])))
                extractor.classify(reading, taggers.get(url))
    aligned = [pair for group in groups for pair in group]
    whole = [pair for pair in aligned if pair[1].is_whole]
    first = _estimate_attributes(extractor, whole)
    scorers = {label: trained_scorer(estimates) for label, estimates in first.items()}
    for group in groups:
        for reading, _ in group:
            extractor.parse(reading, scorers)
        extractor.induce([reading for reading, _ in group])
    second = _estimate_attributes(extractor, whole)
    second |= _estimate_classes(extractor, whole, labels, second)
    counts = {
        "labelled_pages": len(aligned),
        "values_found": sum(alignment.found for _, alignment in aligned),
        "values_not_found": sum(alignment.missing for _, alignment in aligned),
    }
    lessons = tuple(learn_lessons(extractor.attributes, aligned))
    return Calibration(first, second, lessons, learn_labels(extractor.attributes, aligned), counts)


def _estimate_attributes(
    extractor: Extractor, aligned: Sequence[tuple[PageReading, Alignment]]
) -> dict[str, Estimates]:
    estimates = {}
    # Derived evidence keeps its weights: a few sites would fit them to themselves, at the cost of all others.
    for attribute in (each for each in extractor.attributes if each.spec.learn and not each.is_derived):
        observations = _observe(attribute.label, aligned)
        if found := estimate(attribute.written, observations):
            estimates[attribute.label] = found
    return estimates


def _observe(label: str, aligned: Sequence[tuple[PageReading, Alignment]]) -> dict[Observation, float]:
    """Repeats teach little: a site's n mentions of one value count as √n, and each site has a limit."""
    has_sites = len({reading.view.page.site for reading, _ in aligned}) >= FOLDS
    by_site = defaultdict(list)
    for reading, alignment in aligned:
        page = reading.view.page
        for c in reading.pools[label].candidates:
            formatting = c.formatting.log_odds if c.formatting else 0
            observation = Observation(alignment.is_right(c), tuple(c.outcomes), c.confidence, formatting)
            by_site[(has_sites and page.site) or page.url].append((c.value.key, observation))
    counted: dict[Observation, float] = defaultdict(float)
    for seen in by_site.values():
        repeats = Counter(key for key, _ in seen)
        weighed = [(observation, repeats[key] ** -0.5) for key, observation in seen]
        values = sum(w for o, w in weighed if o.right or (o.confidence or 0) > _TEMPTING_CONFIDENCE)
        for observation, weight in weighed:
            counted[observation] += weight * _VALUES_PER_SITE / max(values, _VALUES_PER_SITE)
    return counted


def _estimate_classes(
    extractor: Extractor,
    aligned: Sequence[tuple[PageReading, Alignment]],
    labels: Mapping[str, Labels],
    attributes: Mapping[str, Estimates],
) -> dict[str, Estimates]:
    """Only labels that group values can say which groups are right."""
    grouped = [set(record) for page in labels.values() for record in page.records if len(record) > 1]
    learnable = [
        each
        for each in extractor.classes
        if each.evidence
        and each.spec.per_page == "many"
        and any(len(r & set(each.attributes)) > 1 for r in grouped)
    ]
    scorers = {label: trained_scorer(estimates) for label, estimates in attributes.items()}
    observations = defaultdict(list)
    for reading, alignment in aligned if learnable else ():
        extractor.parse(reading, scorers)
        for instance in reading.parse.considered:
            # Wrong values are the attributes' business. The class judges how right ones are grouped.
            members = [member for member in instance.members if member.attribute.label in attributes]
            if len(members) > 1 and all(map(alignment.is_right, members)):
                observation = Observation(alignment.are_one_record(members), instance.outcomes)
                observations[instance.record_class.name].append(observation)
    estimates = {each.name: estimate(each.written, Counter(observations[each.name])) for each in learnable}
    return {name: found for name, found in estimates.items() if found}
