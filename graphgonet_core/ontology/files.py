"""Opening knowledge files, which can be zipped, ragged, or hold every species."""

import csv
import zipfile
import zlib
from collections.abc import Iterator

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Source, Upload, open_source, source_name
from graphgonet_core.io.tables import MAX_TABLE_BYTES, find_separator, open_text


def unzipped(source: Source) -> Source:
    """The file inside a zip archive of one file, as Reactome ships its gene sets. Otherwise `source`."""
    with open_source(source) as stream:
        if stream.read(4) != b"PK\x03\x04":
            return source
        try:
            with zipfile.ZipFile(stream) as archive:
                parts = archive.infolist()
                if len(parts) != 1 or parts[0].file_size > MAX_TABLE_BYTES:
                    return source
                return Upload(parts[0].filename, archive.read(parts[0]))
        except (zipfile.BadZipFile, zlib.error, RuntimeError):
            raise InputError(f"{source_name(source)} cannot be unzipped. Download it again.") from None


def head(source: Source) -> str:
    """Enough of the start of a file to recognise it."""
    with open_text(source) as text:
        return text.read(2**16)


def whole_text(source: Source) -> str:
    with open_text(source, MAX_TABLE_BYTES) as text:
        return text.read()


def stream_rows(source: Source, containing: str = "", *, quotes: bool = True) -> Iterator[list[str]]:
    """The cells of each line that contains some text. Other lines cost no memory and little time."""
    lines = head(source).splitlines()[:200]
    # Gene sets differ in length, so counting cells could prefer the spaces in their names to the tabs.
    separator = "\t" if sum("\t" in line for line in lines) > len(lines) / 2 else find_separator(lines)
    with open_text(source, None if containing else MAX_TABLE_BYTES) as text:
        yield from csv.reader(
            (line for line in text if containing in line and not line.startswith("!")),
            delimiter=separator,
            skipinitialspace=True,
            quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        )
