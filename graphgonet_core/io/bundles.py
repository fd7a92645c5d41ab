"""The files in a zip or tar archive, such as a download from the GDC. Nothing is written to disk."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import (
    GZIP_MARK,
    Source,
    Upload,
    byte_limit,
    open_source,
    past_limit,
    printable,
    random_access,
    source_name,
    source_path,
)

MAX_MEMBERS = 50_000
MAX_MEMBER_BYTES = 256 * 2**20
ZIP_MARK = b"PK\x03\x04"
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}  # a workbook is a zip file too
_Members = Iterator[tuple[str, int, Callable[[], bytes]]]  # path, size, and how to read it


def is_bundle(source: Source) -> bool:
    """Whether a file is an archive of other files."""
    with open_source(source) as stream:
        start = stream.read(262)
        if not start.startswith(ZIP_MARK):
            return start[257:] == b"ustar"
        with _damage_named(source), zipfile.ZipFile(random_access(source, stream)) as archive:
            return not _OFFICE_PARTS.intersection(archive.namelist())


@contextmanager
def open_bundle(source: Source) -> Iterator[dict[str, Callable[[], Upload]]]:
    """How to read each file of an archive, by its path there. A tar.gz is quick only in this order."""
    name, limit = source_name(source), byte_limit(source)
    unpacked = 0

    def count(size: int) -> None:
        nonlocal unpacked
        unpacked += size
        if unpacked > limit:
            raise past_limit(source, limit)

    def upload(path: str, size: int, read: Callable[[], bytes]) -> Upload:
        if size > MAX_MEMBER_BYTES:
            raise InputError(
                f"{printable(path)} is past the limit of {MAX_MEMBER_BYTES >> 20} MB for a file in an archive. "
                f"Unpack {name} first.",
                kind="limit",
            )
        with _damage_named(source):
            data = read()
        if data.startswith(GZIP_MARK):
            count(int.from_bytes(data[-4:], "little"))  # gzip ends with its unpacked size
        return Upload(f"{source_path(source)}/{path}", data)

    with open_source(source) as stream:
        is_zip = stream.read(4) == ZIP_MARK
        stream.seek(0)
        files: dict[str, Callable[[], Upload]] = {}
        with _damage_named(source):
            members = _zip_members(random_access(source, stream)) if is_zip else _tar_members(stream)
            for number, (path, size, read) in enumerate(members):
                count(size)
                if number >= MAX_MEMBERS:
                    raise InputError(f"{name} is past the limit of {MAX_MEMBERS:,} files.", kind="limit")
                if size and path in files:
                    raise InputError(f"{name} holds {printable(path)} twice. Unpack it and keep one.")
                if size:
                    files[path] = partial(upload, path, size, read)
        yield files


def read_member(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    """No more than the declared size is ever inflated, which `ZipFile.read` does not promise."""
    if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    with archive.open(part) as stream:
        return stream.read(part.file_size)


def _zip_members(stream: BinaryIO) -> _Members:
    archive = zipfile.ZipFile(stream)
    for part in archive.infolist():
        yield part.filename.replace("\\", "/"), part.file_size, partial(read_member, archive, part)


def _tar_members(stream: BinaryIO) -> _Members:
    def read(part: tarfile.TarInfo) -> bytes:
        stream.seek(part.offset_data, io.SEEK_SET)
        return stream.read(part.size)

    for part in tarfile.TarFile(fileobj=stream):
        yield part.name.removeprefix("./"), part.size if part.isfile() else 0, partial(read, part)


@contextmanager
def _damage_named(source: Source) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError):
        raise InputError(
            f"{source_name(source)} is a damaged or encrypted archive or Excel workbook. "
            "Download it again, or unpack it.",
            kind="damaged",
        ) from None
