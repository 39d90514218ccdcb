"""Models of format 1, which have figures for evidence that is no longer implied."""

from schemas.ontology import AttributeEvidence, AttributeSpec, Ontology
from schemas.ontology_model import TrainedModel


def as_trained_in_format_1(ontology: Ontology, model: TrainedModel) -> Ontology:
    """With the evidence written out that such a model weighed for an attribute that had none."""
    migrated = ontology.model_copy(deep=True)
    for class_name, spec in migrated.classes.items():
        for name, attribute in spec.attributes.items():
            if f"{class_name}.{name}" in model.first | model.second:
                attribute.evidence = attribute.evidence or _implied_evidence(name, attribute)
                attribute.description = None
    return migrated


def _implied_evidence(name: str, spec: AttributeSpec) -> list[AttributeEvidence]:
    label = f'"{name.replace("_", " ").strip() or name}"'
    evidence = [
        AttributeEvidence(name="its label", follows=f'{label} ":"', precision=0.9, group="label"),
        AttributeEvidence(name="its header", header=label, precision=0.9, group="label"),
        AttributeEvidence(name="its markup", markup=[f"*.{name}"], precision=0.9, group="label"),
    ]
    if spec.type in ("email", "phone"):
        evidence.append(AttributeEvidence(link="mailto" if spec.type == "email" else "tel", precision=0.95))
    if spec.type not in ("text", "number"):
        evidence.append(AttributeEvidence(typed=True, precision=0.8))
    return [piece for piece in evidence if (piece.precision or 0) > spec.prior] or evidence
