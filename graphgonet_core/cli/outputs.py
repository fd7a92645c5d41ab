"""Checking `--out` before the work starts."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from graphgonet_core.errors import InputError


def check_output(
    out: Path, suffixes: Sequence[str], *, inputs: Iterable[Path | None], overwrite: bool
) -> None:
    """Refuse a name of the wrong kind, and any file that would be lost."""
    if out.suffix.lower() not in suffixes:
        endings = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
        raise InputError(f"--out must end in {endings}, and {out.name} does not.")
    if not out.exists():
        return
    if any(path and path.exists() and path.samefile(out) for path in inputs):
        raise InputError(f"{out} is one of the inputs. Choose another name for --out.")
    if not overwrite:
        raise InputError(f"{out} already exists. Choose another name, or pass --overwrite.")
