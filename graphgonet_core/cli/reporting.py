"""The work of `report`: choosing the samples, and writing one document or a zip of many."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from graphgonet_core import reports
from graphgonet_core.cli.batch import Batch, Outcome
from graphgonet_core.cli.calls import refusal_text
from graphgonet_core.cli.console import show
from graphgonet_core.errors import InputError
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures.wording import headline
from graphgonet_core.io.outputs import replacing
from graphgonet_core.io.sources import listing
from graphgonet_core.profiles import SampleDetails

_RENDERERS: dict[str, Any] = {
    ".pdf": reports.pdf_report,
    ".html": reports.html_report,
    ".zip": reports.render_reports,
}


def write_reports(batch: Batch, out: Path, case: reports.Case, sample: str | None) -> bool:
    """Write `out`, and print each sample's call. Returns whether a file was refused on the way."""
    suffix, chosen = out.suffix.lower(), _choose(batch.contents, sample)
    if len(chosen) > 1 and suffix != ".zip":
        raise InputError(
            f"There are several samples: {listing([each.sample for each in chosen])}. "
            "Name one with --sample, or write all their reports with --out REPORTS.zip."
        )
    if len(chosen) > 1 and case.number:
        raise InputError("--case is one sample's number. For several, give --samples a column headed case.")
    details = batch.details

    def job(explanation: Explanation) -> tuple[str, Any]:
        row = details.get(explanation.sample, SampleDetails())
        given = {field: text for field in ("number", "specimen", "comment") if (text := getattr(row, field))}
        return headline(explanation), _RENDERERS[suffix](explanation, replace(case, **given))

    headlines: list[str] = []
    refused: list[Outcome] = []

    def documents() -> Iterator[Any]:
        for outcome in batch.named_results("Writing reports", job, chosen[0] if sample is not None else None):
            if outcome.refusal:
                refused.append(outcome)
            else:
                headlines.append(f"{outcome.sample}: {outcome.result[0]}")
                yield outcome.result[1]
        if not headlines:
            raise _nothing_to_report(refused)

    with replacing(out) as draft, draft.open("wb") as file:
        if suffix == ".zip":
            refusals = ((each.file, str(each.refusal)) for each in refused)
            reports.write_zip(file, documents(), len(chosen), refusals)
        else:
            file.writelines(documents())
    show("\n".join(headlines))
    for outcome in refused:
        show(refusal_text(outcome), error=True)
    return bool(refused)


def _choose(contents: list[Outcome], name: str | None) -> list[Outcome]:
    """All samples, or the one of this name: as it is spelt, or else in any letter case."""
    samples = [each for each in contents if not each.refusal]
    if not samples:
        raise _nothing_to_report(contents)
    if name is None:
        return samples
    alike = [each for each in samples if each.sample.casefold() == name.strip().casefold()]
    found = [each for each in alike if each.sample == name.strip()] or alike
    if len(found) != 1:
        problem = "There is no sample" if not found else "Several samples differ only in letter case from"
        raise InputError(
            f"{problem} {name!r}. There are {listing([each.sample for each in found or samples])}."
        )
    return found


def _nothing_to_report(refused: list[Outcome]) -> InputError:
    if len(refused) == 1 and refused[0].refusal:
        return refused[0].refusal
    return InputError("\n".join(["No file could be used.", *map(refusal_text, refused)]))
