"""Open a path or a browser upload as a stream of bytes, within the size limits."""

import gzip
import hashlib
import io
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any, BinaryIO

from graphgonet_core.errors import InputError

MAX_FILE_BYTES = 32 * 2**30
MAX_UPLOAD_BYTES = 2**30
MAX_FILE_VALUES = 2_000_000_000
MAX_UPLOAD_VALUES = 250_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 300_000
MAX_GZIPPED_BINARY_BYTES = 256 * 2**20
GZIP_MARK = b"\x1f\x8b"

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_CONTROL = re.compile(r" ?[\x00-\x1f\x7f-\xa0\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]+ ?")


@dataclass(frozen=True)
class Upload:
    """A file from a browser or out of an archive. It stays in memory, and its name may have folders."""

    name: str
    data: bytes = field(repr=False)


Source = str | Path | Upload


def source_name(source: Source) -> str:
    """The file's name, without its folders."""
    return printable(Path(source_path(source)).name)


def source_path(source: Source) -> str:
    """The file's name with its folders, as it was given."""
    return source.name if isinstance(source, Upload) else str(source)


def printable(text: str) -> str:
    r"""Text on one line, without anything that a terminal would obey.

    >>> printable("P1\n(repeat)\x1b[31m")
    'P1 (repeat)'
    """
    if not text.isprintable():
        text = _CONTROL.sub(" ", _COLOUR.sub("", text))
    return unicodedata.normalize("NFC", text).strip()  # macOS writes ü in a file's name as two characters


def listing(names: Iterable[object], most: int = 8) -> str:
    """Name a few things in a message.

    >>> listing("abcd", most=2)
    'a, b and 2 more'
    """
    texts = [printable(str(name)[:60]) for name in names]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def check_shape(source: Source, rows: int, columns: int, most_rows: int | None = None) -> None:
    """Refuse a table that is past the limits."""
    most_values = MAX_UPLOAD_VALUES if isinstance(source, Upload) else MAX_FILE_VALUES
    sizes = (
        (rows, most_rows or MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, most_values, "values"),
    )
    for size, limit, what in sizes:
        if size > limit:
            raise InputError(
                f"{source_name(source)} is past the limit of {limit:,} {what}. Split it.", kind="limit"
            )


def byte_limit(source: Source) -> int:
    """The most that a file may hold, unpacked."""
    return MAX_UPLOAD_BYTES if isinstance(source, Upload) else MAX_FILE_BYTES


def past_limit(source: Source, limit: int, advice: str = "Split it.") -> InputError:
    """The refusal of a file that is too large."""
    message = f"{source_name(source)} is past the limit of {limit // 2**20:,} MB, unpacked. {advice}"
    return InputError(message, kind="limit")


def digest(source: Source, stop: Event | None = None) -> str:
    """SHA-256 of the file as it was given, before any unpacking. Setting `stop` abandons it."""
    sha256 = hashlib.sha256()
    with _open(source) as stream:
        while not (stop and stop.is_set()) and (block := stream.read(2**22)):
            sha256.update(block)
    return sha256.hexdigest()


@contextmanager
def open_source(source: Source, limit: int | None = None) -> Iterator[BinaryIO]:
    """Open a source for a `with` block: a binary stream, gunzipped if need be, of at most `limit` bytes.

    >>> with open_source(Upload("a.gz", gzip.compress(b"TP53"))) as stream:
    ...     stream.read()
    b'TP53'
    """
    name = source_name(source)
    limit = limit or byte_limit(source)
    too_large = past_limit(source, limit)
    with _open(source) as stream:
        if stream.seek(0, io.SEEK_END) > limit:
            raise too_large
        stream.seek(0)
        packed = stream.read(2) == GZIP_MARK
        stream.seek(0)
        try:
            yield io.BufferedReader(_Unpacked(stream, limit, too_large)) if packed else stream
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(
                f"{name} is damaged or cut short. Download or copy it again.", kind="damaged"
            ) from None


def random_access(source: Source, stream: BinaryIO) -> BinaryIO:
    """A stream from `open_source`, from its start, that is cheap to jump about in, which gzip is not."""
    stream.seek(0)
    if not isinstance(getattr(stream, "raw", None), _Unpacked):
        return stream
    unpacked = io.BytesIO()
    while block := stream.read(2**22):
        if unpacked.tell() + len(block) > MAX_GZIPPED_BINARY_BYTES:
            raise past_limit(source, MAX_GZIPPED_BINARY_BYTES, "Give it without gzip around it.")
        unpacked.write(block)
    unpacked.seek(0)
    return unpacked


def _open(source: Source) -> io.BytesIO | io.BufferedReader:
    if isinstance(source, Upload):
        return io.BytesIO(source.data)
    path = Path(source).expanduser()
    if path.exists() and not path.is_file():
        raise InputError(f"{source} is not a file. Name a file, not a folder or a pipe.")
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot open {source}: {error.strerror}.") from None


class _Unpacked(io.RawIOBase):
    """A gzip stream that stops at a limit, whatever size the file declares."""

    def __init__(self, stream: BinaryIO, limit: int, too_large: InputError) -> None:
        self._gzip, self._limit, self._too_large = gzip.GzipFile(fileobj=stream), limit, too_large

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._gzip.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        size = self._gzip.readinto(buffer)
        if self._gzip.tell() > self._limit:
            raise self._too_large
        return size
