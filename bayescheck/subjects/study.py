"""The subjects of one experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bayescheck.subjects.subject import Subject


@dataclass(frozen=True)
class Reading:
    """The files read, their encodings where not UTF-8, and how many rows each reason left out."""

    files: tuple[str, ...] = ()
    encodings: Mapping[str, str] = field(default_factory=dict)
    left_out: Mapping[str, int] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        """The same as plain sentences. A single clean UTF-8 table has none."""
        notes = [f"Read {len(self.files):,} tables."] * (len(self.files) > 1)
        for encoding in dict.fromkeys(self.encodings.values()):
            first, *more = (name for name, each in self.encodings.items() if each == encoding)
            which = f"{first} and {len(more):,} more" if more else first
            notes.append(f"Read {which} as {encoding}.")
        return notes + [
            f"Left out {count:,} row{'s' * (count != 1)}: {reason}."
            for reason, count in self.left_out.items()
        ]


@dataclass(frozen=True, eq=False, repr=False)
class Study(Sequence[Subject]):
    """Subjects in order of first appearance. Each has a `.group` and a `.family`.

    `unanswered` are those with no answer at all, who get no verdict; their `replies` are blank.
    `choices` and `repeats` are the options that it was loaded with.
    """

    subjects: list[Subject]
    unanswered: list[Subject]
    by: tuple[str, ...]
    choices: str | None = None
    repeats: str = "all"
    reading: Reading = field(default_factory=Reading)

    def __len__(self) -> int:
        return len(self.subjects)

    def __getitem__(self, index: Any) -> Any:
        return self.subjects[index]

    def __repr__(self) -> str:
        return f"<Study of {len(self)} families>"
