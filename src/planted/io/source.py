"""The bytes of a file, a stream or standard input, unpacked, and the format that they are in."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from typing import IO, Any

from planted.errors import InputError
from planted.io.limits import check_bytes
from planted.io.options import flag

_PACKERS = {b"\x1f\x8b": "gzip", b"BZh91AY&SY": "bz2", b"\xfd7zXZ\0": "lzma"}
_ENDINGS = {
    **{f".{name}": name for name in ("parquet", "xlsx", "npy", "npz", "mat", "gml", "graphml", "gexf")},
    ".paj": "pajek",
    ".clq": "dimacs",
    ".dimacs": "dimacs",
}
_SIGNATURES = {
    "npy": rb"\x93NUMPY",
    "parquet": rb"PAR1[\0-\x1f]",
    "mat": rb"MATLAB \d\.\d MAT-file",
    "mtx": rb"(?i)\s*%+\s*MatrixMarket",
    "graphml": rb"(?s)\s*(?=<).*?<(\w+:)?graphml[\s>]",
    "gexf": rb"(?s)\s*(?=<).*?<(\w+:)?gexf[\s>]",
    "pajek": rb"(?i)(?:\s|%[^\r\n]*+)*+\*(vertices|network)\s",
    "dimacs": rb"(?:\s|c(?=\s)[^\r\n]*+)*+p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d",
    "gml": rb"(?i)(?:\s|(?:#|creator\s|version\s)[^\r\n]*+)*+graph\s*\[",
}
_NOT_DATA = {
    "a web page, as a failed download leaves": rb"(?i)\s*<(!doctype html|html)",
    "a Git LFS pointer; fetch the file with `git lfs pull`": rb"version https://git-lfs",
    "JSON; load it in Python and pass the pairs or the graph": rb'\s*+(\{\s*+"|\[\s*+[\[{])',
    "an old or encrypted Excel workbook; save it as .xlsx or .csv": rb"\xd0\xcf\x11\xe0",
    "a Python pickle, which is never loaded; save plain numbers": rb"\x80[\x02-\x05]",
    "HDF5; load it in Python and pass the array": rb"\x89HDF",
}


@dataclass(frozen=True)
class Source:
    """`name` is the file's own name, in lower case, without the ending of its compression."""

    name: str
    raw: bytes

    def lines(self, encoding: str | None) -> IO[str]:
        """The text as a stream in which every line ends in a line feed. Read it inside `decoding()`."""
        return io.TextIOWrapper(io.BytesIO(self.raw), encoding or "utf-8-sig")

    def text(self, encoding: str | None) -> str:
        with decoding():
            return self.lines(encoding).read()

    def format(self) -> str:
        """The format that the content shows, or else the one that the name's ending claims."""
        head = self.raw[:65536].removeprefix(b"\xef\xbb\xbf")
        if head.startswith(b"PK\x03\x04"):
            return "npz" if b".npy" in head[:400] else "xlsx"
        for what, signature in _NOT_DATA.items():
            if re.match(signature, head):
                raise InputError(f"it is {what}")
        found = (name for name, signature in _SIGNATURES.items() if re.match(signature, head))
        return next(found, None) or _ENDINGS.get(PurePath(self.name).suffix, "text")


def is_source(value: object) -> bool:
    """Whether `value` is a path, `-` or an open file."""
    return isinstance(value, str | os.PathLike | io.IOBase)


def title(source: Any) -> str:
    """What messages and results call a source."""
    if isinstance(source, io.IOBase):
        return name if isinstance(name := getattr(source, "name", None), str) else "the stream"
    return "standard input" if source == "-" else os.fsdecode(source)


@contextmanager
def named(source: Any) -> Iterator[str]:
    """Yield the source's title, and put it before any message about the source."""
    try:
        yield title(source)
    except InputError as error:
        raise InputError(f"{title(source)}: {error}") from error.__cause__


def load(source: Any) -> Source:
    name = PurePath(title(source)).name.lower()
    try:
        raw = _fetch(source)
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror or error}") from error
    for magic, module in _PACKERS.items():
        if raw.startswith(magic):
            with damaged(module), import_module(module).open(io.BytesIO(raw)) as stream:
                raw = _read_all(stream)
            name = re.sub(r"\.(gz|bz2|xz)$", "", name)
    if raw.startswith(b"PK\x03\x04"):
        return _unzip(Source(name, raw))
    return Source(name, raw)


def _fetch(source: Any) -> bytes:
    if isinstance(source, io.IOBase):
        return _read_all(getattr(source, "buffer", source))
    if source == "-":
        return _read_all(sys.stdin.buffer)
    with open(os.path.expanduser(source), "rb") as file:
        size = os.fstat(file.fileno()).st_size
        check_bytes(size)
        return file.read() if size else _read_all(file)  # A pipe has no size.


def _read_all(stream: Any) -> bytes:
    content = io.BytesIO()
    while piece := stream.read(1 << 22):
        content.write(piece.encode() if isinstance(piece, str) else piece)
        check_bytes(content.tell())
    return content.getvalue()


def _unzip(source: Source) -> Source:
    """The one file of a zip archive. Workbooks and NumPy archives are only checked for size."""
    from zipfile import ZipFile

    with damaged("zip"), ZipFile(io.BytesIO(source.raw)) as archive:
        members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX")]
        check_bytes(sum(member.file_size for member in members))
        if any(m.filename.endswith((".npy", "workbook.xml")) for m in members):
            return source
        if len(members) != 1:
            raise InputError(f"it is a zip archive of {len(members)} files; unpack the one to read")
        with archive.open(members[0]) as stream:
            return Source(members[0].filename.lower(), _read_all(stream))


@contextmanager
def damaged(form: str) -> Iterator[None]:
    """Turn whatever a library raises on bytes that it cannot parse into one message."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # The libraries written in Rust panic with no subclass of Exception.
        detail = ascii(str(error).partition("\n")[0][:120])[1:-1] or type(error).__name__
        raise InputError(f"it is damaged or incomplete, or is not {form} ({detail})") from error


@contextmanager
def decoding() -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"it is not {getattr(error, 'encoding', 'such')} text: save it as UTF-8, or give its "
            f"{flag('encoding')}, such as cp1252 for Windows text or utf-16 for Excel's Unicode text"
        ) from error
