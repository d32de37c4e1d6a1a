"""Bytes and text from files."""

import math
import os

from charset_normalizer import from_bytes

from axioms.support.errors import InputError

FilePath = str | os.PathLike[str]
_ENCODINGS = ("utf_8", "utf_16", "cp1252")
MAX_BYTES = 500_000_000


def read_bytes(path: FilePath) -> bytes:
    try:
        with open(path, "rb") as file:
            is_too_large = os.fstat(file.fileno()).st_size > MAX_BYTES
            data = b"" if is_too_large else file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}.") from None
    if is_too_large or len(data) > MAX_BYTES:
        raise InputError(f"the file is past the limit of {MAX_BYTES // 10**6} MB.")
    return data


def read_text(path: FilePath) -> str:
    # Tables of symbols look like noise to the library, so no reading is ruled out for that.
    readings = from_bytes(read_bytes(path), cp_isolation=list(_ENCODINGS), threshold=math.inf)
    if not readings:
        raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))
