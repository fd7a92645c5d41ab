"""The samples of many files, explained on all cores, for `predict` and `report`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from graphgonet_core.api import Model
from graphgonet_core.cli.console import progress_bar, show_notes
from graphgonet_core.cli.parallel import on_all_cores
from graphgonet_core.errors import InputError
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.io.sources import Source, listing
from graphgonet_core.model.clinical import Clinical
from graphgonet_core.model.clinical_details import clinical_details, first_given, matched
from graphgonet_core.profiles import Reading, SampleDetails, find_files, read_sample_sheet
from graphgonet_core.profiles.files import file_names, read_file
from graphgonet_core.profiles.names import sample_names

FILES_A_TASK = 16
SAMPLES_A_TASK = 16
Job = Callable[[Explanation], Any]
Place = tuple[int, int]  # a file's number, and its number within an archive


class Outcome(NamedTuple):
    """A job's `result` for a sample, or without a sample the `refusal` of a file."""

    place: Place
    file: str
    file_name: str  # what tells the file from the others
    file_samples: int = 1
    sample: str = ""
    result: Any = None
    refusal: InputError | None = None


Work = Callable[[Place, Reading], Iterator[Outcome]]
_place = attrgetter("place")


@dataclass(frozen=True)
class Batch:
    """What a command was given.

    A sample's name can depend on the other files. So work that needs the names beforehand, for a sample sheet or
    a report, reads the files twice, and other work names its results afterwards.
    """

    model: Model
    paths: Sequence[Path]
    unit: Any = None
    site: str | None = None
    sex: str | None = None
    sheet: Path | None = None
    out: Path | None = None

    @cached_property
    def contents(self) -> list[Outcome]:
        """Every sample under its name, with its file's digest as result, and every file that cannot be read."""
        return _named(list(self._over_files("Reading", _headings)))

    @cached_property
    def details(self) -> Mapping[str, SampleDetails]:
        """The sheet's row for each sample that has one."""
        if self.sheet is None:
            return {}
        sheet = read_sample_sheet(self.sheet)
        samples = [outcome.sample for outcome in self.contents if not outcome.refusal]
        details = matched(sheet, samples)
        if unused := sheet.unused(samples):
            show_notes([f"{self.sheet.name} names samples that are in no file: {listing(unused)}."])
        if unlisted := [sample for sample in samples if sample not in details]:
            show_notes([f"{self.sheet.name} has no row for {listing(unlisted)}."])
        return details

    def results(self, stage: str, job: Job) -> list[Outcome]:
        """`job` for every sample. It must not use the sample's name, which is in the outcome."""
        if self.sheet:
            return list(self.named_results(stage, job))
        return _named(list(self._over_files(stage, partial(self._explain, job, self._clinical()))))

    def named_results(self, stage: str, job: Job, only: Outcome | None = None) -> Iterator[Outcome]:
        """`job` for every sample, or for `only` one of `contents`, each under its final name."""
        files = {place: list(group) for place, group in groupby(self.contents, _place)}
        clinical = self._clinical()

        def explain(place: Place, reading: Reading) -> Iterator[Outcome]:
            if only and place != only.place:
                return
            if reading.profiles:
                if place not in files or files[place][0].result != reading.profiles.receipt.sha256:
                    raise InputError(
                        f"{reading.file} changed while it was being read. Run the command again."
                    )
                profiles = replace(reading.profiles, samples=tuple(each.sample for each in files[place]))
                if only:
                    profiles = profiles.take([profiles.samples.index(only.sample)])
                reading = replace(reading, profiles=profiles)
            yield from self._explain(job, clinical, place, reading)

        return self._over_files(stage, explain, [only.place[0]] if only else None)

    def _clinical(self) -> Callable[[str], Clinical]:
        """What is known of a sample: its row of the sheet, and otherwise `site` and `sex`."""
        (everyone,) = clinical_details(["every sample"], self.site, self.sex)
        rest = SampleDetails(everyone.site, everyone.sex)
        listed = {sample: first_given([row, rest]) for sample, row in self.details.items()}
        # An unknown site is the command's mistake, to be mended before any work, and no fault of a file.
        for site in {clinical.site for clinical in (everyone, *listed.values()) if clinical.site}:
            self.model.find_site(site)
        return lambda sample: listed.get(sample, everyone)

    def _explain(
        self, job: Job, clinical: Callable[[str], Clinical], place: Place, reading: Reading
    ) -> Iterator[Outcome]:
        profiles = reading.profiles
        if profiles is None:
            yield from _headings(place, reading)
            return
        details = list(map(clinical, profiles.samples))
        file = Outcome(place, reading.file, reading.name, len(details))

        def task(rows: Sequence[int]) -> Iterator[Outcome]:
            for prediction in self.model.predictions(profiles, np.array(rows), details):
                result = job(Explanation(**vars(prediction), model=self.model))
                yield file._replace(sample=prediction.sample, result=result)

        try:
            yield from on_all_cores(task, _parts(range(len(details)), SAMPLES_A_TASK))
        except InputError as error:
            yield file._replace(file_samples=1, refusal=InputError(str(error), error.kind))

    def _over_files(self, stage: str, work: Work, numbers: Sequence[int] | None = None) -> Iterator[Outcome]:
        numbers = numbers or range(len(self._files))

        def task(some: Sequence[int]) -> Iterator[Outcome]:
            for number in some:
                for member, reading in enumerate(self._only_file or self._read(number)):
                    yield from work((number, member), reading)

        done = 0
        with progress_bar(stage) as update:
            for place, outcomes in groupby(on_all_cores(task, _parts(numbers, FILES_A_TASK)), _place):
                # A file that has not been read yet counts as one sample.
                others = done + numbers[-1] - place[0]
                for outcome in outcomes:
                    done += 1
                    update(completed=done, total=others + outcome.file_samples)
                    yield outcome

    @cached_property
    def _files(self) -> list[tuple[Source, str]]:
        files = find_files(self.paths, exclude=filter(None, [self.sheet]))
        if self.out and self.out.exists():
            others = find_files(self.paths, exclude=filter(None, [self.sheet, self.out]))
            # An earlier output may lie among the inputs. An input must not be taken for one.
            if others != files and any(reading.profiles for reading in read_file(self.out, self.out.name)):
                raise InputError(f"{self.out} is one of the inputs. Choose another name for --out.")
            files = others
        return list(zip(files, file_names(files), strict=True))

    @cached_property
    def _only_file(self) -> list[Reading]:
        """A lone matrix is kept, as it may take long to read twice."""
        readings = list(islice(self._read(0), 2)) if len(self._files) == 1 else []
        return readings if len(readings) == 1 else []

    def _read(self, number: int) -> Iterator[Reading]:
        return read_file(*self._files[number], unit=self.unit, probe_map=self.model.probe_map)


def _headings(place: Place, reading: Reading) -> Iterator[Outcome]:
    file = Outcome(place, reading.file, reading.name)
    if reading.profiles is None:
        yield file._replace(refusal=reading.refusal)
        return
    samples, digest = reading.profiles.samples, reading.profiles.receipt.sha256
    for sample in samples:
        yield file._replace(file_samples=len(samples), sample=sample, result=digest)


def _named(outcomes: list[Outcome]) -> list[Outcome]:
    """With the samples' headings made into names that tell them apart."""
    files = [list(group) for _, group in groupby((each for each in outcomes if not each.refusal), _place)]
    headings = [(tuple(each.sample for each in file), file[0].file_name) for file in files]
    names = chain.from_iterable(sample_names(headings))
    return [each if each.refusal else each._replace(sample=next(names)) for each in outcomes]


def _parts(numbers: Sequence[int], size: int) -> list[Sequence[int]]:
    """The first part is a single one, as the workers wait for it."""
    return [numbers[:1], *(numbers[start : start + size] for start in range(1, len(numbers), size))]
