"""The one call that runs every step of training."""

import itertools
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from graphgonet_core.api import Model
from graphgonet_core.model.card import Card
from graphgonet_core.model.class_names import full_names
from graphgonet_core.model.gene_ranges import GeneRanges
from graphgonet_core.model.leads import GENES, Leads
from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.model.organs import organ_name
from graphgonet_core.model.predictor import Predictor
from graphgonet_core.model.reference import Reference
from graphgonet_core.model.signs import SignReader
from graphgonet_core.network.data import FOLDS
from graphgonet_core.network.devices import check_device
from graphgonet_core.network.ensemble import Ensemble, rounded
from graphgonet_core.network.fitting import CURVES, Member
from graphgonet_core.network.members import train_members
from graphgonet_core.network.recipes import RECIPES, Recipe
from graphgonet_core.ontology import Ontology, load_ontology
from graphgonet_core.profiles import Cohort
from graphgonet_core.training.atlases import fit_atlas
from graphgonet_core.training.calibration import calibrate, calls_in_other_studies, hold_out
from graphgonet_core.training.checks import cautions, check_options
from graphgonet_core.training.cross_validation import cross_validate, out_of_fold_scores
from graphgonet_core.training.preparation import prepare
from graphgonet_core.training.references import reference_profiles, to_learn_from
from graphgonet_core.training.small_classes import mistaken_small_classes, small_class_cautions
from graphgonet_core.training.splits import split
from graphgonet_core.training.summaries import class_expression
from graphgonet_core.validation.confounding import find_batch_column
from graphgonet_core.validation.duplicates import join_duplicates
from graphgonet_core.validation.probes import check_probes


@dataclass(frozen=True)
class Progress:
    """`done` of `total` networks are trained, controls included. `member` is the one that has just finished."""

    stage: str
    done: int
    total: int
    member: Member | None = None


