"""The subjects of one experiment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bayescheck.subjects.subject import Subject


@dataclass(frozen=True, eq=False, repr=False)
class Study(Sequence[Subject]):
    """Subjects in order of first appearance. Each has a `.group` and a `.family`.

    `unanswered` are those with no answer at all, who get no verdict; their `replies` are blank.
    """

    subjects: list[Subject]
    unanswered: list[Subject]
    by: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.subjects)

    def __getitem__(self, index: Any) -> Any:
        return self.subjects[index]

    def __repr__(self) -> str:
        return f"<Study of {len(self)} families>"
