"""Runs a job directly and on a cluster, and compares the tables.

    python -m benchmarks.on_cluster DATA discover|extract [--share 0.125] [--kill-after SECONDS]
    python -m benchmarks.on_cluster DATA discover|extract --prism [--method paper] [--share 0.05]
    python -m benchmarks.on_cluster DATA discover --runner=flink --flink_master=localhost:8081 \\
        --kill-after 60 --kill-command 'scripts/flink kill-task-manager'

With no runner's flags, the cluster is Prism, or else the tests' stand-in for Flink's job server.
"""

import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pyarrow as pa

from benchmarks.whole_runs import KNOWITALL, command_for, digest_tables, job_parser, measure
from tests.job_api_server import JobServer, job_server
from tests.prism import prism


def kill_worker(server: JobServer) -> None:
    while not (workers := server.workers()):
        time.sleep(0.1)
    workers[0].kill()


def main() -> None:
    parser = job_parser(__doc__)
    parser.add_argument("--share", type=float, default=0.125, help="of the input")
    parser.add_argument("--kill-after", type=float, metavar="SECONDS", help="when the cluster loses a worker")
    parser.add_argument("--kill-command", help="how a real cluster is made to lose one")
    parser.add_argument("--prism", action="store_true", help="Beam's own portable runner, which needs Go")
    args, flags = parser.parse_known_args()
    if args.kill_after and bool(flags) != bool(args.kill_command):
        parser.error("--kill-after takes a --kill-command on a real cluster, and only there")
    if args.prism and (flags or args.kill_after):
        parser.error("--prism takes no runner's flags and no --kill-after")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = Path(scratch)
        job = [*KNOWITALL, *command_for(args, args.share, folder), "--quiet"]
        corpus = Path(job[job.index("--corpus") + 1])
        print(f"input    {sum(len(pa.input_stream(path).read()) for path in corpus.iterdir()) / 1e6:6.1f} MB")
        cost, expected = measure([*job, "--out", folder / "direct"]), digest_tables(folder / "direct")
        print(f"direct   {cost.seconds:6.1f} s  {expected}", flush=True)
        lose_worker = partial(subprocess.run, args.kill_command, shell=True)
        if args.prism:
            flags = [*stack.enter_context(prism(folder)).flags, "--workers=2"]
        elif not flags:
            server = stack.enter_context(job_server(folder))
            flags, lose_worker = [*server.flags, "--workers=2"], partial(kill_worker, server)
        kill = threading.Timer(args.kill_after, lose_worker)
        if args.kill_after:
            kill.daemon = True
            kill.start()
        cost, found = measure([*job, *flags, "--out", folder / "cluster"]), digest_tables(folder / "cluster")
        print(f"cluster  {cost.seconds:6.1f} s  {found}")
        print(f"same tables: {found == expected}; a worker was killed: {kill.finished.is_set()}")
    raise SystemExit(found != expected)


if __name__ == "__main__":
    main()
