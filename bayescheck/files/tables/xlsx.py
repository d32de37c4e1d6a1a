"""The cells of an .xlsx file, read from its XML as they are shown.

Libraries either fill the whole rectangle up to the farthest cell, or drop what tells 40% from 0.4
and a result from a script's placeholder.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from axioms.support.errors import InputError
from axioms.support.numbers import decimal_text, exact
from bayescheck.files.disk import MAX_BYTES
from bayescheck.files.tables.table import NOTE, UNCALCULATED, FloatText

Row = tuple[int, list[str]]  # its number from 1, and its cells
Merge = tuple[tuple[int, int], tuple[int, int]]  # two corners, as (row, column) from 0
_BUILT_IN = {"9": "%", "10": "%"} | {str(number): "y" for number in (14, 15, 16, 17, 22)}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_ESCAPE = re.compile("_x([0-9A-F]{4})_")
_SHARE = re.compile(r"0[.,][0-9]+")
_DIGITS = "0123456789"
_LAST_DAY = 2_900_000  # near the end of the year 9999


class Workbook:
    def __init__(self, archive: ZipFile) -> None:
        if sum(part.file_size for part in archive.infolist()) > 2 * MAX_BYTES:
            raise InputError("unpacked, it is past the limit of 1 GB. Save the sheet as CSV.")
        self._archive = archive
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        paths = {e.get("Id"): posixpath.join("/xl", e.attrib["Target"])[1:] for e in links}
        kinds = {e.attrib["Type"].rpartition("/")[2]: paths[e.get("Id")] for e in links}
        book = fromstring(archive.read("xl/workbook.xml"))
        self._space = book.tag.removesuffix("workbook")
        self._paths = {
            sheet.attrib["name"]: paths[link]
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }
        self.sheet_names = list(self._paths)
        # A script that cannot calculate saves 0, and asks for a calculation on opening.
        self._is_stale = _is_set(book, "calcPr", "fullCalcOnLoad")
        is_1904 = _is_set(book, "workbookPr", "date1904")
        self._epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)
        strings, styles = (
            fromstring(archive.read(kinds[kind]) if kind in kinds else "<none/>")
            for kind in ("sharedStrings", "styles")
        )
        self._strings = list(map(self._text, strings))
        formats = _BUILT_IN | {
            each.attrib["numFmtId"]: _LITERAL.sub("", each.get("formatCode", "")).lower()
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        self._formats = {
            str(number): formats.get(style.get("numFmtId", ""), "")
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        }

    def rows(self, sheet: str, merges: list[Merge]) -> Iterator[Row]:
        """The rows that have something in them. `merges` is filled once they are all read."""
        number, row_tag, merge_tag = 0, f"{self._space}row", f"{self._space}mergeCell"
        for _, element in iterparse(io.BytesIO(self._archive.read(self._paths[sheet]))):
            if element.tag == row_tag:
                number, place, cells = int(element.get("r", number + 1)), -1, list[str]()
                for cell in element:
                    address = cell.get("r")
                    place = _column_number(address.rstrip(_DIGITS)) if address else place + 1
                    if len(cell) and (text := self._shown(cell)):
                        cells += [""] * (place + 1 - len(cells))
                        cells[place] = text
                element.clear()
                if cells:
                    yield number, cells
            elif element.tag == merge_tag:
                corners = element.attrib["ref"].split(":")
                merges.append((_corner(corners[0]), _corner(corners[-1])))

    def _shown(self, cell: Element) -> str:
        kind, value = cell.get("t", "n"), cell.findtext(f"{self._space}v")
        shown_as = self._formats.get(cell.get("s", "0"), "")
        if kind == "s":
            return _typed(self._strings[int(value)], shown_as) if value else ""
        if kind == "inlineStr":
            return _typed("".join(map(self._text, cell)), shown_as)
        is_placeholder = (self._is_stale and value in ("0", "")) or (not value and kind != "str")
        if is_placeholder and cell.find(f"{self._space}f") is not None:
            kind, value = "e", UNCALCULATED
        if kind == "e":
            return f"{value}{NOTE}{cell.get('r', '')}"
        if kind == "b" and value:
            return "TRUE" if value == "1" else "FALSE"
        if kind != "n" or not value:
            return value or ""
        return _number(value, shown_as, self._epoch)

    def _text(self, item: Element) -> str:
        """Plain or rich text, without its phonetic guides."""
        tag = f"{self._space}t"
        runs = (e.text if e.tag == tag else e.findtext(tag) for e in item if e.tag[-3:] != "rPh")
        text = "".join(filter(None, runs))
        return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


def _typed(text: str, shown_as: str) -> str:
    """A share that is stored as text counts in formulas as the number, so 0.4 is still 40%."""
    if "%" in shown_as and _SHARE.fullmatch(text):
        return _per_cent(float(text.replace(",", ".")))
    return text


def _per_cent(share: float) -> str:
    return f"{decimal_text(100 * exact(share))}%"


@lru_cache(maxsize=1 << 14)
def _number(value: str, shown_as: str, epoch: datetime) -> str:
    number = float(value)
    if "%" in shown_as:
        return _per_cent(number)
    if ("d" in shown_as or "y" in shown_as) and 0 < number < _LAST_DAY:
        return str(epoch + timedelta(seconds=round(86_400 * number))).removesuffix(" 00:00:00")
    if not value.isdigit():
        return FloatText(value)
    return value if shown_as.strip("0") else value.zfill(len(shown_as))  # as in the draws 011


def _is_set(book: Element, tag: str, flag: str) -> bool:
    return any(each.get(flag) in ("1", "true") for each in book.iterfind(f"{{*}}{tag}"))


@lru_cache(maxsize=1 << 14)
def _column_number(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(f"no column is called {letters[:10]}")
    return sum((ord(c) - 64) * 26**power for power, c in enumerate(reversed(letters))) - 1


def _corner(address: str) -> tuple[int, int]:
    letters = address.rstrip(_DIGITS)
    return int(address.removeprefix(letters)) - 1, _column_number(letters)
