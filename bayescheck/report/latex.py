"""Reports as LaTeX, to `\\input` in a paper. They need no package."""

import unicodedata
from collections.abc import Iterable, Iterator

from bayescheck.files.escaping import printable
from bayescheck.report.sections import Grid, Section

_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_SYMBOLS = {
    letter: (str.title if letter.isupper() else str.lower)(
        unicodedata.name(letter).split()[-1]
    ).replace("amda", "ambda")
    for letter in _GREEK
} | {
    "≥": "geq",
    "≤": "leq",
    "≠": "neq",
    "≻": "succ",
    "≽": "succeq",
    "∩": "cap",
    "∪": "cup",
    "−": "mathord-",
}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*-`"}
    | {character: f"${character}$" for character in "<>|"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        '"': "''",
        "~": r"$\sim$",
        "≈": r"$\approx$",
        "×": r"$\times$",
        "…": r"\ldots{}",
    }
    | {character: f"$\\{name}$" for character, name in _SYMBOLS.items()}
    | {character: f"$_{digit}$" for digit, character in enumerate("₀₁₂₃₄₅₆₇₈₉")}
)
_WIDE = 60  # characters, from which a column's cells wrap


def escaped(text: str) -> str:
    return printable(text).translate(_ESCAPES).replace("$>$=", r"$\geq$")


def outline_latex(sections: Iterable[Section]) -> str:
    return "\n\n".join(block for section in sections for block in _blocks(section)) + "\n"


def _blocks(section: Section) -> Iterator[str]:
    yield f"\\subsection*{{{escaped(section.title)}}}"
    for part in section.parts:
        if not isinstance(part, Grid):
            yield escaped(part)
        elif part.rows:
            columns = "".join(
                r"p{0.5\linewidth}" if max(map(len, column)) > _WIDE else "l"
                for column in zip(*part.rows, strict=True)
            )
            header = [_row(part.header) + r" \hline"] if part.header else []
            rows = "\n".join([*header, *map(_row, part.rows)])
            table = f"\\begin{{tabular}}{{{columns}}}\n{rows}\n\\end{{tabular}}"
            yield f"\\begin{{center}}\n{table}\n\\end{{center}}"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(escaped, cells)) + r" \\"
