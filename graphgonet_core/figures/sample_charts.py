"""Figures of explained samples that need a table first, each in one call. They are Plotly figures."""

from collections.abc import Sequence

import plotly.graph_objects as go

from graphgonet_core.errors import InputError
from graphgonet_core.explanation.key_genes import key_genes
from graphgonet_core.explanation.neighbours import neighbours
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures.patient import gene_chart, placement_chart
from graphgonet_core.figures.samples import comparison_chart, relevance_heat_map
from graphgonet_core.figures.tables import compare, relevance_table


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
    if not any(explanation.call.label for explanation in explanations):
        raise InputError("No sample has a call, so there is no evidence to draw.", kind="out_of_scope")
    return relevance_heat_map(explanations[0].model, relevance_table(explanations, count))


def pair_chart(first: Explanation, second: Explanation, count: int = 14) -> go.Figure:
    """Two samples' strongest terms side by side, such as a tumour's and its normal tissue's.

    Both are for one question: the first's call rather than the second's or, if these agree, that call.
    """
    return comparison_chart(compare(first, second, count), (first.sample, second.sample))
