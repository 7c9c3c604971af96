"""What a file is, by its content, and the table inside a compressed one."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from ...errors import InputError
from ...phrasing import quoted
from ..limits import MOST_BYTES, check_bytes

FileSource = str | Path | bytes | IO[bytes]

_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_FORMATS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "workbook",
    rb"PAR1[\x00-\x1f]": "Parquet",
    rb"<stata_dta>|[h-s][\x01\x02]\x01": "Stata",
    rb"\$FL[23]": "SPSS",
    rb"\x00{12}\xc2\xea\x81\x60": "SAS",
    rb"HEADER RECORD\*{7}LIB": "SAS transport",
}
_OTHER_FORMATS = {
    rb"%PDF": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP": "an image",
    rb"\x00{12}\xc2\xea\x81\x63": "a SAS catalog",
    rb"SQLite format": "an SQLite database",
    rb"\{\\rtf": "a rich-text document",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|table|\?xml)": "a web page or XML",
    rb'(\xef\xbb\xbf)?\s*(\{\s*"[^"]*"\s*:|\[\s*(\{|\[[^\]]*,))': "JSON",
    rb"(?i)(\s*%[^\n]*\n)*\s*@relation": "an ARFF file",
    rb"version https://git-lfs": "a Git LFS pointer",
}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)


def content_of(source: FileSource) -> bytes:
    if isinstance(source, str | Path):
        try:
            check_bytes(Path(source).expanduser().stat().st_size)
            with Path(source).expanduser().open("rb") as file:
                return content_of(file)
        except OSError as error:
            raise InputError(f"Cannot open “{source}”: {error.strerror}.") from None
    content = source.read(MOST_BYTES + 1) if hasattr(source, "read") else source
    if not isinstance(content, bytes):
        raise InputError(f"A table is read from a path, bytes or a binary file, not {type(source).__name__}.")
    check_bytes(len(content))
    return content


def unpacked(content: bytes) -> bytes:
    """The one file inside a .gz, .bz2, .xz or .zip; any other content as it is."""
    try:
        if content.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            if _is_workbook(archive):
                return content
            stream = archive.open(_only_member(archive))
        elif opener := next((opener for start, opener in _COMPRESSIONS.items() if re.match(start, content)), None):
            stream = opener(io.BytesIO(content))
        else:
            return content
        inner = stream.read(MOST_BYTES + 1)
    except DAMAGE as error:
        raise InputError(f"The file is damaged or cut short, and cannot be unpacked ({error}).") from None
    check_bytes(len(inner), "Unpacked, the file is", MOST_BYTES)
    return inner


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def _only_member(archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|(^|/)\.", name)]
    if {"[Content_Types].xml", "mimetype"} & set(names):
        raise InputError("This is an office document, but no .xlsx or .xls workbook. Save the table as .xlsx or CSV.")
    if len(names) != 1:
        raise InputError(f"The archive must hold one file, and it holds {quoted(names, 5)}. Unpack it and pick one.")
    return names[0]


def format_of(content: bytes) -> str:
    if not content or content.isspace():
        raise InputError("The file is empty.")
    for start, description in _OTHER_FORMATS.items():
        if re.match(start, content[:10_000], re.DOTALL):
            raise InputError(f"This file is {description}, not a table. Save the data as CSV, Excel or Parquet.")
    return next((name for start, name in _FORMATS.items() if re.match(start, content)), "text")
