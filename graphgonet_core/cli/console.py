"""What commands print. Results go to standard output; notes and progress to standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

SECONDS_BETWEEN_LINES = 5.0  # of progress in a log
SECONDS_BETWEEN_FRAMES = 0.1  # of the bar in a terminal
_quiet = False


def set_quiet(quiet: bool) -> None:
    """Whether to leave out notes and progress. Results and errors are always printed."""
    global _quiet
    _quiet = quiet


def show(text: str, *, error: bool = False) -> None:
    """Print, with control characters spelt out: a sample's name must not drive the terminal."""
    print("\n".join(map(_printable, text.split("\n"))), file=sys.stderr if error else sys.stdout)


def show_notes(notes: Iterable[str]) -> None:
    if not _quiet:
        for note in notes:
            show(note, error=True)


def json_text(value: Any) -> str:
    """Indented ASCII, with null for NaN. The json module takes ten times as long to indent."""
    from pydantic_core import to_json

    return to_json(value, indent=1, ensure_ascii=True, inf_nan_mode="null").decode()


def show_json(value: Any) -> None:
    print(json_text(value))


@contextmanager
def progress_bar(stage: str) -> Iterator[Callable[..., None]]:
    """A function that takes `completed`, `total` and `description`.

    A terminal gets a bar, and a log a line every few seconds. No thread is started, so it is safe to fork.
    """
    if _quiet or not sys.stderr.isatty():
        yield _throttled(_show_line, stage, SECONDS_BETWEEN_LINES)
        return

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as bar:
        task = bar.add_task(stage, total=None)
        yield _throttled(
            lambda **state: bar.update(task, refresh=True, **state), stage, SECONDS_BETWEEN_FRAMES
        )


def _throttled(draw: Callable[..., None], stage: str, seconds: float) -> Callable[..., None]:
    """`draw`, when the stage has changed or `seconds` have passed."""
    state: dict[str, Any] = {"description": stage, "completed": 0, "total": None}
    drawn_at = time.monotonic()

    def update(**changes: Any) -> None:
        nonlocal drawn_at
        earlier_stage = state["description"]
        state.update(changes)
        if state["description"] != earlier_stage or time.monotonic() - drawn_at >= seconds:
            draw(**state)
            drawn_at = time.monotonic()

    return update


def _show_line(description: str, completed: int, total: int | None) -> None:
    show_notes([f"{description}: {completed:,} of {total:,}" if total else description])


def _printable(line: str) -> str:
    if line.isprintable():
        return line
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in line)
