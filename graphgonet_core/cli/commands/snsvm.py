"""`graphgonet snsvm`: a gene module for a cohort, from the sparse network-regularised SVM."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from graphgonet_core.cli import options
from graphgonet_core.cli.console import progress_bar, show, show_json, show_notes
from graphgonet_core.errors import InputError

if TYPE_CHECKING:
    from graphgonet_core.snsvm import Network, Result

SHOWN = 10  # genes, and terms


def command(
    expression: options.Expression,
    labels: options.Labels,
    out: Annotated[Path, Option(help="The folder for the result.")],
    network: Annotated[
        Path | None,
        Option(
            help="An edge list, STRING's links file, or `complexes` for the built-in network of protein "
            "complexes. Default: the fetched STRING."
        ),
    ] = None,
    sparsity: Annotated[
        list[float] | None,
        Option(help="λ: higher selects fewer genes. Repeat it for a grid. Default: 1 to 512."),
    ] = None,
    smoothness: Annotated[
        list[float] | None,
        Option(help="β: higher follows the network. Repeat it for a grid. Default: 0 to 64."),
    ] = None,
    margin: Annotated[
        Literal["auto", "hard", "soft"], Option(help="auto is hard if the classes allow.")
    ] = "auto",
    cost: Annotated[float, Option(help="The soft margin's charge for a sample inside it.")] = 1.0,
    label_column: options.LabelColumn = None,
    patient_column: options.PatientColumn = None,
    keep: options.Keep = None,
    unit: options.Unit = None,
    probe_map: options.ProbeMap = None,
    proteins: Annotated[
        Path | None, Option(help="STRING's protein.info file, if not beside the links.")
    ] = None,
    min_weight: Annotated[
        float | None, Option(help="Leave out lighter edges. Default: 0.7 for STRING's links file.")
    ] = None,
    folds: Annotated[int, Option(help="Folds of cross-validation.")] = 5,
    repeats: Annotated[int, Option(help="Repeats of it; each training set is one resample.")] = 4,
    shuffles: Annotated[int, Option(help="Fits to shuffled labels, which calibrate enrichment.")] = 39,
    seed: int = 0,
    name: Annotated[str, Option(help="A title for the result.")] = "",
    description: Annotated[str, Option(help="Sources and caveats to show with it.")] = "",
    overwrite: options.Overwrite = False,
    as_json: options.AsJson = False,
    quiet: options.Quiet = False,
) -> None:
    """Find a small connected gene module that separates the classes, and the processes enriched in it."""
    from graphgonet_core.cli.cohorts import open_cohort
    from graphgonet_core.snsvm import Settings, analyse
    from graphgonet_core.snsvm.result import FORMAT

    settings = Settings(
        sparsities=tuple(sparsity or Settings.sparsities),
        smoothnesses=tuple(smoothness or Settings.smoothnesses),
        margin=margin,
        cost=cost,
        folds=folds,
        repeats=repeats,
        seed=seed,
        shuffles=shuffles,
    )
    with FORMAT.reserve(out, overwrite=overwrite):
        edges = _open_network(network, proteins, min_weight)
        show_notes(edges.notes)
        columns = {"label_column": label_column, "patient_column": patient_column}
        cohort = open_cohort(expression, labels, keep, unit=unit, probe_map=probe_map, **columns)
        with progress_bar("Fitting") as update:
            result = analyse(
                cohort,
                edges,
                settings,
                name=name,
                description=description,
                progress=lambda done, total: update(completed=done, total=total),
            )
        result.save(out, overwrite=overwrite)
    for caution in result.cautions:
        show(f"Warning: {caution}", error=True)
    if as_json:
        show_json(result.summary())
    else:
        show(_text(result))


def _open_network(path: Path | None, proteins: Path | None, min_weight: float | None) -> "Network":
    from graphgonet_core.snsvm import complex_network, fetched_string, read_network

    if path == Path("complexes") and not path.is_file():
        if proteins or min_weight is not None:
            raise InputError("--proteins and --min-weight do not apply to --network complexes.", "option")
        return complex_network()
    if not (path := path or fetched_string()):
        raise InputError(
            "Give a network with --network, download one with `graphgonet fetch string`, or use the small "
            "built-in one with `--network complexes`.",
            "no_network",
        )
    return read_network(path, proteins=proteins, min_weight=min_weight)


def _text(result: "Result") -> str:
    about = result.about
    classes = ", ".join(f"{size} {label}" for label, size in about.class_sizes.items())
    lines = [
        result.validation.sentence,
        result.finding,
        f"\n{classes}; {about.candidates:,} genes and {about.network_edges:,} edges.",
        f"{str(result.chosen).capitalize()}, {'hard' if about.hard_margin else 'soft'} margin.",
    ]
    for label in result.targets:
        module, terms = result.module(label=label), result.enrichment(label=label).query("enriched")
        lines += [
            f"\n{label}: {len(module.genes):,} genes, {module.connectedness:.0%} of them with a neighbour in "
            "the module.",
            "  "
            + ", ".join(f"{gene.symbol} {gene.weight:+.2g}" for gene in module.genes[:SHOWN].itertuples()),
            f"  Terms enriched at a false discovery rate of 5%: {len(terms)}",
            *(
                f"  {term.Index}  {term.name}: {term.hits} of {term.size}, p {term.p:.0e}, FDR {term.fdr:.2g}"
                for term in terms[:SHOWN].itertuples()
            ),
        ]
    return "\n".join(lines)
