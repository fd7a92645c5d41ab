"""One uploaded file: what it held, why it was refused, and what the visitor has noted about its samples."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

import pandas as pd

from graphgonet_core import InputError, Model
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.io.sources import Upload, source_name
from graphgonet_core.model.clinical import Clinical
from graphgonet_core.profiles import (
    Profiles,
    Reading,
    SampleSheet,
    Unit,
    is_sample_sheet,
    read_each,
    read_sample_sheet,
)
from graphgonet_core.reports import Case

from .examples import Example

_KEYS = count()


@dataclass(eq=False)
class Notes:
    """What the visitor has entered or chosen for a sample. It outlasts a change of tab, page or unit."""

    clinical: Clinical = field(default_factory=Clinical)
    case: Case = field(default_factory=Case)
    choices: dict[str, Any] = field(default_factory=dict)
    sheets: set[int] = field(default_factory=set)  # the keys of those whose row it has taken
    removed: bool = False
    key: int = field(default_factory=lambda: next(_KEYS))  # so that no two samples share a widget

    def erase(self) -> None:
        self.clinical, self.case, self.removed = Clinical(), Case(), True
        self.choices.clear()


@dataclass(eq=False)
class Sample:
    file: "File"
    model: Model
    notes: Notes
    explanation: Explanation

    def set_clinical(self, clinical: Clinical) -> None:
        """Make the call again with this site and sex."""
        if clinical != self.explanation.clinical:
            (self.explanation,) = self.model.explain(self.explanation.profile, clinical.site, clinical.sex)
        self.notes.clinical = self.explanation.clinical


class Refusal(NamedTuple):
    """`name` is the file's, or that of a file inside it. `kind` is the `InputError`'s."""

    name: str
    reason: str
    kind: str


@dataclass(eq=False)
class Contents:
    """What a file gave when it was read for `model` in `unit`."""

    model: Model | None = None
    unit: Unit | None = None
    samples: list[Sample] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    sheet: SampleSheet | None = None
    sheet_use: str = ""  # what came of the sheet, in words


@dataclass(eq=False)
class File:
    """The bytes are kept, to be read again in another unit or for another model."""

    upload: Upload
    example: Example | None = None
    unit: Unit | None = None
    contents: Contents = field(default_factory=Contents)
    notes: defaultdict[tuple[str, int], Notes] = field(default_factory=lambda: defaultdict(Notes))
    key: int = field(default_factory=lambda: next(_KEYS))

    @property
    def name(self) -> str:
        return source_name(self.upload)

    def readings(self, model: Model) -> Iterator[Reading]:
        """One reading, or one for each file of an archive."""
        unit = self.example.unit if self.example else self.unit
        return read_each([self.upload], unit=unit, probe_map=model.probe_map)

    def explain(self, model: Model, room: int, like: Profiles | None = None) -> Contents:
        """Read the file, with room for so many samples. It shares its list of genes with `like` if it can."""
        contents = Contents(model, self.unit)
        for reading in self.readings(model):
            try:
                if reading.refusal:
                    raise reading.refusal
                if reading.profiles:
                    _check_room(len(reading.profiles.samples), room - len(contents.samples))
                    like = self._lightened(reading.profiles, like)
                    contents.samples += self._samples(model, reading.file, like)
            except InputError as error:
                contents.refusals.append(Refusal(reading.file, str(error), error.kind))
        if not contents.samples and is_sample_sheet(self.upload):
            return self._as_sheet(model)
        return contents

    def erase(self) -> None:
        """Streamlit keeps every widget's callback until the session ends, and with it a file or its notes.

        So these are emptied, and no callback is given a `Sample`.
        """
        self.upload, self.contents = Upload("", b""), Contents()
        for notes in list(self.notes.values()):
            notes.erase()
        self.notes.clear()

    def _samples(self, model: Model, name: str, profiles: Profiles) -> list[Sample]:
        samples = []
        for row, explanation in enumerate(model.explain(profiles)):
            if not (notes := self.notes[name, row]).removed:
                samples.append(Sample(self, model, notes, explanation))
                samples[-1].set_clinical(notes.clinical)
        return samples

    def _lightened(self, profiles: Profiles, like: Profiles | None) -> Profiles:
        """The mapping and the list of genes outweigh a sample. The mapping is made again for its download."""
        receipt = replace(profiles.receipt, mapping=pd.DataFrame())
        if self.example and self.example.unit:
            receipt = replace(receipt, unit_reason="that of the example")
        if like and like.features.equals(profiles.features):
            return replace(profiles, receipt=receipt, features=like.features, genes=like.genes)
        return replace(profiles, receipt=receipt)

    def _as_sheet(self, model: Model) -> Contents:
        try:
            return Contents(model, self.unit, sheet=read_sample_sheet(self.upload))
        except InputError as error:
            return Contents(model, self.unit, refusals=[Refusal(self.name, str(error), error.kind)])


def _check_room(samples: int, room: int) -> None:
    if samples > room:
        raise InputError(
            f"Its {samples:,} samples are more than the {room:,} for which this page still has room. "
            "Forget some, split the file, or use the command `graphgonet predict`.",
            kind="limit",
        )
