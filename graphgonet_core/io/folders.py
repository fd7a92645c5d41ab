"""Saved folders: a versioned manifest with checksums, safetensors and Parquet. No pickle."""

import hashlib
import io
import json
import operator
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import safetensors.numpy

from graphgonet_core.errors import InputError
from graphgonet_core.io.outputs import disk_errors, flush, locked

MANIFEST = "manifest.json"
T = TypeVar("T")
# What decoding and building raise on files that match their checksums, but that we did not write.
_MISFITS = (AttributeError, LookupError, OSError, TypeError, ValueError, safetensors.SafetensorError)


@dataclass(frozen=True)
class Contents:
    """What a saved folder holds. Each key of `arrays` and of `tables` is one file."""

    details: Mapping[str, Any]
    arrays: Mapping[str, Mapping[str, np.ndarray]]
    tables: Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class FolderFormat:
    """One kind of saved folder, such as a model, at the version that this release writes.

    Attributes:
        migrations: a function for each earlier version, from 1 on, that gives its contents as the next has them.
    """

    kind: str
    version: int
    migrations: tuple[Callable[[Contents], Contents], ...] = ()

    def load(self, folder: Path, build: Callable[[Contents], T]) -> T:
        """What `build` makes of a folder's contents, once they are checked and brought up to this version."""
        refuse_if_cut_off(folder)
        manifest = self._manifest(folder)
        if manifest["format_version"] > self.version:
            raise InputError(
                f"{folder} was saved by a newer GraphGONet (format {manifest['format_version']}; "
                f"this one reads up to {self.version}). Upgrade GraphGONet to open it.",
                "newer_format",
            )
        files = _checked_files(folder, manifest)
        try:
            contents = _decode(manifest, files)
            for migrate in self.migrations[manifest["format_version"] - 1 :]:
                contents = migrate(contents)
            return build(contents)
        except _MISFITS as error:
            raise _damaged(folder, f"its files do not fit together as a {self.kind}") from error

    def read(self, folder: Path) -> Contents:
        """The contents themselves."""
        return self.load(folder, lambda contents: contents)

    def check_destination(self, folder: Path, *, overwrite: bool = False) -> None:
        """Refuse a destination whose contents would be lost."""
        refuse_if_cut_off(folder)
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return
        if not overwrite:
            raise InputError(
                f"{folder} already exists. Choose another folder, or pass --overwrite.", "exists"
            )
        own = {MANIFEST, *self._manifest(folder)["checksums"]}
        if others := sorted(path.name for path in folder.iterdir() if path.name not in own):
            raise InputError(
                f"{folder} also holds {', '.join(others[:5])}, which replacing it would delete. "
                "Move them, or choose another folder.",
                "exists",
            )

    @contextmanager
    def reserve(self, folder: Path, *, overwrite: bool = False) -> Iterator[None]:
        """Check a destination before long work, and keep other runs away from it until the block ends."""
        with locked(folder):
            self.check_destination(folder, overwrite=overwrite)
            yield

    def write(self, folder: Path, contents: Contents, *, overwrite: bool = False) -> None:
        """Write beside the destination and rename, so that a reader never meets half a folder."""
        folder = folder.resolve()
        new, old = _drafts(folder)
        with self.reserve(folder, overwrite=overwrite), disk_errors(folder):
            shutil.rmtree(new.parent, ignore_errors=True)  # what a killed run left
            try:
                new.mkdir(parents=True)
                self._fill(new, contents)
                if folder.exists():
                    folder.rename(old)
                new.rename(folder)
            finally:
                if old.exists() and not folder.exists():
                    old.rename(folder)
                shutil.rmtree(new.parent, ignore_errors=True)

    def _fill(self, folder: Path, contents: Contents) -> None:
        files, unpacked_bytes = {}, {}
        for name, arrays in contents.arrays.items():
            data = safetensors.numpy.save({key: np.ascontiguousarray(array) for key, array in arrays.items()})
            files[f"{name}.safetensors.zst"] = pa.Codec("zstd", 3).compress(data, asbytes=True)
            unpacked_bytes[f"{name}.safetensors.zst"] = len(data)
        for name, table in contents.tables.items():
            files[f"{name}.parquet"] = table.to_parquet(compression="zstd")
        manifest = {
            "kind": self.kind,
            "format_version": self.version,
            "checksums": {name: hashlib.sha256(data).hexdigest() for name, data in sorted(files.items())},
            "unpacked_bytes": unpacked_bytes,
            "details_checksum": _digest_of(contents.details),
            "details": contents.details,
        }
        files[MANIFEST] = (json.dumps(manifest, indent=1, allow_nan=False) + "\n").encode()
        for name, data in files.items():
            (folder / name).write_bytes(data)
            flush(folder / name)

    def _manifest(self, folder: Path) -> dict[str, Any]:
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} is not a {self.kind}: it has no {MANIFEST}.")
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
        except ValueError:
            raise _damaged(folder, f"{MANIFEST} is not valid JSON") from None
        match manifest:
            case {"kind": self.kind, "format_version": int(), "checksums": dict(), "details": dict()}:
                return dict(manifest)
        raise InputError(f"{folder} is not a {self.kind}: its {MANIFEST} describes something else.")


def unpacked_bytes(manifest: Mapping[str, Any]) -> int:
    """The most that the arrays of a folder with this manifest can grow to, when it is opened."""
    match manifest:
        case {"unpacked_bytes": dict() as sizes}:
            return sum(abs(size) for size in sizes.values() if isinstance(size, int))
    return 0


def _checked_files(folder: Path, manifest: Mapping[str, Any]) -> dict[str, bytes]:
    if manifest.get("details_checksum") != _digest_of(manifest["details"]):
        raise _damaged(folder, f"{MANIFEST} has been changed")
    files = {}
    for name, checksum in manifest["checksums"].items():
        path = folder / Path(name).name
        if not path.is_file():
            raise _damaged(folder, f"{name} is missing")
        files[path.name] = path.read_bytes()
        if hashlib.sha256(files[path.name]).hexdigest() != checksum:
            raise _damaged(folder, f"{name} does not match its checksum")
    return files


def _decode(manifest: Mapping[str, Any], files: Mapping[str, bytes]) -> Contents:
    arrays, tables = {}, {}
    for name, data in files.items():
        stem, _, ending = name.partition(".")
        if ending == "safetensors.zst":
            size = operator.index(manifest["unpacked_bytes"][name])
            arrays[stem] = safetensors.numpy.load(pa.Codec("zstd").decompress(data, size, asbytes=True))
        elif ending == "safetensors":  # as in a model of format 1
            arrays[stem] = safetensors.numpy.load(data)
        else:
            tables[stem] = pd.read_parquet(io.BytesIO(data))
    return Contents(manifest["details"], arrays, tables)


def _drafts(folder: Path) -> tuple[Path, Path]:
    """Where the new and the old contents lie while a folder is being replaced."""
    scratch = folder.parent / f".{folder.name}.graphgonet-saving"
    return scratch / "new", scratch / "old"


def refuse_if_cut_off(folder: Path) -> None:
    """A run that is killed between its two renames leaves no folder, but both versions of it."""
    new, old = _drafts(folder.resolve())
    if not folder.exists() and old.exists():
        raise InputError(
            f"Saving {folder} was cut off, but nothing is lost: the new version is whole in {new}, "
            f"and the earlier one in {old}. Move the one that you want to {folder}.",
            "cut_off",
        )


def _damaged(folder: Path, problem: str) -> InputError:
    return InputError(f"{folder} is damaged: {problem}. Restore it from a copy.", "damaged")


def _digest_of(details: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(details).encode()).hexdigest()
