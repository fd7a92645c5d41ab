"""Training and evaluating on expression and labels in any form."""

import inspect
from typing import Any

from graphgonet_core.api import Model
from graphgonet_core.errors import InputError
from graphgonet_core.interpretation import evaluation
from graphgonet_core.io.sources import Source
from graphgonet_core.ontology import Ontology, load_ontology
from graphgonet_core.profiles import Cohort, Data, Labels, read_cohort
from graphgonet_core.training import pipeline

_READING = set(inspect.signature(read_cohort).parameters)


def train(
    cohort: Cohort | Data,
    labels: Labels | Ontology | None = None,
    ontology: Ontology | Source | None = None,
    **options: Any,
) -> Model:
    """Split by patient, train an ensemble, cross-validate and calibrate it, and test it.

    Args:
        cohort: expression in any form that `read_profiles` reads, or a `Cohort`.
        labels: a file, a table, a Series or dict by sample, an array in the samples' order, or the name of a
            column of AnnData's `obs`. A `Cohort` has its own, so the ontology may take this place.
        ontology: an `Ontology`, or a name or file for `load_ontology`. By default biological processes, cell
            types and hallmarks; for the paper's recipe, the first alone.
        members: networks in the ensemble; 100.
        recipe: how they are trained; `RECIPES["default"]`.
        seed: of the splits and the members; 0.
        device: "auto", "cpu" or "cuda".
        batch_column: by default a column named batch, pipeline, study or platform, if there is one.
        controls: members trained on shuffled labels, for the term frequencies; by default one for every ten.
        test_fold: which fifth of the patients, 0 to 4, is the test set. With None, all of them train.
        test_patients: the patients of the test set, in place of `test_fold`.
        name: a title for the model, and `description`, its sources and limits.
        checkpoints: a folder for each finished member, from which an interrupted run goes on.
        progress: called with a `Progress` after each member.
        patient_column: as in `read_cohort`, like `label_column`, `tissue_column`, `unit`, `probe_map`, `keep`
            and `leave_out`.

    Returns:
        The model. Read `card.cross_validation.sentence` and `card.notes` before you trust it.
    """
    if isinstance(labels, Ontology):
        labels, ontology = None, labels
    if isinstance(ontology, Source):
        ontology = load_ontology(ontology)
    reading = {name: options.pop(name) for name in _READING & options.keys()}
    return pipeline.train(_as_cohort(cohort, labels, reading), ontology, **options)


def evaluate(
    model: Model, cohort: Cohort | Data, labels: Labels | None = None, **options: Any
) -> evaluation.Evaluation:
    """Measure a model on labelled samples.

    Args:
        cohort: expression in any form that `read_profiles` reads, or a `Cohort`.
        labels: as in `train`. They match the model's labels or full names, in any letter case.
        label_map: the model's classes for other labels: `{"rectum": "COADREAD", "NSCLC": ["LUAD", "LUSC"]}`.
        label_column: as in `read_cohort`, like its other options.

    Returns:
        `performance`, with the accuracy, the three outcomes and the confusion matrix; `samples`, with a row
        for each; and `faithfulness`, how far the score falls without the genes of the terms that explain it.
    """
    reading = {name: options.pop(name) for name in _READING & options.keys()}
    if not isinstance(cohort, Cohort):
        reading.setdefault("probe_map", model.probe_map)
    return evaluation.evaluate(model, _as_cohort(cohort, labels, reading), **options)


def _as_cohort(data: Cohort | Data, labels: Labels | None, reading: dict[str, Any]) -> Cohort:
    if not isinstance(data, Cohort):
        return read_cohort(data, labels, **reading)
    if labels is not None or reading:
        raise InputError("A Cohort has been read and labelled already. Give those options to read_cohort.")
    return data
