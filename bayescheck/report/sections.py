"""What a report is made of. Text, HTML and LaTeX all render these."""

from collections.abc import Sequence
from dataclasses import dataclass

from bayescheck.report.wording import counted

MOST_ROWS = 24


@dataclass(frozen=True)
class Grid:
    rows: Sequence[tuple[str, ...]]
    header: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Section:
    title: str
    parts: list[str | Grid]


def cut_short(
    rows: Sequence[tuple[str, ...]],
    header: tuple[str, ...] | None,
    noun: str,
    most: int = MOST_ROWS,
) -> list[str | Grid]:
    """A table of the first rows, and a line that counts the rest."""
    rest = [f"... and {counted(len(rows) - most, f'more {noun}')}."]
    return [Grid(rows[:most], header), *(rest if len(rows) > most else [])]
