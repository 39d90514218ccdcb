"""An engine's rate, kept by the one worker that asks it."""

import time

# Requests that leave an interval apart may arrive closer together than that.
_JITTER_SECONDS = 0.05


class EnginePacer:
    """Waits a whole interval before its first request too.

    An engine with a rate is asked by one worker at a time. That first wait is all it takes for the
    rate to hold from one worker, pipeline or resumed run to the next, with no shared clock.
    """

    def __init__(self, rate: float | None) -> None:
        self.interval = 1 / rate if rate else 0.0
        self._ready = time.monotonic() + self.interval
        self._started = 0.0
        self._quickest: float | None = None

    def __enter__(self) -> None:
        time.sleep(max(0.0, self._ready - time.monotonic()))
        self._started = time.monotonic()

    def __exit__(self, *_: object) -> None:
        # A request that was slow may have arrived late, so only the quickest round trip counts as waiting.
        ended = time.monotonic()
        took = ended - self._started
        waited = max(0.0, min(took, self._quickest or 0.0) - _JITTER_SECONDS)
        self._ready = ended + self.interval - waited
        self._quickest = min(took, self._quickest or took)

    def hold(self, seconds: float) -> None:
        self._ready = max(self._ready, time.monotonic() + seconds)