def train(
    cohort: Cohort,
    ontology: Ontology | None = None,
    *,
    members: int = 100,
    recipe: Recipe = RECIPES["default"],
    seed: int = 0,
    device: str = "auto",
    batch_column: str | None = None,
    controls: int | None = None,
    test_fold: int | None = 0,
    test_patients: Collection[str] | None = None,
    name: str = "",
    description: str = "",
    checkpoints: Path | None = None,
    progress: Callable[[Progress], None] = lambda _: None,
) -> Model:
    """Split by patient, train the members, cross-validate and calibrate them, and test them.

    Args:
        ontology: by default biological processes, cell types and hallmarks; for the paper's recipe, the first alone.
        batch_column: by default a column named batch, pipeline, study or platform, if there is one.
        controls: members trained on shuffled labels, for the term frequencies; by default one for every ten.
        test_fold: which fifth of the patients, 0 to 4, is the test set. With None, all of them train.
        test_patients: the patients of the test set, in place of `test_fold`.
        checkpoints: a folder for each finished member, from which an interrupted run goes on.
    """
    check_options(members, recipe, seed, controls, test_fold)
    controls = -(-members // 10) if controls is None else controls
    # Every fold is scored by a member that it had no say in, not even in when to stop.
    stops_early = recipe.patience is not None
    scorers = FOLDS if stops_early else max(0, FOLDS - members)
    total = members + scorers + controls
    check_device(device)
    check_probes(cohort.profiles)
    progress(Progress("Preparing", 0, total))
    tested = None if test_patients is None else cohort.table["patient"].isin(test_patients).to_numpy()
    cohort, duplicates = join_duplicates(cohort)
    rows, test_rows = split(cohort.table, seed, test_fold, tested)
    batch_column = find_batch_column(cohort.table, batch_column)
    ontology = ontology or load_ontology("bp" if recipe.name == "paper" else "default")
    references = reference_profiles(cohort) if recipe.augments else None
    learnt = to_learn_from(references, cohort.table.iloc[rows]) if references else None
    data, table, normaliser, dropped = prepare(
        cohort, rows, ontology, recipe, seed=seed, batch_column=batch_column, references=learnt
    )
    curves: dict[int, pd.DataFrame] = {}

    done = itertools.count(1)

    def fit(stage: str, count: int, recipe: Recipe, *, shuffled: bool = False, kept: int = 0) -> Ensemble:
        """The first `kept` members are the model's own."""
        finished = {}
        for member in train_members(
            data, recipe, count, seed=seed, device=device, shuffled=shuffled, checkpoints=checkpoints
        ):
            finished[member.number] = rounded(data.graph, member.parameters)
            if member.number < kept:
                curves[member.number] = pd.DataFrame(member.curves, np.arange(len(member.curves)) + 1, CURVES)
            progress(Progress(stage, next(done), total, member if member.number < kept else None))
        in_order = [finished[number] for number in range(count)]
        return Ensemble.of(data.graph, in_order, recipe, None if shuffled else data.groups)

    if stops_early:
        ensemble = fit("Training", members, recipe, kept=members)
        blind = fit("Training for validation", scorers, replace(recipe, patience=None))
    else:
        blind = fit("Training", members + scorers, recipe, kept=members)
        ensemble = blind.subset(range(members)) if scorers else blind
    control_ensemble = fit("Training controls", controls, recipe, shuffled=True) if controls else None
    progress(Progress("Calibrating", total, total))
    own, own_table = data.take(slice(len(rows))), table.iloc[: len(rows)]  # without the references
    scores, organs = out_of_fold_scores(own, blind)
    held, signs = hold_out(data, table, blind), list(SignReader(normaliser).read(cohort.profiles, rows))
    mistaken = mistaken_small_classes(cohort, rows, scores, normaliser, ensemble)
    notes: list[str] = [*duplicates, *cautions(cohort.table, batch_column), *small_class_cautions(mistaken)]
    if len(dropped):
        notes.append(
            f"{len(dropped):,} genes were left out because their values depend on the {batch_column}."
        )
    sizes = own_table["label"].value_counts().sort_index()
    card = Card(
        name=name or "Untitled model",
        description=description,
        notes=tuple(notes),
        version=version("graphgonet"),
        seed=seed,
        recipe=recipe,
        ontology=ontology.name,
        ontology_version=ontology.version,
        cohort_sha256=cohort.profiles.receipt.sha256,
        unit=cohort.profiles.unit,
        class_names=full_names(sizes.index),
        training_sizes=sizes.to_dict(),
        controls=controls,
        calibration=calibrate(data, table, blind, held, scores, signs),
        cross_validation=cross_validate(own, scores, own_table),
        mistaken_small_classes=mistaken,
    )
    genes = cohort.profiles.genes.set_index("feature").loc[data.graph.features, ["gene", "symbol"]]
    leads = _leads(references, normaliser, card) if references else None
    parts = (card, genes, normaliser, ensemble, fit_atlas(data, table, recipe), leads)
    progress(Progress("Testing", total, total))
    predictor = Predictor(*parts)
    predictions = predictor.predictions(cohort.profiles, test_rows)
    test_table = cohort.table.iloc[test_rows]
    if data.origins and "tissue" in test_table:
        test_table = test_table.assign(tissue=test_table["tissue"].fillna("").map(organ_name))
    return Model(
        *parts,
        class_expression(data),
        GeneRanges.fit(cohort.profiles, rows, own.labels, predictor.classes),
        pd.concat(curves, names=["member", "epoch"]).sort_index().reset_index(),
        Reference.of(predictor, predictions, test_table, control_ensemble),
        calls_in_other_studies(card, leads, data, table, held, scores, organs, signs),
    )


def _leads(references: Cohort, normaliser: Normaliser, card: Card) -> Leads | None:
    """None for a panel of too few genes to tell the references apart by."""
    if len(normaliser.features) < GENES:
        return None
    features = normaliser.transform(references.profiles, missing=np.nan)
    return Leads.fit(
        features, references.table["label"], normaliser.table["scale"].to_numpy(), list(card.class_names)
    )
