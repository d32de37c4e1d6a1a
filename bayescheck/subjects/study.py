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
    empty: tuple[str, ...] = ()  # the files with no rows

    @property
    def notes(self) -> list[str]:
        """The same as plain sentences. A single clean UTF-8 table has none."""
        notes = [f"Read {len(self.files):,} tables."] * (len(self.files) > 1)
        for encoding in dict.fromkeys(self.encodings.values()):
            names = [name for name, each in self.encodings.items() if each == encoding]
            notes.append(f"Read {_some(names)} as {encoding}.")
        notes += [f"There are no rows in {_some(self.empty)}."] if self.empty else []
        return notes + [
            f"Left out {count:,} row{'s' * (count != 1)}: {reason}."
            for reason, count in self.left_out.items()
        ]


def _some(names: Sequence[str]) -> str:
    return f"{names[0]} and {len(names) - 1:,} more" if len(names) > 1 else names[0]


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
