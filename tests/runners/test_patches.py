"""Why Beam is changed in a few places. When a new Beam fails the test for one, that change can go."""

import inspect
import subprocess
import sys

import apache_beam as beam
import pytest
from apache_beam.runners.portability.abstract_job_service import UberJarBeamJob
from apache_beam.runners.portability.fn_api_runner import FnApiRunner, worker_handlers
from apache_beam.transforms import core, userstate
from apache_beam.utils import interactive_utils

from runners.notebooks import outside_interactive_beam
from runners.signatures import remember_signatures

COUNT_INSPECTIONS = """
import cProfile, pstats, sys
import apache_beam as beam
from runners.signatures import remember_signatures

if sys.argv[1:]:
    remember_signatures()
with cProfile.Profile() as profile, beam.Pipeline("FnApiRunner") as pipeline:
    _ = pipeline | beam.Create([1, 2]) | beam.Map(str)
print(pstats.Stats(profile).get_stats_profile().func_profiles["get_function_args_defaults"].ncalls)
"""


def test_no_option_or_subclass_can_keep_beams_ports_on_loopback():
    """The address is a literal, in a class that the runner reaches through two fixed names."""
    server = inspect.getsource(worker_handlers.GrpcServer.__init__)
    assert server.count("add_insecure_port(") == server.count("add_insecure_port('[::]:0')") == 4
    assert "= GrpcServer(" in inspect.getsource(worker_handlers.WorkerHandlerManager.get_worker_handlers)
    assert "= WorkerHandlerManager(" in inspect.getsource(FnApiRunner.run_stages)
    assert "'[::]:%s'" in inspect.getsource(UberJarBeamJob._start_artifact_service)


def test_in_a_notebook_beam_by_itself_turns_to_its_interactive_mode(monkeypatch):
    """No option prevents that, and its interactive modules cannot be imported beside this pandas."""
    monkeypatch.setattr(interactive_utils, "is_in_ipython", lambda: True)
    with outside_interactive_beam():
        _ = beam.Pipeline(FnApiRunner()) | beam.Impulse()
    with pytest.raises(AttributeError):
        _ = beam.Pipeline(FnApiRunner()) | beam.Impulse()


def test_beam_by_itself_inspects_the_same_methods_over_and_over():
    """Its hook for this is a method of a DoFn, but Map and Beam's own transforms make their own DoFns."""

    def inspections(*arguments):
        return int(subprocess.check_output([sys.executable, "-c", COUNT_INSPECTIONS, *arguments]))

    assert inspections() > 3 * inspections("remembered")


def test_remembered_signatures_are_those_that_beam_finds():
    class Own(beam.DoFn):
        def process(self, element, window=beam.DoFn.WindowParam):
            yield element

    remember_signatures()
    for _ in range(2):
        names, defaults = core.get_function_arguments(Own(), "infer_output_type")
        assert (names, defaults) == (["input_type"], [])
        names.clear()
    assert core.get_function_arguments(Own(), "process") == (["element", "window"], [beam.DoFn.WindowParam])


def test_a_users_dofn_is_still_known_to_have_state():
    seen = userstate.BagStateSpec("seen", beam.coders.VarIntCoder())

    class Counting(beam.DoFn):
        def process(self, element, state=beam.DoFn.StateParam(seen)):  # noqa: B008
            yield element

    class Wrapper(beam.DoFn):
        def __init__(self, inner):
            self.process = inner

    remember_signatures()
    dofns = [Wrapper(str), Counting(), Counting(), Wrapper(Counting().process), Wrapper(str)]
    assert list(map(userstate.is_stateful_dofn, dofns)) == [False, True, True, True, False]
