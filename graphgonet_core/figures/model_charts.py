"""The figures of a whole model, each in one call. They show its test patients, and are Plotly figures."""

from collections.abc import Collection

import plotly.graph_objects as go

from graphgonet_core.errors import InputError
from graphgonet_core.figures.clusters import dendrogram_figure
from graphgonet_core.figures.frequencies import class_term_figure, frequency_figure, histogram_figure
from graphgonet_core.figures.record import (
    accuracy_figure,
    calibration_figure,
    confusion_figure,
    learning_figure,
)
from graphgonet_core.interpretation.clustering import cluster_patients
from graphgonet_core.interpretation.frequencies import class_term_shares, class_terms, term_totals
from graphgonet_core.interpretation.record import class_accuracy, learning_curves, reliability
from graphgonet_core.model.trained import TrainedModel


def accuracy_chart(model: TrainedModel) -> go.Figure:
    """The share of each class's test samples that were called right, with its 95% interval."""
    return accuracy_figure(class_accuracy(tested(model)))


def confusion_chart(model: TrainedModel) -> go.Figure:
    """How many test samples of each true class (rows) had each class (columns) as their likeliest."""
    return confusion_figure(tested(model).test.confusion, model.card.class_names)


def calibration_chart(model: TrainedModel) -> go.Figure:
    """For ranges of the likeliest class's probability, the mean probability beside the share that was right."""
    return calibration_figure(reliability(tested(model).test))


def learning_chart(model: TrainedModel) -> go.Figure:
    """Losses and validation accuracy by epoch: the median member, in a band that holds the middle 80%."""
    return learning_figure(learning_curves(model.curves))


def frequency_chart(model: TrainedModel, label: str, count: int = 10) -> go.Figure:
    """The `count` terms that the members select most often for the class `label`: the paper's figure 5.

    A star marks a term that is selected more often than by any control that learnt shuffled labels.
    """
    model.contrast(label)  # refuses a class that the model lacks
    return frequency_figure(class_terms(tested(model), label, count))


def class_term_chart(model: TrainedModel, per_class: int = 3) -> go.Figure:
    """A heat map of how often each class's `per_class` most frequent terms are selected for every class."""
    return class_term_figure(class_term_shares(tested(model), per_class), model.card.class_names)


def selection_chart(model: TrainedModel) -> go.Figure:
    """A histogram of all terms by how often they were selected."""
    return histogram_figure(term_totals(tested(model)))


def dendrogram_chart(
    model: TrainedModel, labels: Collection[str] = (), clusters: int | None = None
) -> go.Figure:
    """The test samples, joined by the likeness of their relevances: the paper's figure 4.

    Args:
        labels: the classes to show; by default all.
        clusters: how many to cut the tree into; by default the number that it suggests.
    """
    return dendrogram_figure(cluster_patients(tested(model), labels).cut(clusters))


def tested(model: TrainedModel) -> TrainedModel:
    """The model, if it has test patients to draw."""
    if model.reference.patients.empty:
        raise InputError(
            "This figure shows test patients, and the model learnt from every sample. Use `train`, which keeps "
            "a fifth of the patients for a test.",
            kind="too_few_samples",
        )
    return model
