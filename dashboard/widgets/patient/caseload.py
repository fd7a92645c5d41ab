"""The files that one visitor has loaded. They live in that visitor's session, and nowhere else."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock, Semaphore
from typing import Literal

import pandas as pd
import streamlit as st

from graphgonet_core import InputError, Model, read_profiles
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures.tables import calls_table, relevance_table
from graphgonet_core.io.sources import Upload
from graphgonet_core.model.predictor import Predictor
from graphgonet_core.profiles import Profiles, Unit

from .examples import Example

MAX_SAMPLES = 2000
View = Literal["All samples", "One sample", "Side by side"]
# Threads that all read at once fight for the interpreter, so small uploads take turns. A large one holds no turn.
QUICK_BYTES = 8 * 2**20
_TURNS = Semaphore(2)


@dataclass(eq=False)
class File:
    """The bytes are kept, to be read again in another unit or for another model."""

    upload: Upload
    example: Example | None = None
    unit: Unit | None = None
    explanations: list[Explanation] = field(default_factory=list)
    refusal: str = ""

    def read(self, model: Predictor) -> Profiles:
        probe_map = model.genes[["gene"]] if model.normaliser.kind == "probe" else None
        unit = self.example.unit if self.example else self.unit
        return read_profiles(self.upload, unit=unit, probe_map=probe_map)

    def explain(self, model: Model, room: int) -> None:
        self.explanations, self.refusal = [], ""
        try:
            profiles = self.read(model)
            if len(profiles.samples) > room:
                raise InputError(
                    f"Its {len(profiles.samples):,} samples would pass this page's limit of {MAX_SAMPLES:,}. "
                    "Forget some, split the file, or use the command `graphgonet predict`."
                )
            # The mapping outweighs all the rest, so it is made again if someone downloads it.
            receipt = replace(profiles.receipt, mapping=pd.DataFrame())
            if self.example and self.example.unit:
                receipt = replace(receipt, unit_reason="that of the example")
            self.explanations = model.explain(replace(profiles, receipt=receipt))
        except InputError as error:
            self.refusal = str(error)


@dataclass(frozen=True, eq=False)
class Batch:
    """The loaded samples and their tables. A change to the files makes a new one."""

    files: tuple[File, ...] = ()

    @cached_property
    def samples(self) -> list[Explanation]:
        return [explanation for file in self.files for explanation in file.explanations]

    @cached_property
    def titles(self) -> list[str]:
        """The samples' names, with a number and the file's name where they repeat."""
        repeated = pd.Index([each.sample for each in self.samples]).duplicated(keep=False)
        return [
            f"{each.sample} ({number + 1}, {each.receipt.file})" if repeated[number] else each.sample
            for number, each in enumerate(self.samples)
        ]

    @property
    def refused(self) -> list[File]:
        return [file for file in self.files if file.refusal]

    @cached_property
    def calls(self) -> pd.DataFrame:
        return calls_table(self.samples)

    @cached_property
    def relevances(self) -> pd.DataFrame:
        return relevance_table(self.samples)

    def file_of(self, explanation: Explanation) -> File:
        return next(file for file in self.files if explanation in file.explanations)


@dataclass(eq=False)
class Caseload:
    """What is loaded, and what is being looked at. Unlike a widget's state, it outlasts a change of page."""

    model: Model
    batch: Batch = field(default_factory=Batch)
    view: View = "One sample"
    position: int = 0
    uploads: int = 0  # part of the upload box's key: a new key empties the box
    lock: Lock = field(default_factory=Lock)  # a click starts a new run while the last may still be reading

    def add(self, uploads: Iterable[Upload], example: Example | None = None) -> None:
        """Load more files and turn to them. They take the place of examples, refusals and their own copies."""
        new = [File(upload, example) for upload in dict.fromkeys(uploads)]
        again = {file.upload for file in new}
        kept = [
            file for file in self.batch.files if not (file.example or file.refusal or file.upload in again)
        ]
        self._load([*kept, *new], new)

    def set_unit(self, file: File, unit: Unit | None) -> None:
        file.unit, before = unit, self.position
        self._load(list(self.batch.files), [file])
        if before < len(self.batch.samples) and self.batch.samples[before] in file.explanations:
            self.open(before)

    def use(self, model: Model) -> None:
        """Explain the uploads again if the visitor has changed models. Examples belong to one model."""
        if model is not self.model:
            self.model, files = model, [file for file in self.batch.files if not file.example]
            self._load(files, files)

    def open(self, position: int) -> None:
        self.view, self.position = "One sample", position

    def forget(self) -> None:
        self.batch, self.position = Batch(), 0

    def _load(self, files: list[File], unread: list[File]) -> None:
        room = MAX_SAMPLES - sum(len(file.explanations) for file in files if file not in unread)
        for file in unread:
            with _TURNS if len(file.upload.data) <= QUICK_BYTES else nullcontext():
                file.explain(self.model, room)
            room -= len(file.explanations)
        self.batch = Batch(tuple(files))
        fresh = [explanation for file in unread for explanation in file.explanations]
        # After a refusal, an earlier patient's answer must not be left standing as if it were the new one.
        self.view = "One sample" if len(fresh) == len(unread) == 1 else "All samples"
        self.position = self.batch.samples.index(fresh[0]) if fresh else 0


def visitors_caseload(model: Model) -> Caseload:
    caseload: Caseload = st.session_state.setdefault("caseload", Caseload(model))
    return caseload
