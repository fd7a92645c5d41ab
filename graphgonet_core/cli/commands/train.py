"""`graphgonet train`: from a matrix and its labels to a saved model."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from graphgonet_core.cli import options
from graphgonet_core.cli.console import progress_bar, show, show_notes
from graphgonet_core.errors import InputError

if TYPE_CHECKING:
    from graphgonet_core.network.recipes import Recipe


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
    ontology: Annotated[
        list[str] | None,
        Option(
            help="default (GO processes, cell types and hallmarks), bp, mf, cc, cell-types or hallmarks; current-bp "
            "etc. or reactome once fetched; or an OBO file, edge list or GMT file. Repeat it to join several."
        ),
    ] = None,
    annotations: Annotated[
        list[Path] | None, Option(help="A GAF, gene2go or GMT file for each hierarchy file, in their order.")
    ] = None,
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
    quiet: options.Quiet = False,
) -> None:
    """Train an ensemble on a labelled cohort. If it is interrupted, the same command goes on from there."""
    from graphgonet_core.cli.cohorts import open_cohort
    from graphgonet_core.cli.performance import performance_text, validation_text
    from graphgonet_core.io.export import csv_bytes
    from graphgonet_core.io.outputs import write_file
    from graphgonet_core.model.folder import FORMAT
    from graphgonet_core.network.devices import check_device
    from graphgonet_core.ontology import load_ontologies
    from graphgonet_core.training.checks import check_options
    from graphgonet_core.training.cluster import cluster
    from graphgonet_core.training.pipeline import train
    from graphgonet_core.training.splits import split

    settings = _recipe(
        recipe, terms=terms, ratio=ratio, selection=selection, truncate=truncate, min_genes=min_genes
    )
    check_options(models, settings, seed)
    out = out.resolve()
    if key and (key.exists() or not key.parent.is_dir() or out in (key.resolve(), *key.resolve().parents)):
        raise InputError("--key must name a new file, in an existing folder outside the model's.")
    columns = {"label_column": label_column, "patient_column": patient_column, "tissue_column": tissue_column}
    checkpoints = out.with_name(f".{out.name}.graphgonet-members")
    with FORMAT.reserve(out, overwrite=overwrite), cluster(dask):
        check_device(device)
        knowledge = load_ontologies(
            ontology or ["bp" if recipe == "paper" else "default"],
            annotations or [],
            namespace=namespace,
            names=term_names,
            exclude_evidence=exclude_evidence or (),
        )
        show_notes(knowledge.notes)
        cohort = open_cohort(expression, labels, keep, unit=unit, probe_map=probe_map, **columns)
        with progress_bar("Preparing") as update:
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
                progress=lambda now: update(description=now.stage, completed=now.done, total=now.total),
            )
        model.save(out, overwrite=overwrite)
        shutil.rmtree(checkpoints)
    if key:
        test_samples = cohort.table["sample"].iloc[split(cohort.table, seed)[1]]
        write_file(key, csv_bytes(test_samples.reset_index(drop=True).rename_axis("row").to_frame()))
    show_notes(model.card.notes)
    show(f"{validation_text(model.card.cross_validation)}\n\n{performance_text(model.test)}\n\nSaved {out}")


def _recipe(name: str, **changes: Any) -> "Recipe":
    """The named recipe, with the options that were given."""
    from graphgonet_core.network.recipes import RECIPES

    given = {field: value for field, value in changes.items() if value is not None}
    if "terms" in given and "ratio" in given:
        raise InputError("Give --terms or --ratio, not both.")
    if given["selection"] == "none" and ("terms" in given or "ratio" in given):
        raise InputError("--selection none keeps every term, so it takes neither --terms nor --ratio.")
    return replace(RECIPES[name], **given)
