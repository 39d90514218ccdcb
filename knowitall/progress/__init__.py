"""Showing how far a job has come, at a terminal or in a notebook."""

import sys

from beam_pipelines.run.progress import Progress


def default_progress() -> Progress:
    """For the Python functions: a bar in a notebook, and silence anywhere else."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not hasattr(shell, "kernel"):
        return Progress()
    from knowitall.progress.notebook import NotebookProgress

    return NotebookProgress()
