"""A made extract run that has the ontology by which corrections are read."""

import json

from knowitall.results.folder import Folder
from knowitall.review.corrections import record_verdicts
from tests.made_runs import CLASSES, RECORDS, records_run


def correctable_run(path, records=RECORDS):
    run = records_run(path, records)
    classes = {
        name: {"attributes": {attribute: {"type": own["type"]} for attribute, own in attributes.items()}}
        for name, attributes in CLASSES.items()
    }
    (run / "state").mkdir()
    (run / "state" / "ontology.json").write_text(json.dumps({"classes": classes}))
    return run


def right_texts(run):
    """By the first text that extract had, what each judged record really has."""
    return {
        (verdict.found or verdict.right)[0].text: [f"{own.name}={own.text}" for own in verdict.right]
        for verdict in record_verdicts(Folder(str(run))).values()
    }
