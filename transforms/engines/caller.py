"""Requests to one engine: paced, retried, and watched for signs that the engine is dead."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from schemas.errors import RunError
from schemas.search import Query
from transforms.engines.engine import Counter, Engine, Searcher
from transforms.engines.http import EngineUnusable
from transforms.engines.options import MAX_RETRIES, whole_option
from transforms.engines.pacing import EnginePacer
from transforms.fetch.retry import MAX_WAIT_SECONDS, RequestFailed, TransientFailure, with_retries

Item = TypeVar("Item")
Answer = TypeVar("Answer")

MAX_FAILURES_IN_A_ROW = 10
_MAX_DETAIL = 300
_HARMLESS = Query(("water",))


class Caller:
    def __init__(self, engine: Engine, attempts: int, backoff: float) -> None:
        self._engine, self._pacer = engine, EnginePacer(engine.limits.rate)
        self._attempts = 1 + whole_option(engine.spec, "retries", attempts - 1, 0, MAX_RETRIES)
        self._backoff = max(backoff, self._pacer.interval)
        self._failures = 0

    def call(self, request: Callable[[], Answer]) -> Answer:
        """Raises RequestFailed if this request fails, and RunError if it seems that all would."""
        try:
            answer = self._retried(request)
        except RequestFailed as failure:
            if isinstance(failure, TransientFailure) or failure.reason.startswith("HTTP status"):
                self._require_alive(failure)
            raise
        self._failures = 0
        return answer

    def call_or_stop(self, request: Callable[[], Answer]) -> Answer:
        """For a request without which the run cannot go on."""
        try:
            return self._retried(request)
        except RequestFailed as failure:
            raise self._stop(f"it does not answer ({failure}). Check that it is running.") from None

    def require_answer(self) -> None:
        """A harmless request tells a dead engine from a query that it cannot answer."""
        self.call_or_stop(self._harmless_request)

    def call_for_each(
        self, request: Callable[[Sequence[Item]], Sequence[Answer | RequestFailed]], items: Sequence[Item]
    ) -> list[Answer | RequestFailed]:
        """For a request whose items fail one by one. Only those that failed are sent again."""
        answers: dict[int, Answer | RequestFailed] = {}
        pending = list(range(len(items)))

        def attempt() -> None:
            given = dict(zip(pending, request([items[place] for place in pending]), strict=True))
            answers.update(given)
            failed = {place: it for place, it in given.items() if isinstance(it, TransientFailure)}
            pending[:] = failed
            if len(failed) == len(given):
                raise next(iter(failed.values()))

        # An attempt that answers some of the items is a success, so it uses up no retry.
        while pending:
            try:
                self.call(attempt)
            except RequestFailed as failure:
                answers.update(dict.fromkeys(pending, failure))
                break
        ordered = (answers[place] for place in range(len(items)))
        return [self._without_key(it) if isinstance(it, RequestFailed) else it for it in ordered]

    def _retried(self, request: Callable[[], Answer]) -> Answer:
        try:
            return with_retries(lambda: self._once(request), self._attempts, self._backoff, self._pacer.hold)
        except TransientFailure as failure:
            if failure.retry_after > MAX_WAIT_SECONDS:
                raise self._stop(
                    f"it asks for a wait of {failure.retry_after:,.0f} s. Its quota may be used up."
                ) from None
            self._pacer.hold(failure.retry_after)
            raise

    def _once(self, request: Callable[[], Answer]) -> Answer:
        try:
            with self._pacer:
                return request()
        except EngineUnusable as error:
            raise self._stop(self._scrub(str(error))) from None
        except RequestFailed as failure:
            raise self._without_key(failure) from None
        except (KeyError, IndexError, TypeError, AttributeError) as error:
            detail = self._scrub(f"not the expected fields: {error!r}")
            raise TransientFailure("unreadable reply", detail) from None

    def _require_alive(self, failure: RequestFailed) -> None:
        self._failures += 1
        if self._failures >= MAX_FAILURES_IN_A_ROW:
            raise self._stop(f"{self._failures} requests in a row have failed ({failure}).") from None
        self.require_answer()

    def _harmless_request(self) -> None:
        if isinstance(self._engine, Searcher):
            self._engine.search(_HARMLESS, 0, "")
        elif isinstance(self._engine, Counter):
            (answer,) = self._engine.count([_HARMLESS])
            if isinstance(answer, RequestFailed):
                raise answer

    def _without_key(self, failure: RequestFailed) -> RequestFailed:
        detail = self._scrub(failure.detail)
        if isinstance(failure, TransientFailure):
            return TransientFailure(failure.reason, detail, failure.retry_after)
        return RequestFailed(failure.reason, detail)

    def _scrub(self, text: str) -> str:
        """A server may repeat a request's headers in its complaint."""
        if key := self._engine.key:
            for secret in (*(it.split()[-1] for it in self._engine.credentials(key).values()), key):
                text = text.replace(secret, "[key]")
        return "".join(c if c.isprintable() else " " for c in text[:_MAX_DETAIL])

    def _stop(self, message: str) -> RunError:
        return RunError(f"engine {self._engine.spec.label}: {message} The same command goes on from here.")
