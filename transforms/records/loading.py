"""An ontology, its functions and its model as workers find them: by path, loaded once a process."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import xxhash

from schemas.codec import from_row, to_row
from schemas.errors import InputError
from schemas.identity import content_id
from schemas.ontology import AttributeEvidence, Ontology, RecordEvidence
from schemas.ontology_model import CRF_FILE, MODEL_FILE, MODEL_FORMAT, TrainedModel
from transforms.records.expressions import load_functions
from transforms.records.extractor import Extractor
from transforms.storage import files

_FIGURES = {"name", "precision", "recall", "group"}


@dataclass(frozen=True)
class ExtractorSource:
    ontology: str
    """The path of the ontology as JSON, with its word lists read in."""
    digest: str
    """Of all that the paths hold, since a warm worker may meet the same paths again."""
    functions: str = ""
    """Python source."""
    model: str = ""
    spacy_model: str = ""
    embedder: str = ""


@lru_cache(maxsize=2)
def load_extractor(source: ExtractorSource) -> Extractor:
    ontology = Ontology.model_validate_json(files.read_bytes(source.ontology))
    extractor = Extractor(ontology, load_functions(source.functions))
    extractor.spacy_model, extractor.embedder = source.spacy_model, source.embedder
    if source.model:
        extractor.use_model(*read_model(source.model, ontology))
    return extractor


def digest_of_tests(ontology: Ontology) -> str:
    """Of what a model's figures are about. Figures, limits and word lists may change under a model."""

    def tests(evidence: Sequence[AttributeEvidence | RecordEvidence]) -> list[str]:
        return [piece.model_dump_json(exclude_defaults=True, exclude=_FIGURES) for piece in evidence]

    parts = [repr(sorted(ontology.patterns.items()))]
    for name, spec in ontology.classes.items():
        parts += [name, *tests(spec.evidence)]
        for attribute, declared in spec.attributes.items():
            parts += [attribute, declared.type, *tests(declared.evidence)]
    return content_id(*parts)


def digest_of_model(model: TrainedModel) -> str:
    """Runs store it, so the parts that a model may lack count only where it has them."""
    return content_id(repr(model), *(repr(part) for part in (model.lessons, model.labels) if part))


def digest_of_tagger(crf: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(crf) if crf else ""


def write_model(folder: str, model: TrainedModel, crf: bytes) -> None:
    if crf:
        files.write_bytes(files.join(folder, CRF_FILE), crf)
    files.write_json(files.join(folder, MODEL_FILE), to_row(model))


def read_model(folder: str, ontology: Ontology) -> tuple[TrainedModel, bytes]:
    path, tagger = files.join(folder, MODEL_FILE), files.join(folder, CRF_FILE)
    if not files.exists(path):
        raise InputError(
            f"--model {folder}: it has no {MODEL_FILE}. Name the folder that 'knowitall train' wrote."
        )
    try:
        row = files.read_json(path)
        model = from_row(TrainedModel, row) if row["format"] <= MODEL_FORMAT else None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: the file is damaged. Train the model again.") from error
    if model is None:
        raise InputError(f"--model {folder}: it is from a later release. Upgrade knowitall.")
    if model.ontology != digest_of_tests(ontology):
        raise InputError(
            f"--model {folder}: it was trained for other attributes or evidence than this ontology has. "
            "Train it again."
        )
    crf = files.read_bytes(tagger) if model.tagger and files.exists(tagger) else b""
    if digest_of_tagger(crf) != model.tagger:
        raise InputError(f"{tagger}: the file is missing or damaged. Copy the whole folder, or train again.")
    return model, crf
