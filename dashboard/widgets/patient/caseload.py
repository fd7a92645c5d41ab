"""The files that one visitor has loaded. They live in that visitor's session, and nowhere else.

A click starts a new run of the page while the last may still be reading. So a file is listed the moment it is
added, is read later, and the list is never put back as it was before a read.
"""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock, Semaphore
from typing import Literal

import pandas as pd
import streamlit as st

from graphgonet_core import Model
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures.tables import call_row, calls_table, relevance_table
from graphgonet_core.io.sources import Upload
from graphgonet_core.model.clinical import Clinical
from graphgonet_core.profiles import find_files

from .examples import Example
from .files import Contents, File, Notes, Refusal, Sample
from .sheets import apply_sheet

MAX_SAMPLES = 2000
View = Literal["All samples", "One sample", "Side by side"]
# Threads that all read at once fight for the interpreter, so small uploads take turns. A large one holds no turn.
QUICK_BYTES = 8 * 2**20
_TURNS = Semaphore(2)
_BROKE_DOWN = "Something went wrong in reading it. The server's log says where."


class Batch:
    """The loaded samples and their tables. A change to the files or to a call makes a new one."""

    def __init__(self, files: Sequence[File] = ()) -> None:
        self.files = tuple(files)
        self.entries = [sample for file in files for sample in file.contents.samples]
        self.samples: list[Explanation] = [entry.explanation for entry in self.entries]
        self.refusals: list[tuple[File, Refusal]] = [
            (file, refusal) for file in files for refusal in file.contents.refusals
        ]

    @cached_property
    def titles(self) -> list[str]:
        """The samples' names, after their number and before their file's name where they repeat."""
        repeated = pd.Index([each.sample for each in self.samples]).duplicated(keep=False)
        return [
            f"{number + 1}. {each.sample} ({each.receipt.file})" if repeated[number] else each.sample
            for number, each in enumerate(self.samples)
        ]

    @cached_property
    def relevances(self) -> pd.DataFrame:
        return relevance_table(self.samples)

    @property
    def refused(self) -> list[tuple[str, str]]:
        """Each refused file's name and reason."""
        return [(refusal.name, refusal.reason) for _, refusal in self.refusals]

    def calls(self) -> pd.DataFrame:
        rows = (call_row(entry.explanation, entry.notes.case.number) for entry in self.entries)
        return calls_table(rows, self.refused)

    def sample_of(self, notes: Notes) -> Sample | None:
        return next((entry for entry in self.entries if entry.notes is notes), None)

    def position_of(self, notes: Notes | None) -> int | None:
        return next((number for number, entry in enumerate(self.entries) if entry.notes is notes), None)


