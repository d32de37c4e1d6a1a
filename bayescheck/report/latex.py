"""Reports as LaTeX, to `\\input` in a paper. They need no package."""

import re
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

# Runs of anything but the Latin letters and punctuation that pdfLaTeX sets with no package.
_OTHER_SCRIPTS = re.compile(
    "([^ -~¡-ª¬-º¼-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĹ-ľŁ-ňŌ-őŒ-ťŨ-űŴ-žȘ-ț–—‘’“”€]+)"
)
_PREAMBLE = r"""% Some names are in other scripts. To see them, compile with
% XeLaTeX or LuaLaTeX and a font that has them (\usepackage{fontspec}\setmainfont{...}).
% Otherwise their code points show.
\providecommand{\bayescheckletter}[2]{%
  \ifdefined\Umathchar\iffontchar\font"#1 #2\else\allowbreak[U+#1]\fi\else\allowbreak[U+#1]\fi}

"""


def escaped(text: str) -> str:
    runs = _OTHER_SCRIPTS.split(unicodedata.normalize("NFC", printable(text)))
    runs[::2] = [run.translate(_ESCAPES) for run in runs[::2]]
    runs[1::2] = map(_other_script, runs[1::2])
    return "".join(runs).replace("$>$=", r"$\geq$")


def with_preamble(body: str) -> str:
    """LaTeX made of `escaped` text, with what it needs in front."""
    return _PREAMBLE * ("\\bayescheckletter{" in body) + body


def _other_script(run: str) -> str:
    """A font that lacks a letter would drop it silently, and two names could then look alike."""
    if all(ord(letter) in _ESCAPES for letter in run):
        return run.translate(_ESCAPES)
    return "".join(f"\\bayescheckletter{{{ord(letter):04X}}}{{{letter}}}" for letter in run)


def outline_latex(sections: Iterable[Section]) -> str:
    blocks = (block for section in sections for block in _blocks(section))
    return with_preamble("\n\n".join(blocks) + "\n")


def _blocks(section: Section) -> Iterator[str]:
    yield f"\\subsection*{{{escaped(section.title)}}}"
    for part in section.parts:
        if isinstance(part, str):
            yield escaped(part)
        elif isinstance(part, Grid) and part.rows:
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
