"""The bytes of a file, a stream or standard input, unpacked, and the format that they are in."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import PurePath
from typing import IO, Any

from planted.errors import InputError
from planted.io.limits import check_bytes
from planted.io.options import flag

_PIECE = 1 << 22
_PACKERS = {b"\x1f\x8b": "gzip", b"BZh91AY&SY": "bz2", b"\xfd7zXZ\0": "lzma"}
_ENDINGS = {
    **{f".{name}": name for name in ("parquet", "xlsx", "npy", "npz", "mat", "gml", "graphml", "gexf", "sif", "metis")},
    ".paj": "pajek",
    ".clq": "dimacs",
    ".dimacs": "dimacs",
}
_SIGNATURES = {
    "h5ad": rb"\x89HDF",
    "npy": rb"\x93NUMPY",
    "parquet": rb"PAR1[\0-\x1f]",
    "mat": rb"MATLAB \d\.\d MAT-file",
    "mtx": rb"(?i)\s*%+\s*MatrixMarket",
    "graphml": rb"(?s)\s*(?=<).*?<(\w+:)?graphml[\s>]",
    "gexf": rb"(?s)\s*(?=<).*?<(\w+:)?gexf[\s>]",
    "pajek": rb"(?i)(?:\s|%[^\r\n]*+)*+(?:[^*\r\n][^\r\n]*+\s++){0,5}\*(vertices[ \t]+\d|network\s)",
    "dimacs": rb"(?:\s|c(?=\s)[^\r\n]*+)*+p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d",
    "gml": rb"(?i)(?:\s|(?:#|creator\s|version\s)[^\r\n]*+)*+graph\s*\[",
}
_NOT_DATA = {
    "a web page, as a failed download leaves": rb"(?i)\s*<(!doctype html|html)",
    "a Git LFS pointer; fetch the file with `git lfs pull`": rb"version https://git-lfs",
    "JSON; load it in Python and pass the pairs or the graph": rb'\s*+(\{\s*+"|\[\s*+[\[{])',
    "an old or encrypted Excel workbook; save it as .xlsx or .csv": rb"\xd0\xcf\x11\xe0",
    "a Python pickle, which is never loaded; save plain numbers": rb"\x80[\x02-\x05]",
}


class _Limited(io.RawIOBase):
    """A stream that is being unpacked, which ends in an error once it passes the limit."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        check_bytes(self.stream.tell())
        return int(self.stream.readinto(buffer))


@dataclass(frozen=True)
class Source:
    """`name` is the file's own name, in lower case, without the ending of its compression.

    `stored` is the path of an ordinary file, which is read as it is needed, or else the content.
    `packer` names the module that unpacks it.
    """

    name: str
    stored: str | bytes
    packer: str | None = None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with io.BytesIO(self.stored) if isinstance(self.stored, bytes) else open(self.stored, "rb") as file:
            yield io.BufferedReader(_Limited(import_module(self.packer).open(file)), 1 << 16) if self.packer else file

    def seekable(self) -> AbstractContextManager[IO[bytes]]:
        """The content for a reader that jumps about in it."""
        return io.BytesIO(self.raw) if self.packer else self.open()

    @cached_property
    def head(self) -> bytes:
        with damaged(self.packer or "readable"), self.open() as stream:
            return stream.read(65536)

    @cached_property
    def raw(self) -> bytes:
        with damaged(self.packer or "readable"), self.open() as stream:
            return _read_all(stream) if self.packer else stream.read()

    @contextmanager
    def lines(self, encoding: str | None) -> Iterator[IO[str]]:
        """The text as a stream in which every line ends in a line feed."""
        with damaged(self.packer or "readable"), self.open() as stream:
            try:
                yield io.TextIOWrapper(stream, encoding or "utf-8-sig")
            except UnicodeError as error:
                raise InputError(
                    f"it is not {getattr(error, 'encoding', 'such')} text: save it as UTF-8, or give its "
                    f"{flag('encoding')}, such as cp1252 for Windows text or utf-16 for Excel's Unicode text"
                ) from error

    def pieces(self, encoding: str | None, skip: int = 0) -> Iterator[bytes]:
        """The text after `skip` lines as UTF-8, in pieces of whole lines that each end in a line feed."""
        with self.lines(encoding) as text:
            for _ in range(skip):
                text.readline()
            while piece := text.read(_PIECE):
                piece += text.readline()
                yield (piece if piece.endswith("\n") else piece + "\n").encode()

    def text(self, encoding: str | None) -> str:
        with self.lines(encoding) as text:
            return text.read()

    def format(self) -> str:
        """The format that the content shows, or else the one that the name's ending claims."""
        head = self.head.removeprefix(b"\xef\xbb\xbf")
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
        content = Source(name, _fetch(source))
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror or error}") from error
    for magic, module in _PACKERS.items():
        if content.head.startswith(magic):
            stored = content.raw if content.packer else content.stored
            content = Source(re.sub(r"\.(gz|bz2|xz)$", "", content.name), stored, module)
    return _unzip(content) if content.head.startswith(b"PK\x03\x04") else content


def _fetch(source: Any) -> str | bytes:
    if isinstance(source, io.IOBase):
        return _read_all(getattr(source, "buffer", source))
    if source == "-":
        return _read_all(sys.stdin.buffer)
    with open(path := os.fsdecode(os.path.expanduser(source)), "rb") as file:
        size = os.fstat(file.fileno()).st_size
        check_bytes(size)
        # A pipe has no size, and a name such as /dev/stdin may share its position with whoever opened it.
        return path if size and not path.startswith("/dev/") else _read_all(file)


def _read_all(stream: Any) -> bytes:
    content = io.BytesIO()
    while piece := stream.read(1 << 22):
        content.write(piece.encode() if isinstance(piece, str) else piece)
        check_bytes(content.tell())
    return content.getvalue()


def _unzip(source: Source) -> Source:
    """The one file of a zip archive. Workbooks and NumPy archives are only checked for size."""
    from zipfile import ZipFile

    with damaged("zip"), source.seekable() as file, ZipFile(file) as archive:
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
    except (InputError, GeneratorExit, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # The libraries written in Rust panic with no subclass of Exception.
        detail = ascii(str(error).partition("\n")[0][:120])[1:-1] or type(error).__name__
        raise InputError(f"it is damaged or incomplete, or is not {form} ({detail})") from error
