"""Figures of explained samples that need a table first, each in one call. They are Plotly figures."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from graphgonet_core.errors import InputError
from graphgonet_core.explanation.key_genes import key_genes
from graphgonet_core.explanation.neighbours import neighbours
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures.patient import gene_chart, placement_chart
from graphgonet_core.figures.patient_map import patient_map_figure
from graphgonet_core.figures.samples import comparison_chart, relevance_heat_map
from graphgonet_core.figures.tables import compare, relevance_table
from graphgonet_core.interpretation.patient_map import patient_map
from graphgonet_core.model.reference import Reference


def key_gene_chart(explanation: Explanation, count: int = 12, *, versus: str | None = None) -> go.Figure:
    """The `count` genes that carry most of a call's evidence, each beside its range in the called class.

    With `versus`, they are the genes that speak for the call rather than for that class.
    """
    return gene_chart(key_genes(explanation, count, versus))


def neighbour_chart(explanation: Explanation) -> go.Figure:
    """A map of the model's test patients whose relevances are most like this sample's, coloured by diagnosis."""
    return placement_chart(neighbours(explanation), explanation.model.card.class_names)


def cohort_chart(explanations: Sequence[Explanation], count: int = 25) -> go.Figure:
    """A heat map of `count` terms' relevances in many samples, gathered by call. Those out of scope are left out."""
    called = _called(explanations)
    return relevance_heat_map(called[0].model, relevance_table(called, count))


def map_chart(explanations: Sequence[Explanation]) -> go.Figure:
    """The samples, coloured by call, on a t-SNE map of the model's test patients. Those out of scope are left out."""
    called = _called(explanations)
    model, table = called[0].model, pd.DataFrame({"label": [each.call.label for each in called]})
    patients = patient_map(model)
    samples = patients.place(Reference.of(model, called, table, None)).assign(
        sample=[each.sample for each in called]
    )
    return patient_map_figure(patients.patients, samples, model.card.class_names)


def pair_chart(first: Explanation, second: Explanation, count: int = 14) -> go.Figure:
    """Two samples' strongest terms side by side, such as a tumour's and its normal tissue's.

    Both are for one question: the first's call rather than the second's or, if these agree, that call.
    """
    return comparison_chart(compare(first, second, count), (first.sample, second.sample))


def _called(explanations: Sequence[Explanation]) -> list[Explanation]:
    if called := [explanation for explanation in explanations if explanation.call.label]:
        return called
    raise InputError("No sample has a call, so there is no evidence to draw.", kind="out_of_scope")
