"""`graphgonet report`: a sample's call and its evidence, as a document."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from graphgonet_core.cli import options
from graphgonet_core.cli.console import show
from graphgonet_core.errors import InputError


def command(
    file: Annotated[Path, Argument(help="An expression file.")],
    out: Annotated[Path, Option(help="REPORT.pdf or REPORT.html; or REPORTS.zip for every sample's.")],
    sample: Annotated[str | None, Option(help="Which sample, if the file has several.")] = None,
    folder: options.ModelFolder = None,
    unit: options.Unit = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a sample's report as a PDF or as one HTML file."""
    if (kind := out.suffix.lower()) not in {".pdf", ".html", ".zip"}:
        raise InputError(f"--out must end in .pdf, .html or .zip, and {out.name} does not.")
    if out.exists() and not overwrite:
        raise InputError(f"{out} already exists. Choose another name, or pass --overwrite.")

    from graphgonet_core import load_model, read_profiles, reports
    from graphgonet_core.figures.wording import headline
    from graphgonet_core.io.sources import listing

    reading: dict[str, Any] = {"unit": unit}
    profiles = read_profiles(file, **reading)
    names = profiles.samples
    if sample is not None:
        rows = [row for row, name in enumerate(names) if name.casefold() == sample.strip().casefold()]
        if not rows:
            raise InputError(f"{file.name} has no sample {sample!r}. It has {listing(names)}.")
        profiles = profiles.take([names.index(sample)] if sample in names else rows)
    if len(profiles.samples) > 1 and kind != ".zip":
        raise InputError(
            f"{file.name} has several samples: {listing(profiles.samples)}. "
            "Name one with --sample, or write all their reports with --out REPORTS.zip."
        )
    explanations = load_model(folder).explain(profiles)
    if kind == ".zip":
        content = reports.zipped_reports(explanations)
    else:
        content = (reports.pdf_report if kind == ".pdf" else reports.html_report)(explanations[0])
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(content)
    show("\n".join(f"{explanation.sample}: {headline(explanation)}" for explanation in explanations))
    show(f"Wrote {out}", error=True)
