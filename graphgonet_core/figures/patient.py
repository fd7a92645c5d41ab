"""One sample's probabilities, genes, and place among the test patients."""

from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from graphgonet_core.explanation.differential import candidates
from graphgonet_core.explanation.neighbours import Neighbours
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures import wording
from graphgonet_core.figures.relevance import sides
from graphgonet_core.figures.style import (
    CATEGORIES,
    FOR,
    LEGEND_ABOVE,
    NEUTRAL,
    name_axis,
    plotly_text,
)

RANGE = "rgba(140,140,140,0.35)"
RIVAL_RANGE = "rgba(213,94,0,0.4)"


def probability_chart(explanation: Explanation) -> go.Figure:
    """The call and its leading rivals, or none for a sample that is out of scope."""
    model, call = explanation.model, explanation.call
    shown = {label: call.probabilities[label] for label in candidates(explanation)}
    colours = [sides(model, label)[True].colour for label in shown]
    bar = go.Bar(
        x=list(shown.values()), orientation="h", width=0.22, marker={"color": colours}, hoverinfo="skip"
    )
    above = {"yanchor": "bottom", "yshift": 4, "showarrow": False, "borderpad": 0, "font": {"size": 13}}
    texts = [
        above | {"y": row, "x": x, "xanchor": anchor, "text": plotly_text(text, 34)}
        for row, (label, p) in enumerate(shown.items())
        for x, anchor, text in [(0, "left", model.card.class_names[label]), (1, "right", wording.chance(p))]
    ]
    hidden = {"visible": False, "fixedrange": True}
    layout = {
        "height": 10 + 33 * len(shown),
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "xaxis": hidden | {"range": [0, 1]},
        "yaxis": hidden | {"range": [len(shown) - 0.7, -0.8]},
        "annotations": texts,
    }
    return go.Figure(bar, layout)


def gene_chart(
    genes: pd.DataFrame, *, names: Sequence[str] = ("The type's range", "The rival's range")
) -> go.Figure:
    """Rows of `TermDetail.genes` or of `key_genes`: each gene's expression beside the class's range.

    Rows that were made against a rival show its range too, in place of the training mean. `names` are the ranges'.
    """
    keys, rival = list(map(plotly_text, genes.index)), "rival_low" in genes
    labels = (
        genes["symbol"]
        + genes["share"].map("  {:.0%}".format)
        + genes["measured"].map({True: "", False: " *"})
    )
    ranges = {"class": RANGE, "rival": RIVAL_RANGE} if rival else {"class": RANGE}
    traces = [
        go.Bar(
            name=plotly_text(name, 45, 2),
            y=keys,
            base=genes[f"{side}_low"],
            x=genes[f"{side}_high"] - genes[f"{side}_low"],
            orientation="h",
            marker={"color": colour},
            hovertemplate="%{base:.1f} to %{x:.1f}",
        )
        for (side, colour), name in zip(ranges.items(), names, strict=False)
    ]
    marks: list[tuple[str, pd.Series, dict[str, object]]] = [
        ("This sample", genes["expression"].where(genes["measured"]), {"color": FOR}),
        ("* Estimated", genes["expression"].mask(genes["measured"]), {"color": FOR, "symbol": "circle-open"}),
    ]
    if not rival:
        tick: dict[str, object] = {"symbol": "line-ns-open", "color": NEUTRAL, "line": {"width": 2}}
        marks.insert(0, ("Training mean", genes["cohort_mean"], tick))
    traces += [
        go.Scatter(
            name=name, y=keys, x=x, mode="markers", marker=marker | {"size": 12}, hovertemplate="%{x:.1f}"
        )
        for name, x, marker in marks
        if x.notna().any()
    ]
    layout = {
        "height": 90 + 26 * len(genes),
        "margin": {"l": 0, "r": 10, "t": 30, "b": 45},
        "bargap": 0.45,
        "legend": LEGEND_ABOVE,
        "xaxis": {"title": {"text": "Normalised expression"}, "showgrid": True},
        "yaxis": name_axis(labels, 30, 1) | {"tickfont": {"size": 13}},
    }
    return go.Figure(traces, layout)


def placement_chart(neighbours: Neighbours, class_names: Mapping[str, str]) -> go.Figure:
    """A map of the nearest test patients, coloured by diagnosis, with the sample as a star."""
    patients = neighbours.patients
    names = patients["label"].map(lambda label: plotly_text(class_names.get(label, label), 40))
    nearest = names.unique()[:6]
    colours = dict(zip(nearest, CATEGORIES, strict=False))
    traces = [
        go.Scatter(
            name=name,
            x=group["x"],
            y=group["y"],
            mode="markers",
            marker={"color": colours.get(name, NEUTRAL), "size": 9, "line": {"color": NEUTRAL, "width": 0.5}},
            hovertext=names[group.index] + group["similarity"].map("<br>Similarity {:.2f}".format),
            hoverinfo="text",
        )
        for name, group in patients.groupby(names.where(names.isin(nearest), "Other diagnoses"), sort=False)
    ]
    x, y = neighbours.position
    star = {"symbol": "star", "size": 22, "color": "#F0E442", "line": {"color": "black", "width": 1.5}}
    traces.append(go.Scatter(name="This sample", x=[x], y=[y], mode="markers", marker=star, hoverinfo="name"))
    axis = {"showticklabels": False, "showgrid": False, "zeroline": False, "showline": False}
    layout = {
        "height": 420,
        "margin": {"l": 2, "r": 2, "t": 2, "b": 2},
        "legend": {"orientation": "h", "y": -0.02, "yanchor": "top"},
        "xaxis": axis,
        "yaxis": axis | {"scaleanchor": "x"},
        "plot_bgcolor": "rgba(140,140,140,0.08)",
    }
    return go.Figure(traces, layout)
