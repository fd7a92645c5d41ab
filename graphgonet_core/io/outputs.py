"""Writing an output beside its place and renaming it, so that a failure never costs what was there."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from graphgonet_core.errors import InputError

_ELSEWHERE = "choose another place"


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A draft to write, with the same name as `path`. It takes that place only if the block succeeds."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not an ordinary file, so it cannot be replaced. Choose another name.")
    with disk_errors(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".graphgonet-", dir=target.parent) as scratch:
            draft = Path(scratch, Path(path).name)
            yield draft
            flush(draft)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def write_file(path: str | Path, content: bytes) -> None:
    """Write `content` whole, or leave `path` as it was."""
    with replacing(path) as draft:
        draft.write_bytes(content)


def flush(path: Path) -> None:
    """Wait until the file is on the disk. Renamed sooner, it could be empty after a power cut."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def disk_errors(path: str | Path, remedy: str = _ELSEWHERE) -> Iterator[None]:
    """Turn a full or read-only disk, met while writing `path`, into a message that says what to do."""
    try:
        yield
    except OSError as error:
        if error.errno in {errno.ENOSPC, errno.EDQUOT}:
            cause, kind = "the disk, or your share of it, is full. Free some space", "disk_full"
        elif error.errno in {errno.EACCES, errno.EPERM, errno.EROFS}:
            cause, kind = "it is read-only, or in use by another program. Make it writable", "read_only"
        else:
            raise
        raise InputError(
            f"Could not write {path}: {cause} or {remedy}, and try again. Nothing that was there is lost.",
            kind,
        ) from error


@contextmanager
def locked(path: Path, remedy: str = _ELSEWHERE) -> Iterator[None]:
    """Keep other runs from writing `path`. It may be nested, and a run that is killed lets go."""
    from filelock import FileLock, Timeout

    path = path.resolve()
    file = path.with_name(f".{path.name}.graphgonet-lock")
    try:
        with disk_errors(path, remedy):
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(file, blocking=False, is_singleton=True)
            lock.acquire()
    except Timeout:
        raise InputError(
            f"Another run is writing {path}. Wait until it has finished, or {remedy}.", "busy"
        ) from None
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):  # Windows keeps an open file, and filelock then removes it itself
                file.unlink()
        lock.release()
