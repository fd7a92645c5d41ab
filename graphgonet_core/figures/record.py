"""A model's record: accuracy by class, confusions, calibration and learning curves."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from graphgonet_core.figures.style import AGAINST, FOR, NEUTRAL, SIGNED_SCALE, plotly_text
from graphgonet_core.figures.widths import (
    LETTER,
    NARROW,
    WIDE,
    banded_figure,
    column_bands,
    legend_above,
    term_axis,
)

_BEYOND_ALL = 1.03
_SHARE = {"range": [-0.02, _BEYOND_ALL], "tickformat": ".0%", "showgrid": True, "zeroline": False}
_CURVES = [
    ("training_loss", "Training loss", NEUTRAL, ""),
    ("validation_loss", "Validation loss", AGAINST, ""),
    ("validation_balanced_accuracy", "Validation balanced accuracy", FOR, "2"),
]


def accuracy_figure(classes: pd.DataFrame, *, width: int = WIDE) -> go.Figure:
    """`class_accuracy` as points with their intervals, the weakest class last, for `width` pixels."""
    classes = classes[classes["samples"] > 0].sort_values(["accuracy", "low"], ascending=False)
    counts = [f"{row.right:,} of {row.samples:,}" for row in classes.itertuples()]
    names, row_height = term_axis(classes["name"], width)
    ticks = {"dtick": 0.5 if width < NARROW else 0.2, "tickangle": 0}
    layout = {
        "height": 90 + row_height * len(classes),
        "margin": {"t": 10, "b": 10, "r": 10 + round(LETTER * max(map(len, counts), default=0))},
        "xaxis": {"title": "Samples called right", **_SHARE, **ticks},
        "yaxis": names,
        "showlegend": False,
    }
    place = {"x": np.full(len(classes), _BEYOND_ALL), "y": names["tickvals"], "cliponaxis": False}
    beside = go.Scatter(mode="text", text=counts, textposition="middle right", hoverinfo="skip", **place)
    return go.Figure([_intervals(classes, classes["name"], "x", y=names["tickvals"]), beside], layout)


def confusion_figure(confusion: pd.DataFrame, class_names: dict[str, str], *, width: int = WIDE) -> go.Figure:
    """Counts, shaded by their share of the true class: right calls in one colour and wrong ones in the other.

    Args:
        confusion: `Performance.confusion`, with the true classes as rows and the called ones as columns.
        class_names: each label's full name.
        width: the pixels that it will have. If its columns would be too thin for their counts, they are drawn a
            few at a time, each band with only the rows that have a count in it.
    """
    names, totals = pd.Series(class_names)[confusion.index], confusion.sum(axis=1)
    letters, lines = (22, 2) if width < NARROW else (32, 1)
    cell = max(22, 4 + 6 * len(str(confusion.to_numpy().max())))
    bands = [
        confusion.loc[confusion[columns].any(axis=1) | confusion.index.isin(columns), columns]
        for columns in column_bands(confusion.columns, width - LETTER * letters, cell)
    ]

    def draw(band: pd.DataFrame) -> list[dict[str, Any]]:
        counts, x, y = band.to_numpy(), band.columns.map(plotly_text), band.index.map(plotly_text)
        shares = counts / totals[band.index].clip(lower=1).to_numpy()[:, None]
        signs = np.where(np.equal.outer(band.index.to_numpy(), band.columns.to_numpy()), 1, -1)
        # Even one error must show, and the darkest cell must leave its count legible.
        shades = np.where(counts > 0, 0.25 + 0.3 * shares, 0) * signs
        scale = {"zmin": -1, "zmax": 1, "colorscale": SIGNED_SCALE, "showscale": False}
        cells = {"type": "heatmap", "z": shades, "x": x, "y": y, "xgap": 2, "ygap": 2, "hoverinfo": "skip"}
        true, called = np.nonzero(counts)
        hover = [
            f"{plotly_text(names[band.index[row]])}<br>called {plotly_text(names[band.columns[column]])}: "
            f"{counts[row, column]:,} ({shares[row, column]:.0%})"
            for row, column in zip(true, called, strict=True)
        ]
        numbers = {"type": "scatter", "mode": "text", "x": x[called], "y": y[true], "textfont": {"size": 11}}
        texts = {"text": counts[true, called].astype(str), "hovertext": hover, "hoverinfo": "text"}
        return [cells | scale, numbers | texts]

    row_height = max(12 + 8 * lines, 100 // len(confusion))
    return banded_figure(bands, names, draw, letters=letters, lines=lines, row_height=row_height)


def calibration_figure(ranges: pd.DataFrame, *, width: int = WIDE) -> go.Figure:
    """`reliability`: in each range, the probability that was stated beside the share that was right."""
    x = [f"{name}<br>n = {samples:,}" for name, samples in ranges["samples"].items()]
    marker = {"symbol": "line-ew", "size": 24, "line": {"color": AGAINST, "width": 2}}
    stated = go.Scatter(
        x=x, y=ranges["probability"], mode="markers", marker=marker, name="Mean stated probability"
    )
    stated.hovertemplate = "Stated: %{y:.1%}<extra></extra>"
    ticks = {"type": "category", "tickangle": 0, "tickfont": {"size": 10 if width < NARROW else 12}}
    layout = {
        "height": 340,
        "margin": {"t": 10, "b": 10},
        "legend": legend_above(width),
        "xaxis": {"title": "Probability of the likeliest class", **ticks},
        "yaxis": _SHARE,
    }
    return go.Figure([stated, _intervals(ranges, ranges.index, "y", x=x, name="Share right")], layout)


def learning_figure(curves: pd.DataFrame, *, width: int = WIDE) -> go.Figure:
    """`learning_curves`: the median member, in a band that holds the middle 80%."""
    traces = []
    for measure, name, colour, panel in _CURVES:
        curve, axes = curves.loc[measure], {"xaxis": f"x{panel}", "yaxis": f"y{panel}", "legendgroup": name}
        outline = pd.concat([curve["low"], curve["high"][::-1]])
        band = {"mode": "none", "fill": "toself", "fillcolor": colour, "opacity": 0.2, "showlegend": False}
        traces += [
            go.Scatter(x=outline.index, y=outline, hoverinfo="skip", **band, **axes),
            go.Scatter(x=curve.index, y=curve["median"], mode="lines", name=name, line_color=colour, **axes),
        ]
    layout = {
        "height": 340,
        "margin": {"t": 10, "b": 10},
        "legend": legend_above(width),
        "xaxis": {"domain": [0, 0.42], "title": "Epoch", "tickangle": 0},
        "xaxis2": {"domain": [0.58, 1], "title": "Epoch", "tickangle": 0, "anchor": "y2"},
        "yaxis": {"rangemode": "tozero", "hoverformat": ".3f"},
        "yaxis2": {"anchor": "x2", "tickformat": ".0%", "hoverformat": ".1%"},
    }
    return go.Figure(traces, layout)


def _intervals(table: pd.DataFrame, names: Any, axis: str, **trace: Any) -> go.Scatter:
    """A table `with_intervals` as points along `axis`."""
    errors = {"array": table["high"] - table["accuracy"], "arrayminus": table["accuracy"] - table["low"]}
    hover = [
        f"{plotly_text(name)}<br>{row.right:,} of {row.samples:,} right (95% interval {row.low:.0%} to {row.high:.0%})"
        for name, row in zip(names, table.itertuples(), strict=True)
    ]
    trace |= {axis: table["accuracy"], f"error_{axis}": {**errors, "width": 0, "color": FOR}}
    return go.Scatter(
        mode="markers", marker={"color": FOR, "size": 9}, hovertext=hover, hoverinfo="text", **trace
    )
