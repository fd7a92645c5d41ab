"""`graphgonet predict`: a call and its evidence for every sample of some files."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from graphgonet_core.cli import options
from graphgonet_core.cli.console import show, show_json, show_notes
from graphgonet_core.cli.outputs import check_output


def command(
    files: options.Files,
    folder: options.ModelFolder = None,
    unit: options.Unit = None,
    site: options.Site = None,
    sex: options.Sex = None,
    sheet: options.SampleSheet = None,
    out: Annotated[
        Path | None, Option(help="A .tsv, .csv, .parquet or .xlsx file for a row a sample and refused file.")
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.AsJson = False,
    target: Annotated[
        str | None,
        Option("--why", metavar="CLASS", help="Give the evidence for this class, whatever a sample's call."),
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Name each sample's class, how far to trust that, and why. The exit status is 2 if a file was refused."""
    from graphgonet_core import load_model
    from graphgonet_core.cli import calls
    from graphgonet_core.cli.batch import Batch
    from graphgonet_core.explanation.differential import find_types
    from graphgonet_core.io.export import TABLE_SUFFIXES, write_table

    if out:
        check_output(out, TABLE_SUFFIXES, inputs=[*files, sheet], overwrite=overwrite)
    model = load_model(folder)
    label = find_types(model, [target])[0] if target else None
    job = calls.Describe(label, as_record=as_json, as_row=bool(out), as_text=not (as_json or out))
    outcomes = Batch(model, files, unit, site, sex, sheet, out).results("Predicting", job)
    refusals = [calls.refusal_text(outcome) for outcome in outcomes if outcome.refusal]
    if out:
        write_table(calls.table(model, outcomes), out)
        show_notes([f"Wrote {out}: {calls.tally(outcomes)}. For research use only."])
    if as_json:
        show_json([calls.record(outcome) for outcome in outcomes])
    elif not out:
        show("\n\n".join([*map(calls.text, outcomes), "For research use only."]))
    elif refusals:
        show("\n".join(refusals), error=True)
    if refusals:
        raise Exit(2)
