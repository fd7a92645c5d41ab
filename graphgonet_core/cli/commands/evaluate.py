"""`graphgonet evaluate`: a model on a labelled cohort."""

from pathlib import Path
from typing import Annotated

from typer import Option

from graphgonet_core.cli import options
from graphgonet_core.cli.console import progress_bar, show, show_json, show_notes
from graphgonet_core.cli.outputs import check_output
from graphgonet_core.errors import InputError


def command(
    expression: options.Expression,
    labels: options.Labels,
    folder: options.ModelFolder = None,
    label_column: options.LabelColumn = None,
    patient_column: options.PatientColumn = None,
    mapped: Annotated[
        list[str] | None,
        Option(
            "--map",
            metavar="LABEL=CLASS",
            help="Take a label as one of the model's classes. Repeat it for more labels, or for several classes "
            "of which any is right.",
        ),
    ] = None,
    keep: options.Keep = None,
    unit: options.Unit = None,
    out: Annotated[
        Path | None, Option(help="A table with a row for each sample: .tsv, .csv, .parquet or .xlsx.")
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.AsJson = False,
    quiet: options.Quiet = False,
) -> None:
    """Measure a model's accuracy, calibration and faithfulness on labelled samples."""
    from graphgonet_core.api import load_model
    from graphgonet_core.cli.cohorts import open_cohort
    from graphgonet_core.cli.performance import performance_text
    from graphgonet_core.interpretation.evaluation import evaluate
    from graphgonet_core.io.export import TABLE_SUFFIXES, write_table
    from graphgonet_core.io.sources import listing

    if out:
        check_output(out, TABLE_SUFFIXES, inputs=[expression, labels], overwrite=overwrite)
    label_map, model = _parse_map(mapped or []), load_model(folder)
    columns = {"label_column": label_column, "patient_column": patient_column}
    cohort = open_cohort(expression, labels, keep, unit=unit, probe_map=model.probe_map, **columns)
    with progress_bar("Predicting") as update:
        result = evaluate(
            model, cohort, label_map, lambda done: update(completed=done, total=len(cohort.table))
        )
    if out:
        write_table(result.samples, out)
    if result.trained_on:
        show(
            "The model was trained on this cohort, so these figures are too good. See `inspect`.", error=True
        )
    if unknown := result.performance.unseen.index.tolist():
        show_notes(
            [
                f"The model has no class {listing(unknown)}. If a label is another name for one, give "
                f"--map LABEL=CLASS. The classes are {listing(model.classes, 40)}."
            ]
        )
    if as_json:
        show_json(result.summary())
        return
    check = result.faithfulness
    show(
        f"{performance_text(result.performance, 'samples')}\n\n"
        f"Faithfulness: setting the top terms' genes ({check.genes:,.0f} on average) to the cohort's mean lowers the "
        f"score of {check.score:.2f} by {check.drop_top_terms:.2f}; "
        f"as many random genes, by {check.drop_random_genes:.2f}."
    )


def _parse_map(pairs: list[str]) -> dict[str, list[str]]:
    label_map: dict[str, list[str]] = {}
    for pair in pairs:
        label, _, target = (part.strip() for part in pair.rpartition("="))
        if not (label and target):
            raise InputError(f"--map takes LABEL=CLASS, such as rectum=COADREAD, and not {pair!r}.")
        label_map.setdefault(label.casefold(), []).append(target)
    return label_map
