"""A worker process of the direct runner. `runners.pool` describes how the driver talks to it."""

import atexit
import gc
import json
import logging
import os
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from runners.garbage import collecting_seldom
from runners.settings import Order, hide_import_warning

_STATE_CACHE_BYTES = 100 * 2**20


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the driver's to handle.
    orders: queue.SimpleQueue[Order | None] = queue.SimpleQueue()
    threading.Thread(target=_read_orders, args=(orders,), daemon=True).start()
    # What a user's function prints must reach neither the report nor the command's results.
    report = os.fdopen(os.dup(1), "w", errors="backslashreplace")
    os.dup2(2, 1)

    def fail() -> NoReturn:
        with suppress(BrokenPipeError), report:
            report.write(traceback.format_exc())
        os._exit(1)

    try:
        with collecting_seldom():
            _serve(orders, fail)
    except Exception:
        fail()
    # The interpreter's own shutdown would spend half a second on freeing memory.
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os._exit(0)


def _read_orders(orders: queue.SimpleQueue[Order | None]) -> None:
    for line in sys.stdin:
        orders.put(json.loads(line))
    os._exit(1)


def _serve(orders: queue.SimpleQueue[Order | None], fail: Callable[[], NoReturn]) -> None:
    gc.disable()  # Imports make many objects and no garbage.
    hide_import_warning()
    import grpc
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.options.pipeline_options import PipelineOptions
    from apache_beam.runners.portability.fn_api_runner.worker_handlers import FNAPI_RUNNER_CAPABILITIES
    from apache_beam.runners.worker.sdk_worker import SdkHarness

    from runners.signatures import remember_signatures

    remember_signatures()
    gc.freeze()
    gc.enable()
    # Beam's threads raise when the driver hangs up, just before _read_orders ends the process.
    show = threading.excepthook
    threading.excepthook = lambda raised: isinstance(raised.exc_value, grpc.RpcError) or show(raised)

    class Harness(SdkHarness):
        def _execute(self, task: Callable[[], object], request: object) -> None:
            def fail_at_once() -> object:
                try:
                    return task()
                except BaseException:
                    fail()

            super()._execute(fail_at_once, request)

    while order := orders.get():
        logging.getLogger("apache_beam").setLevel(order["log_level"])
        FileSystems.set_options(PipelineOptions(order["beam_args"]))
        Harness(
            order["address"],
            worker_id=order["worker_id"],
            state_cache_size=_STATE_CACHE_BYTES,
            runner_capabilities=FNAPI_RUNNER_CAPABILITIES,
        ).run()
