"""`graphgonet report`: a sample's call and its evidence, as a document."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from graphgonet_core.cli import options
from graphgonet_core.cli.console import show_notes
from graphgonet_core.cli.outputs import check_output


def command(
    files: options.Files,
    out: Annotated[Path, Option(help="REPORT.pdf or REPORT.html; or REPORTS.zip for every sample's.")],
    sample: Annotated[str | None, Option(help="Which sample, if there are several.")] = None,
    folder: options.ModelFolder = None,
    unit: options.Unit = None,
    site: options.Site = None,
    sex: options.Sex = None,
    sheet: options.SampleSheet = None,
    number: Annotated[str, Option("--case", metavar="NUMBER", help="One sample's case number.")] = "",
    specimen: Annotated[str, Option(help="What was sequenced, such as 'Core biopsy, block A2'.")] = "",
    comment: Annotated[str, Option(help="Printed above the line to sign.")] = "",
    signatory: Annotated[str, Option(metavar="NAME", help="Printed under that line.")] = "",
    differential: Annotated[
        list[str] | None, Option(metavar="TYPE", help="A type to weigh the call against. Repeat it for more.")
    ] = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Write a report as a PDF or an HTML file, or many in a zip. The exit status is 2 if a file was refused."""
    check_output(out, (".pdf", ".html", ".zip"), inputs=[*files, sheet], overwrite=overwrite)

    from graphgonet_core import load_model
    from graphgonet_core.cli.batch import Batch
    from graphgonet_core.cli.reporting import write_reports
    from graphgonet_core.explanation.differential import find_types
    from graphgonet_core.reports import Case

    model = load_model(folder)
    case = Case(number, specimen, comment, signatory, find_types(model, differential or []))
    refused = write_reports(Batch(model, files, unit, site, sex, sheet, out), out, case, sample)
    show_notes([f"Wrote {out}"])
    if refused:
        raise Exit(2)
