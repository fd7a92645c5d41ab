"""Figures of explained samples that need a table first, each in one call. They are Plotly figures."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from graphgonet_core.errors import InputError
from graphgonet_core.explanation.key_genes import key_genes
from graphgonet_core.explanation.neighbours import neighbours
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.explanation.term_detail import TermDetail
from graphgonet_core.figures import patient
from graphgonet_core.figures.model_charts import tested
from graphgonet_core.figures.patient_map import patient_map_figure
from graphgonet_core.figures.samples import comparison_chart, relevance_heat_map
from graphgonet_core.figures.tables import compare, relevance_table
from graphgonet_core.interpretation.patient_map import patient_map
from graphgonet_core.model.reference import Reference


def gene_chart(
    genes: Explanation | TermDetail | pd.DataFrame, count: int = 12, *, versus: str | None = None
) -> go.Figure:
    """Genes' expression in a sample, each beside its range in the called class.

    Args:
        genes: an explanation, for the `count` genes that carry most of its evidence; `explanation.term(id)`, for
            that term's first `count`; or any rows of such a term's `genes`.
        versus: with an explanation, a class. The genes are then those for the call rather than for it.
    """
    if isinstance(genes, Explanation):
        genes = key_genes(genes, count, versus)
    elif isinstance(genes, TermDetail):
        genes = genes.genes.head(count)
    return patient.gene_chart(genes)


def neighbour_chart(explanation: Explanation) -> go.Figure:
    """A map of the model's test patients whose relevances are most like this sample's, coloured by diagnosis."""
    names = tested(explanation.model).card.class_names
    return patient.placement_chart(neighbours(explanation), names)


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
