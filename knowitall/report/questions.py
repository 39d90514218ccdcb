"""What the report's queue asks about each class or relation."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowitall.review.queue import draw_from, most_worth_asking
from knowitall.review.sampling import in_turn, sample_name
from schemas.codec import Row
from schemas.verdicts import Stratum

TELLING = 50
SAMPLE = 50


def questions(
    rows: pa.Table, predicate: str, floor: float, generation: int, stored: Sequence[Stratum]
) -> Row:
    """The numbers of the most telling rows, and those of a random sample, each in the order of asking.

    The sample is the one that `review --sample` draws, so a review that began there goes on here.
    """
    columns = {"predicate", "arguments", "probability", "verdict", "standalone"}.intersection(
        rows.column_names
    )
    own = rows.select(sorted(columns)).append_column("row", pa.array(np.arange(len(rows))))
    own = own.filter(pc.equal(own["predicate"], predicate))
    earlier = [stratum for stratum in stored if stratum.predicate == predicate]
    strata = draw_from(own, max(SAMPLE, len(in_turn(earlier))), floor, generation)
    name = sample_name(strata) if strata else ""
    drawn = in_turn(strata)
    first_names = pa.array([names[0] for names in drawn], pa.string())
    likely = own.filter(pc.is_in(pc.list_element(own["arguments"], 0), first_names)).to_pylist()
    numbers = {tuple(row["arguments"]): row["row"] for row in likely}
    return {
        "telling": most_worth_asking(own.filter(own["verdict"].is_null()), TELLING)["row"].to_pylist(),
        "sample": {
            "name": name,
            "rows": [numbers[names] for names in drawn],
            "bands": [{"low": band.low, "population": band.population} for band in strata],
            "stored": len(in_turn(earlier)) if earlier and sample_name(earlier) == name else 0,
        },
    }
