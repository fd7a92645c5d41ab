"""A saved folder as one zip file, to hand to someone else."""

import io
import json
import zipfile
import zlib
from pathlib import Path, PurePosixPath

import pyarrow as pa
import pyarrow.parquet as pq

from graphgonet_core.errors import InputError
from graphgonet_core.io.bundles import read_member
from graphgonet_core.io.folders import MANIFEST, FolderFormat, unpacked_bytes
from graphgonet_core.io.sources import Upload

MAX_UNPACKED_BYTES = 2**30
MAX_MANIFEST_BYTES = 2**22
MAX_TABLE_VALUES = 100_000_000


def pack(folder: Path) -> bytes:
    """The folder's manifest and the files that it lists. They are not compressed, as they would hardly shrink."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        for name in [MANIFEST, *json.loads((folder / MANIFEST).read_bytes())["checksums"]]:
            archive.write(folder / Path(name).name, f"{folder.name}/{Path(name).name}")
    return file.getvalue()


def unpack(upload: Upload, expected: FolderFormat, folder: Path) -> None:
    """Fill an empty folder with the manifest and the files that it lists, wherever they lie in the zip.

    Nothing is written unless the manifest is of the expected kind. Reading the folder checks the rest.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(upload.data)) as archive:
            parts = _parts(upload.name, archive, expected.kind)
            too_large = InputError(
                f"{upload.name} is past the limit of {MAX_UNPACKED_BYTES >> 20:,} MB, unpacked."
            )
            if sum(part.file_size for part in parts.values()) > MAX_UNPACKED_BYTES:
                raise too_large
            for name, part in parts.items():
                (folder / name).write_bytes(read_member(archive, part))
        # Arrays and Parquet are compressed in their turn.
        manifest = json.loads((folder / MANIFEST).read_bytes().decode(errors="replace"))
        tables = [pq.read_metadata(path) for path in folder.glob("*.parquet")]
        groups = [table.row_group(i) for table in tables for i in range(table.num_row_groups)]
        if (
            unpacked_bytes(manifest) + sum(group.total_byte_size for group in groups) > MAX_UNPACKED_BYTES
            or sum(group.num_rows * group.num_columns for group in groups) > MAX_TABLE_VALUES
        ):
            raise too_large
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, json.JSONDecodeError, pa.ArrowException):
        raise InputError(
            f"{upload.name} is damaged, or is not a plain zip file. Download it again."
        ) from None


def _parts(name: str, archive: zipfile.ZipFile, kind: str) -> dict[str, zipfile.ZipInfo]:
    files = {PurePosixPath(part.filename.replace("\\", "/")): part for part in archive.infolist()}
    manifests = [path for path in files if path.name == MANIFEST]
    if len(manifests) > 1:
        raise InputError(f"{name} holds {len(manifests)} saved folders. Zip one at a time.")
    if not manifests or files[manifests[0]].file_size > MAX_MANIFEST_BYTES:
        raise InputError(f"{name} is not a {kind}: it has no {MANIFEST} of one.")
    match json.loads(read_member(archive, files[manifests[0]]).decode(errors="replace")):
        case {"kind": found, "checksums": dict() as listed} if found == kind:
            return {
                path.name: part
                for path, part in files.items()
                if path.parent == manifests[0].parent
                and (
                    path.name == MANIFEST
                    or (path.name in listed and path.name.partition(".")[0].isidentifier())
                )
            }
        case {"kind": str() as found} if found.startswith("GraphGONet") and found != kind:
            raise InputError(f"{name} is a {found[:40]}, not a {kind}.")
    raise InputError(f"{name} is not a {kind}: its {MANIFEST} describes something else.")
