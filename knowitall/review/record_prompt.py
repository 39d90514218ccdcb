"""A record as a question at the terminal."""

from collections.abc import Mapping
from dataclasses import replace

from knowitall.results.counts import shown_probability
from knowitall.results.folder import Folder
from knowitall.results.text import heading, marked, note, source_name, styled
from knowitall.review.drafts import SEPARATOR, Draft
from knowitall.review.prompt import Question, read_line
from knowitall.review.session import CLEARED, CORRECTED, OUTCOMES
from knowitall.review.store import save_record_verdicts
from knowitall.review.values import RunPages, plain
from knowitall.terminal import printable
from schemas.codec import Row
from schemas.errors import InputError
from schemas.verdicts import RecordVerdict

_MARGIN = 30
_NONE = "-"


def outcome_of(verdict: RecordVerdict | None) -> str:
    if verdict is None:
        return CLEARED
    return CORRECTED if verdict.right and not verdict.accepted else OUTCOMES[verdict.accepted]


class RecordQuestion(Question):
    keys: Mapping[str, str] = {"y": "accept", "n": "reject", "c": "correct", **Question.keys}

    def __init__(
        self, folder: Folder, pages: RunPages, record: Row, draft: Draft, before: RecordVerdict | None
    ) -> None:
        self._folder, self._pages, self._record = folder, pages, record
        self._draft, self._first_draft, self._before = draft, draft, before

    def show(self, place: str) -> None:
        record, draft = self._record, self._draft
        kind = "value standing alone" if record["standalone"] else "record"
        earlier = f", {outcome_of(self._before)} before" if self._before else ""
        probability = shown_probability(record["probability"])
        print(f"{place}  {heading(record['class'])} {kind}  (probability {probability}{earlier})")
        page, lines = self._pages.page(record["url"]).text, []
        for number, name in enumerate(draft.attributes, 1):
            shown = [
                printable(value.text)
                if value.start is None
                else marked(page, value.start, value.end or 0, _MARGIN)
                for value in draft.values(name)
            ]
            lines += [
                (f"{number} {name}" if not at else "", text) for at, text in enumerate(shown or [_NONE])
            ]
        width = max(len(label) for label, _ in lines)
        for label, text in lines:
            print(f"  {printable(label):{width}}  {text}")
        print(f"    {styled(printable(source_name(record['url'])), 'dim')}")

    def answer(self, key: str) -> None:
        if key == "c" and not self._correct():
            return
        verdict = replace(self._draft.verdict, right=()) if key == "n" else self._draft.verdict
        save_record_verdicts(self._folder, {verdict.record_id: verdict})
        self.outcome = outcome_of(verdict)

    def undo(self) -> None:
        save_record_verdicts(self._folder, {self._record["record_id"]: self._before})
        self._draft, self.outcome = self._first_draft, None

    def _correct(self) -> bool:
        """Whether anything was changed."""
        names = list(self._draft.attributes)
        by_answer = {name.casefold(): name for name in names} | {
            str(n): name for n, name in enumerate(names, 1)
        }
        answer: str | None = ""
        while answer is not None and answer.casefold() not in by_answer:
            answer = read_line(f"Which attribute (1 to {len(names)}, or its name): ")
        if answer is None:
            return False
        name = by_answer[answer.casefold()]
        several = f", {SEPARATOR} between several" * self._draft.attributes[name]["many"]
        while text := read_line(f"The {name} as printed{several} ({_NONE} for none, Enter to go back): "):
            pieces = self._draft.pieces(name, "" if text == _NONE else plain(text))
            try:
                self._draft = self._draft.with_texts(self._pages, name, [(piece, None) for piece in pieces])
            except InputError as error:
                note(str(error))
            else:
                return True
        return False
