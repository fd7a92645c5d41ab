"""Long work in a process of its own, which outlasts the page and the server.

A job's input reaches its process through a pipe, so it is never on disk and goes however the job ends. The
job's folder holds the form's choices, a log of progress, and the members that are finished.
"""

import json
import pickle
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import psutil

from graphgonet_core.errors import InputError
from graphgonet_core.io.outputs import disk_errors, write_file

from . import store

State = Literal["running", "stopped", "failed", "finished"]
Work = Callable[["Job"], Any]  # gives something with `save(folder)`; it must be possible to pickle

_starting = threading.Lock()


@dataclass(frozen=True)
class Job:
    """The folder's name stands for the input and settings, so the same work again goes on where it stopped."""

    folder: Path

    @property
    def details(self) -> dict[str, Any]:
        """`name`, `destination` (a folder's name), `pid`, and whatever `start` was given."""
        return dict(json.loads((self.folder / "job.json").read_bytes()))

    @property
    def destination(self) -> Path:
        return self.folder.parents[1] / str(self.details["destination"])

    @property
    def events(self) -> list[dict[str, Any]]:
        """What was reported, over all attempts. A line that is unfinished, or was cut short, is left out."""
        events = []
        for line in (self.folder / "events.jsonl").read_bytes().splitlines():
            with suppress(ValueError):
                events.append(json.loads(line))
        return events

    @property
    def state(self) -> State:
        running = self._process()  # asked first, since it may finish in between
        if "finished" in (last := self.events[-1]) or self.destination.exists():
            return "finished"
        return "failed" if "error" in last else "running" if running else "stopped"

    def report(self, **event: Any) -> None:
        with (self.folder / "events.jsonl").open("a") as log:
            log.write("\n" + json.dumps(event))

    def stop(self) -> None:
        """End it at once. Everything that it writes appears whole or not at all."""
        if process := self._process():
            with suppress(psutil.NoSuchProcess):
                process.kill()
            while self._process():
                time.sleep(0.01)

    def discard(self) -> None:
        """Forget the job and its members. What it has saved stays."""
        if self.folder.exists():
            self.stop()
            store.delete(self.folder)

    def _process(self) -> psutil.Process | None:
        """A process id may have been reused, so the process must also carry the job's name."""
        with suppress(psutil.Error, FileNotFoundError):
            process = psutil.Process(self.details["pid"])
            if process.cmdline()[-1:] == [self.folder.name]:
                return process
        return None


def jobs_of(home: Path, kind: store.Kind) -> list[Job]:
    """Oldest first."""
    files = sorted(home.glob(f"jobs/{kind.noun}-*/job.json"), key=lambda file: file.stat().st_mtime)
    return [Job(file.parent) for file in files]


def job_at(home: Path, kind: store.Kind, fingerprint: str) -> Job:
    return Job(home / "jobs" / f"{kind.noun}-{fingerprint}")


def start(job: Job, kind: store.Kind, work: Work, details: Mapping[str, Any], *, most: int) -> None:
    """Run `work`, unless its owner has a job running, or the server has `most`."""
    home = job.folder.parents[1]
    with _starting:
        everyone = (Job(file.parent) for file in home.parent.glob("*/jobs/[!.]*/job.json"))
        running = [other for other in everyone if other._process() and other.state == "running"]
        if any(home in other.folder.parents for other in running):
            raise InputError("You have a job running already. Wait for it, or cancel it.")
        if len(running) >= most:
            raise InputError("The server is busy with other people's jobs. Try again in a few minutes.")
        if (job.folder / "job.json").exists() and job.state == "finished":
            job.discard()
        store.check_quota(home, besides=job.folder)
        with disk_errors("the job's folder", "delete a model"):
            store.make_private(home, "jobs", job.folder.name)
            shutil.rmtree(job.folder / "saving", ignore_errors=True)
            job.report(stage="Starting", done=0, total=1)
        # Warnings can quote their data. -P keeps the working directory's files from being imported.
        command = [sys.executable, "-P", "-W", "ignore", "-m", f"{__package__}.worker", job.folder.name]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
        destination = store.new_folder(kind, home, details["name"]).relative_to(home)
        record = {**details, "destination": str(destination), "pid": process.pid}
        try:
            write_file(job.folder / "job.json", json.dumps(record).encode())
        except InputError:
            process.kill()
            process.communicate()
            raise
        while process.poll() is None and not job._process():  # its command line takes a moment to show
            time.sleep(0.001)
    threading.Thread(target=_feed, args=[process, [(job, work)]], daemon=True).start()


def _feed(process: subprocess.Popen[bytes], parcel: list[tuple[Job, Work]]) -> None:
    """Hand over the input, let go of it, and collect the process when it ends."""
    assert process.stdin
    with suppress(OSError), process.stdin:  # it may be cancelled before it has read everything
        pickle.dump(parcel.pop(), process.stdin, pickle.HIGHEST_PROTOCOL)
    process.wait()