@dataclass(eq=False)
class Caseload:
    """What is loaded, and what is being looked at. Unlike a widget's state, it outlasts a change of page."""

    model: Model
    batch: Batch = field(default_factory=Batch)
    view: View = "One sample"
    opened: Notes | None = None
    pair: tuple[Notes, Notes] | None = None
    sort: tuple[str, bool] = ("No.", False)  # the table's column, and whether it falls
    table_page: int = 1
    taken: set[str] = field(default_factory=set)  # the ids of the files that were taken out of the upload box
    times_forgotten: int = 0
    _changing: Lock = field(default_factory=Lock)
    _reading: Lock = field(default_factory=Lock)

    @property
    def position(self) -> int:
        """Of the sample that is open."""
        return self.batch.position_of(self.opened) or 0

    @property
    def unread(self) -> list[File]:
        files = self.batch.files
        return [
            file for file in files if file.contents.model is not self.model or file.contents.unit != file.unit
        ]

    def add(self, uploads: Iterable[Upload], example: Example | None = None) -> None:
        """List more files, for `read`. A file that is added again is read again, and keeps its notes."""
        new = {upload: File(upload, example) for upload in find_files(uploads) if isinstance(upload, Upload)}
        with self._changing:
            listed = {file.upload: file for file in self.batch.files}
            for upload in new.keys() & listed.keys():
                listed[upload].contents = Contents()
                for notes in listed[upload].notes.values():
                    notes.removed = False
            self.batch = Batch([*listed.values(), *(new[upload] for upload in new if upload not in listed)])

    def read(self) -> None:
        """Read all that is unread, and turn to it."""
        if not self.batch.files:  # so that Forget does not wait for a read that it has made void
            return
        with self._reading:
            fresh: set[File] = set()
            while unread := self.unread:
                file = unread[0]
                self._read_one(file)
                fresh.add(file)
            if listed := [file for file in self.batch.files if file in fresh]:
                for file in self.batch.files:
                    apply_sheet(file, self.batch.entries)
                self._refresh()
                self._turn_to(listed)

    def use(self, model: Model) -> None:
        """Have the uploads read again if the visitor has changed models. Examples belong to one model."""
        if model is self.model:
            return
        with self._changing:
            files = [file for file in self.batch.files if not file.example]
            for notes in (notes for file in files for notes in file.notes.values()):
                notes.choices, notes.case = {}, replace(notes.case, differential=())
                if notes.clinical.site not in model.sites:
                    notes.clinical = replace(notes.clinical, site=None)
            self.model, self.batch = model, Batch(files)

    def describe(self, notes: Notes, clinical: Clinical) -> None:
        """Give a sample its site and sex, and make its call again."""
        if sample := self.batch.sample_of(notes):
            sample.set_clinical(clinical)
            self._refresh()

    def open(self, position: int) -> None:
        self.view, self.opened = "One sample", self.batch.entries[position].notes

    def remove(self, notes: Notes) -> None:
        """Take one sample away, and its file with the last of them."""
        if not (sample := self.batch.sample_of(notes)):
            return
        with self._changing:
            file = sample.file
            notes.erase()
            file.contents.samples = [each for each in file.contents.samples if not each.notes.removed]
            # Another patient's answer must not appear in its place.
            self.view = "All samples"
            self._drop_if_empty(file)

    def dismiss(self, file: File) -> None:
        """Take a file's refusals, or a sample sheet, off the list."""
        with self._changing:
            file.contents.refusals, file.contents.sheet = [], None
            self._drop_if_empty(file)

    def forget(self) -> None:
        with self._changing:
            files, self.batch = self.batch.files, Batch()
            for file in files:
                file.erase()
            self.times_forgotten += 1

    def _read_one(self, file: File) -> None:
        model, entries = self.model, self.batch.entries
        room = MAX_SAMPLES - len(entries) + len(file.contents.samples)
        like = entries[-1].explanation.profile if entries else None
        # This stands if the read breaks down, so that one file cannot block the page and its other samples.
        contents = Contents(model, file.unit, refusals=[Refusal(file.name, _BROKE_DOWN, "fault")])
        try:
            with _TURNS if len(file.upload.data) <= QUICK_BYTES else nullcontext():
                contents = file.explain(model, room, like)
        finally:
            file.contents = contents
            if contents.refusals:
                self.view = "All samples"
            if file not in self.batch.files:
                file.erase()
            self._refresh()

    def _refresh(self) -> None:
        with self._changing:
            self.batch = Batch(self.batch.files)

    def _turn_to(self, files: Sequence[File]) -> None:
        samples = [sample for file in files for sample in file.contents.samples]
        alone = len(samples) == len(files) == 1 and not files[0].contents.refusals
        is_open = self.view == "One sample" and any(each.notes is self.opened for each in samples)
        if is_open and len(files) == 1:  # the open sample's file was read again
            return
        # After a refusal, an earlier patient's answer must not be left standing as if it were the new one.
        self.view = "One sample" if alone else "All samples"
        self.opened = samples[0].notes if samples else self.opened

    def _drop_if_empty(self, file: File) -> None:
        if not (file.contents.samples or file.contents.refusals):
            self.batch = Batch([each for each in self.batch.files if each is not file])
            file.erase()
        self.batch = Batch(self.batch.files)


def visitors_caseload(model: Model) -> Caseload:
    caseload: Caseload = st.session_state.setdefault("caseload", Caseload(model))
    return caseload
