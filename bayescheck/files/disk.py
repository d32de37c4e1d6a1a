"""Bytes and text from files."""

import codecs
import math
import os
from itertools import islice

from charset_normalizer import from_bytes

from axioms.support.errors import InputError

FilePath = str | os.PathLike[str]
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
MAX_BYTES = 500_000_000
_PIECE = 1_000_000


def read_bytes(path: FilePath) -> bytes:
    try:
        with open(path, "rb") as file:
            is_too_large = os.fstat(file.fileno()).st_size > MAX_BYTES
            # A pipe has no size, so the limit is also kept while reading.
            pieces = islice(iter(lambda: file.read(_PIECE), b""), MAX_BYTES // _PIECE + 1)
            data = b"" if is_too_large else b"".join(pieces)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}.") from None
    if is_too_large or len(data) > MAX_BYTES:
        raise InputError(f"the file is past the limit of {MAX_BYTES // 10**6} MB.")
    return data


def read_text(path: FilePath) -> str:
    return decoded(read_bytes(path))[0]


def decoded(data: bytes, encoding: str | None = None) -> tuple[str, str | None]:
    """The text, and the name of its encoding unless that is UTF-8."""
    allowed = [codecs.lookup(encoding).name.removesuffix("-sig")] if encoding else list(_ENCODINGS)
    # Tables of symbols look like noise to the library, so no reading is ruled out for that.
    readings = from_bytes(data, cp_isolation=allowed, threshold=math.inf)
    if not readings:
        raise InputError(
            f"this is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. Save it as UTF-8. "
            'A table\'s design may also name its encoding under [table], like encoding = "gbk".'
        )
    best = min(readings, key=lambda each: 0 if encoding else allowed.index(each.encoding))
    return str(best), None if best.encoding == "utf_8" else encoding or _ENCODINGS[best.encoding]
