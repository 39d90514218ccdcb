"""Runs a knowitall command's own functions in a plain process pool, as the yardstick for Beam's overhead.

    python -m benchmarks.plain_pool discover ... --out RUN

Beam only describes which function feeds which. Chains of them are called directly, a free process
takes the next piece of work, and groups are gathered in a dict. The last line of output gives the
seconds and CPU seconds that this took, less those spent on importing Beam and on the description,
and the bytes that passed between stages, which a runner would shuffle.
"""

import gc
import os
import pickle
import shutil
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from multiprocessing import get_context

for _name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"):
    os.environ.setdefault(_name, "1")

import apache_beam as beam  # noqa: E402
import numpy as np  # noqa: E402
from apache_beam.internal import pickler, util  # noqa: E402
from apache_beam.pvalue import AsDict, AsSingleton, TaggedOutput  # noqa: E402
from apache_beam.utils.windowed_value import WindowedValue  # noqa: E402

from runners import launcher, pool  # noqa: E402
from runners.settings import usable_cores  # noqa: E402

_TASKS_A_WORKER = 4
_WHOLE = (beam.CombinePerKey, beam.Reshuffle, beam.GroupByKey)


class Call:
    """Calls a function on each element, and hands the results on."""

    def __init__(self, function, args, kwargs, targets):
        self.function, self.args, self.kwargs, self.targets = function, args, kwargs, targets

    def start(self):
        self.function.setup()
        self.function.start_bundle()
        for target in self._all_targets():
            target.start()

    def add(self, element):
        self._hand_on(self.function.process(element, *self.args, **self.kwargs))

    def finish(self):
        self._hand_on(self.function.finish_bundle())
        return [gathered for target in self._all_targets() for gathered in target.finish()]

    def _all_targets(self):
        return [target for targets in self.targets.values() for target in targets]

    def _hand_on(self, results):
        for result in results or ():
            tag, value = (result.tag, result.value) if isinstance(result, TaggedOutput) else (None, result)
            for target in self.targets.get(tag, ()):
                target.add(value.value if isinstance(value, WindowedValue) else value)


class Gather:
    """Keeps elements for a later stage; with a combiner, only each key's running total."""

    def __init__(self, name, combiner=None):
        self.name, self.combiner = name, combiner

    def start(self):
        self.elements, self.totals = [], {}

    def add(self, element):
        if not self.combiner:
            return self.elements.append(element)
        key, value = element
        total = self.totals[key] if key in self.totals else self.combiner.create_accumulator()
        self.totals[key] = self.combiner.add_input(total, value)
        return None

    def finish(self):
        return [(self.name, self.elements or list(self.totals.items()))]


def run_task(task):
    stage, elements = pickler.loads(task[0]), task[1]
    stage.start()
    for element in elements:
        stage.add(element)
    return pickle.dumps(stage.finish())


class _Pass(beam.DoFn):
    def process(self, element):
        yield element


def _steps(node):
    if node.parts and not isinstance(node.transform, _WHOLE):
        return [step for part in node.parts for step in _steps(part)]
    return [node] if any(output.producer is node for output in node.outputs.values()) or node.parts else []


def _starts_stage(step):
    return bool(step.side_inputs) or isinstance(step.transform, (*_WHOLE, beam.Impulse))


def execute(pipeline, processes, workers):
    steps, gathered, moved = _steps(pipeline._root_transform()), defaultdict(list), 0

    def call(step, sides=()):
        targets = {None if tag == "None" else tag: readers(out) for tag, out in step.outputs.items()}
        if not isinstance(step.transform, beam.ParDo) or isinstance(step.transform, beam.WindowInto):
            return Call(_Pass(), (), {}, targets)
        args, kwargs = util.insert_values_in_args(step.transform.args, step.transform.kwargs, sides)
        return Call(step.transform.fn, args, kwargs, targets)

    def readers(collection):
        found = []
        for step in steps:
            combiner = step.transform.fn if isinstance(step.transform, beam.CombinePerKey) else None
            if any(each is collection for each in step.inputs):
                found.append(Gather(step.full_label, combiner) if _starts_stage(step) else call(step))
            sides = enumerate(step.side_inputs)
            found += [Gather((step.full_label, i)) for i, side in sides if side.pvalue is collection]
        return found

    for step in filter(_starts_stage, steps):
        elements = _first_elements(step.transform, gathered.pop(step.full_label, []))
        sides = [gathered.pop((step.full_label, i), []) for i in range(len(step.side_inputs))]
        sides = list(map(_viewed, step.side_inputs, sides))
        stage, count = pickler.dumps(call(step, sides)), min(len(elements), workers * _TASKS_A_WORKER)
        for results in processes.imap_unordered(
            run_task, [(stage, elements[i::count]) for i in range(count)]
        ):
            moved += len(results)
            for name, values in pickle.loads(results):
                gathered[name] += values
    return moved


def _viewed(side, elements):
    if isinstance(side, AsSingleton):
        return elements[0]
    return dict(elements) if isinstance(side, AsDict) else elements


def _first_elements(transform, elements):
    if isinstance(transform, beam.Impulse):
        return [b""]
    if not isinstance(transform, beam.GroupByKey | beam.CombinePerKey):
        return elements
    groups = defaultdict(list)
    for key, value in elements:
        groups[key].append(value)
    if isinstance(transform, beam.GroupByKey):
        return list(groups.items())
    return [
        (key, transform.fn.extract_output(transform.fn.merge_accumulators(v))) for key, v in groups.items()
    ]


def _clocks():
    return np.array([time.monotonic(), sum(os.times()[:4])])


def main():
    from knowitall import cli

    started, workers = _clocks(), usable_cores()
    describing, moved = [], []

    @contextmanager
    def pipeline(self, name):
        before = _clocks()
        described = beam.Pipeline(launcher.FnApiRunner(), self._options)
        shutil.rmtree(described.local_tempdir)
        yield described
        describing.append(_clocks() - before)
        moved.append(execute(described, processes, workers))

    launcher.DirectLauncher.pipeline = pipeline
    pool.WorkerPool.grow = lambda *_: None
    gc.freeze()
    with get_context("fork").Pool(workers) as processes:
        status = cli.main(sys.argv[1:])
    print(*(_clocks() - started - sum(describing)), sum(moved))
    return status


if __name__ == "__main__":
    sys.exit(main())
