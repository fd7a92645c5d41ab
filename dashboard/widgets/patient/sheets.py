"""A sample sheet, which gives many samples their site, sex and case at once."""

from collections.abc import Sequence
from dataclasses import replace

from graphgonet_core import InputError
from graphgonet_core.io.sources import listing
from graphgonet_core.model.clinical import Clinical
from graphgonet_core.profiles import SampleDetails

from .files import File, Sample


def apply_sheet(file: File, samples: Sequence[Sample]) -> None:
    """If `file` is a sheet, give each sample its row. A row is given once, so a later edit on the page stands."""
    if not (sheet := file.contents.sheet):
        return
    names = [sample.explanation.sample for sample in samples]
    rows, unknown = sheet.match(names), []
    for sample, name in zip(samples, names, strict=True):
        if name in rows and file.key not in sample.notes.sheets:
            try:
                _describe(sample, rows[name])
                sample.notes.sheets.add(file.key)
            except InputError:
                _describe(sample, replace(rows[name], site=None))
                unknown.append(str(rows[name].site))
    sentences = [f"It describes {sum(name in rows for name in names):,} of the {len(names):,} samples here."]
    if unused := sheet.unused(names):
        sentences.append(f"No sample here took its rows for {listing(unused)}.")
    if unknown:
        sentences.append(
            f"The model does not know these sites, which are left out: {listing(sorted(set(unknown)))}."
        )
    file.contents.sheet_use = " ".join(sentences)


def _describe(sample: Sample, row: SampleDetails) -> None:
    """An empty cell leaves what is there."""
    notes = sample.notes
    sample.set_clinical(Clinical(row.site or notes.clinical.site, row.sex or notes.clinical.sex))
    texts = {"number": row.number, "specimen": row.specimen, "comment": row.comment}
    notes.case = replace(notes.case, **{name: text for name, text in texts.items() if text})  # type: ignore[arg-type]
