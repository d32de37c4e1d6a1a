"""Reports for the terminal."""

import textwrap
from collections.abc import Iterable

from bayescheck.files.escaping import printable
from bayescheck.report.sections import Grid, Section

_WIDTH = 100


def outline_text(sections: Iterable[Section]) -> str:
    return "\n\n".join(
        "\n".join([printable(section.title), *_lines(section)]) for section in sections
    )


def _lines(section: Section) -> Iterable[str]:
    for part in section.parts:
        if isinstance(part, Grid):
            rows = [
                list(map(printable, row))
                for row in [*([part.header] if part.header else []), *part.rows]
            ]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            yield from (("  " + "   ".join(map(str.ljust, row, widths))).rstrip() for row in rows)
        else:
            yield textwrap.fill(
                printable(part),
                _WIDTH,
                initial_indent="  ",
                subsequent_indent="  ",
                break_long_words=False,
                break_on_hyphens=False,
            )
