"""Saved folders: a versioned manifest with checksums, safetensors and Parquet. No pickle."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy

from graphgonet_core.errors import InputError

MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Contents:
    """What a saved folder holds. Each key of `arrays` and of `tables` is one file."""

    details: Mapping[str, Any]
    arrays: Mapping[str, Mapping[str, np.ndarray]]
    tables: Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class FolderFormat:
    """One kind of saved folder, such as a model, at the version that this release writes."""

    kind: str
    version: int

    def check_destination(self, folder: Path, *, overwrite: bool = False) -> None:
        """Refuse a destination whose contents would be lost. Call it before long work, too."""
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return
        if not overwrite:
            raise InputError(f"{folder} already exists. Choose another folder, or pass --overwrite.")
        own = {MANIFEST, *self._manifest(folder)["checksums"]}
        if others := sorted(path.name for path in folder.iterdir() if path.name not in own):
            raise InputError(
                f"{folder} also holds {', '.join(others[:5])}, which replacing it would delete. "
                "Move them, or choose another folder."
            )

    def write(self, folder: Path, contents: Contents, *, overwrite: bool = False) -> None:
        """Write beside the destination and rename, so that a reader never meets half a folder."""
        folder = folder.resolve()
        self.check_destination(folder, overwrite=overwrite)
        folder.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
        new, old = scratch / "new", scratch / "old"
        try:
            new.mkdir()
            self._fill(new, contents)
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
            shutil.rmtree(scratch)

    def read(self, folder: Path) -> Contents:
        """Open a folder, after checking its kind, its version and every file's checksum."""
        manifest = self._manifest(folder)
        if manifest["format_version"] > self.version:
            raise InputError(
                f"{folder} was saved by a newer GraphGONet (format {manifest['format_version']}; "
                f"this one reads up to {self.version}). Upgrade GraphGONet to open it."
            )
        if manifest.get("details_checksum") != _digest_of(manifest["details"]):
            raise InputError(f"{folder} is damaged: {MANIFEST} has been changed. Restore it from a copy.")
        arrays, tables = {}, {}
        for name, checksum in manifest["checksums"].items():
            path = folder / Path(name).name
            data = path.read_bytes() if path.is_file() else None
            if data is None or hashlib.sha256(data).hexdigest() != checksum:
                problem = "is missing" if data is None else "does not match its checksum"
                raise InputError(f"{folder} is damaged: {name} {problem}. Restore it from a copy.")
            if path.suffix == ".safetensors":
                arrays[path.stem] = safetensors.numpy.load(data)
            else:
                tables[path.stem] = pd.read_parquet(path)
        return Contents(manifest["details"], arrays, tables)

    def _fill(self, folder: Path, contents: Contents) -> None:
        for name, arrays in contents.arrays.items():
            packed = {key: np.ascontiguousarray(array) for key, array in arrays.items()}
            (folder / f"{name}.safetensors").write_bytes(safetensors.numpy.save(packed))
        for name, table in contents.tables.items():
            table.to_parquet(folder / f"{name}.parquet", compression="zstd")
        manifest = {
            "kind": self.kind,
            "format_version": self.version,
            "checksums": {
                p.name: hashlib.sha256(p.read_bytes()).hexdigest() for p in sorted(folder.iterdir())
            },
            "details_checksum": _digest_of(contents.details),
            "details": contents.details,
        }
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=1, allow_nan=False) + "\n")

    def _manifest(self, folder: Path) -> dict[str, Any]:
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} is not a {self.kind}: it has no {MANIFEST}.")
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
        except ValueError:
            raise InputError(f"{folder} is damaged: {MANIFEST} is not valid JSON.") from None
        match manifest:
            case {"kind": self.kind, "format_version": int(), "checksums": dict(), "details": dict()}:
                return dict(manifest)
        raise InputError(f"{folder} is not a {self.kind}: its {MANIFEST} describes something else.")


def _digest_of(details: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(details).encode()).hexdigest()
