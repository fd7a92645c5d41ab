"""Saved models and results on the server's disk: those for everyone, and each visitor's own.

<data folder>/<owner>/models/<name>-<token>/
<data folder>/<owner>/results/<name>-<token>/
<data folder>/<owner>/jobs/<id>/
"""

import json
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from graphgonet_core.errors import InputError
from graphgonet_core.io.folders import MANIFEST, FolderFormat
from graphgonet_core.io.outputs import disk_errors
from graphgonet_core.io.sources import Upload

from ..server.settings import settings


@dataclass(frozen=True)
class Kind:
    """Models, or gene module results. `noun` is also the parameter that names one in an address."""

    noun: str
    format: FolderFormat
    load: Callable[[Path], Any]
    about: str  # where the manifest's details keep the name
    option: str  # of `graphgonet serve`, to show one to everyone


@dataclass(frozen=True)
class Entry:
    """A saved folder. The `key` of a private one says nothing about it, and works only for its owner."""

    key: str
    folder: Path
    private: bool
    name: str
    cohort: str  # the checksum of the expression file that it was made from


def data_folder() -> Path:
    """`$GRAPHGONET_DATA`, or else the user's data folder."""
    return Path(os.environ.get("GRAPHGONET_DATA") or user_data_path("graphgonet")).absolute()


def make_private(home: Path, *below: str) -> Path:
    """A folder in an owner's `home`, which only the server's account can enter."""
    with _disk_errors():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        home.joinpath(*below).mkdir(parents=True, exist_ok=True)
    return home.joinpath(*below)


def check_quota(home: Path, *, besides: Path | None = None) -> None:
    """Refuse more from an owner who is past the quota. A job that goes on names its own folder as `besides`."""
    used = 0
    for file in home.rglob("*"):
        with suppress(FileNotFoundError):  # a running job may just have renamed it
            used += file.stat().st_size if file.is_file() and besides not in file.parents else 0
    if used > settings().quota * 10**6:
        raise InputError(
            f"This would take your models, results and unfinished jobs past your {settings().quota:,} MB on this "
            "server. Download and delete some, or ask whoever runs it to raise --quota.",
            "quota",
        )


def shared_entries(kind: Kind, folders: Sequence[Path]) -> list[Entry]:
    """Keys are the folders' names, so that a link outlasts a change in the order of the options."""
    entries: dict[str, Entry] = {}
    for folder in folders:
        key = folder.name if folder.name not in entries else f"{folder.name}-{len(entries) + 1}"
        entries[key] = Entry(key, folder, False, *_about(kind, folder))
    return list(entries.values())


def own_entries(kind: Kind, home: Path) -> list[Entry]:
    """Oldest first."""
    folders = sorted(home.glob(f"{kind.noun}s/[!.]*/"), key=lambda folder: folder.stat().st_mtime)
    return [Entry(key_of(folder), folder, True, *_about(kind, folder)) for folder in folders]


def key_of(folder: Path) -> str:
    return folder.name.rpartition("-")[2]


def new_folder(kind: Kind, home: Path, name: str) -> Path:
    """An unused place for something called `name`."""
    words = "-".join(re.findall("[a-z0-9]+", name.lower()))[:40] or kind.noun
    return make_private(home, f"{kind.noun}s") / f"{words}-{secrets.token_hex(4)}"


def add(kind: Kind, home: Path, upload: Upload) -> Path:
    """Keep what a zip file holds, if it opens."""
    from graphgonet_core.io.archives import unpack

    parent = make_private(home, f"{kind.noun}s")
    with _disk_errors(), tempfile.TemporaryDirectory(prefix=".", dir=parent) as scratch:
        folder = Path(scratch, "new")
        folder.mkdir()
        unpack(upload, kind.format, folder)
        check_quota(home)
        try:
            kind.load(folder)
        except InputError as error:
            raise InputError(str(error).replace(str(folder), upload.name)) from None
        except Exception:  # a zip may come from anyone, and each file's reader has errors of its own
            raise InputError(f"{upload.name} is damaged: its files do not fit together.") from None
        return folder.rename(new_folder(kind, home, _about(kind, folder)[0]))


def delete(folder: Path) -> None:
    """Hide it first, so that no page meets half of it."""
    shutil.rmtree(folder.rename(folder.with_name(f".{folder.name}")))


def _disk_errors() -> AbstractContextManager[None]:
    return disk_errors("the server's data folder", "start the server with GRAPHGONET_DATA set to another")


def _about(kind: Kind, folder: Path) -> tuple[str, str]:
    """Its name and cohort. A damaged folder is listed too, so that opening it can say what is wrong."""
    try:
        about = json.loads((folder / MANIFEST).read_bytes())["details"][kind.about]
        return str(about["name"] or folder.name), about["cohort_sha256"]
    except (OSError, ValueError, LookupError, TypeError):
        return folder.name, ""
