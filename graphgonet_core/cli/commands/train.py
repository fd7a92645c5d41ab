"""`graphgonet train`: from a matrix and its labels to a saved model."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from graphgonet_core.cli import options
from graphgonet_core.cli.console import progress_bar, show, show_notes
from graphgonet_core.errors import InputError


def command(
    expression: options.Expression,
    labels: options.Labels,
    out: Annotated[Path, Option(help="The folder for the model.")],
    models: Annotated[int, Option(help="Members of the ensemble.")] = 100,
    terms: Annotated[int | None, Option(help="Terms that a member keeps for a patient. Default: 10.")] = None,
    ratio: Annotated[float | None, Option(help="Or the share of all terms to keep: the paper's r.")] = None,
    recipe: Literal["default", "paper"] = "default",
    selection: Literal["top", "random", "none"] = "top",
    label_column: options.LabelColumn = None,
    patient_column: options.PatientColumn = None,
    tissue_column: options.TissueColumn = None,
    batch_column: options.BatchColumn = None,
    keep: options.Keep = None,
    unit: options.Unit = None,
    probe_map: options.ProbeMap = None,
    ontology: options.OntologyName = "bp",
    annotations: options.Annotations = None,
    namespace: options.Namespace = None,
    term_names: options.TermNames = None,
    exclude_evidence: options.ExcludeEvidence = None,
    truncate: Annotated[
        bool | None, Option(help="Remove the graph's leaves once. Default: in the paper's recipe.")
    ] = None,
    min_genes: Annotated[
        int | None, Option(help="Merge smaller terms into their parents. Default: 10.")
    ] = None,
    device: options.Device = "auto",
    dask: options.Scheduler = None,
    seed: int = 0,
    name: Annotated[str, Option(help="A title for the model. Default: the folder's name.")] = "",
    description: Annotated[str, Option(help="Sources and limits to show with it.")] = "",
    key: Annotated[
        Path | None, Option(help="A new CSV file for the test patients' sample ids, which the model lacks.")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Train an ensemble on a labelled cohort. If it is interrupted, the same command goes on from there."""
    from graphgonet_core import RECIPES, load_ontology, train
    from graphgonet_core.cli.cohorts import open_cohort
    from graphgonet_core.cli.performance import performance_text
    from graphgonet_core.io.export import csv_bytes
    from graphgonet_core.model.folder import FORMAT
    from graphgonet_core.training.cluster import cluster
    from graphgonet_core.training.splits import split

    if terms is not None and ratio is not None:
        raise InputError("Give --terms or --ratio, not both.")
    changes: dict[str, Any] = {
        "terms": terms,
        "ratio": ratio,
        "selection": selection,
        "truncate": truncate,
        "min_genes": min_genes,
    }
    settings = replace(
        RECIPES[recipe], **{field: value for field, value in changes.items() if value is not None}
    )
    out = out.resolve()
    FORMAT.check_destination(out, overwrite=overwrite)
    if key and (key.exists() or not key.parent.is_dir() or out in key.resolve().parents):
        raise InputError("--key must name a new file, in an existing folder outside the model's.")
    columns = {"label_column": label_column, "patient_column": patient_column, "tissue_column": tissue_column}
    cohort = open_cohort(expression, labels, keep, unit=unit, probe_map=probe_map, **columns)
    knowledge = load_ontology(
        ontology, annotations, namespace=namespace, names=term_names, exclude_evidence=exclude_evidence or ()
    )
    show_notes(knowledge.notes)
    checkpoints = out.with_name(f".{out.name}.graphgonet-members")
    with cluster(dask), progress_bar("Preparing") as update:
        model = train(
            cohort,
            knowledge,
            members=models,
            recipe=settings,
            seed=seed,
            device=device,
            batch_column=batch_column,
            name=name or out.name,
            description=description,
            checkpoints=checkpoints,
            progress=lambda state: update(description=state.stage, completed=state.done, total=state.total),
        )
    model.save(out, overwrite=overwrite)
    shutil.rmtree(checkpoints)
    if key:
        test_samples = cohort.table["sample"].iloc[split(cohort.table, seed)[1]]
        key.write_bytes(csv_bytes(test_samples.reset_index(drop=True).rename_axis("row").to_frame()))
    show_notes(model.card.notes)
    show(f"{performance_text(model.test)}\n\nSaved {out}")
