"""`graphgonet experiment`: the paper's studies on a cohort."""

from pathlib import Path
from typing import Annotated

from typer import Option

from graphgonet_core.cli import options
from graphgonet_core.cli.console import progress_bar, show, show_notes


def command(
    expression: options.Expression,
    labels: options.Labels,
    out: Annotated[Path, Option(help="The folder for the results. Runs that it holds are not done again.")],
    study: Annotated[
        list[str] | None, Option(help="ratio, size or recipes. Repeat it for more. Default: all three.")
    ] = None,
    method: Annotated[
        list[str] | None,
        Option(help="default, paper, logistic, svm, mlp, forest or tree. Repeat it for more. Default: all."),
    ] = None,
    seeds: Annotated[int, Option(help="Runs for each point. The MLP has 3 at most.")] = 10,
    models: Annotated[int, Option(help="Members of each ensemble in the recipes study.")] = 100,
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
    dask: options.Scheduler = None,
    seed: Annotated[int, Option(help="Deals the patients into fifths.")] = 0,
    test_fold: Annotated[int, Option(help="The fifth to test on, 0 to 4.")] = 0,
    name: Annotated[str, Option(help="A title for the results. Default: the folder's name.")] = "",
    description: Annotated[str, Option(help="Sources and limits to show with them.")] = "",
    quiet: options.Quiet = False,
) -> None:
    """Run the paper's studies on a labelled cohort. If it is interrupted, the same command goes on from there."""
    from graphgonet_core import load_ontology
    from graphgonet_core.cli.cohorts import open_cohort
    from graphgonet_core.experiments.plan import METHODS, STUDIES
    from graphgonet_core.experiments.runner import run_experiment
    from graphgonet_core.io.outputs import locked
    from graphgonet_core.training.cluster import cluster

    columns = {"label_column": label_column, "patient_column": patient_column, "tissue_column": tissue_column}
    cohort = open_cohort(expression, labels, keep, unit=unit, probe_map=probe_map, **columns)
    knowledge = load_ontology(
        ontology, annotations, namespace=namespace, names=term_names, exclude_evidence=exclude_evidence or ()
    )
    show_notes(knowledge.notes)
    with locked(out), cluster(dask), progress_bar("Preparing") as update:
        results = run_experiment(
            cohort,
            out,
            knowledge,
            studies=[choice.lower() for choice in study or STUDIES],
            methods=[choice.lower() for choice in method or METHODS],
            seeds=seeds,
            members=models,
            seed=seed,
            test_fold=test_fold,
            batch_column=batch_column,
            name=name,
            description=description,
            progress=lambda state: update(description=state.stage, completed=state.done, total=state.total),
        )
    show_notes(results.about.notes)
    shares = dict.fromkeys(["mean", "sd"], "{:.1%}".format) | {"ratio": "{:g}".format}
    for title, table in [("selection ratio", results.by_ratio()), ("training samples", results.by_size())]:
        if len(table):
            show(f"Test accuracy by {title}\n{table.to_string(index=False, formatters=shares, na_rep='-')}\n")
    for recipe, figures in results.by_recipe().items():
        show("\n".join([f"{recipe}, r = 0.01", *(f"  {row}: {value}" for row, value in figures.items()), ""]))
    show(f"Saved {out}. The dashboard's Validation page opens it.")
