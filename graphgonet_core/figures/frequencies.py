"""How often terms are selected: by class, over the whole graph, and class against term."""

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
from graphgonet_core.interpretation.frequencies import IN_USE, Frequencies

STAR_KEY = (
    "A star (above_controls) marks a count above that of every control: a member trained on shuffled labels, "
    "scaled to the whole ensemble. It is a screen, and no test of significance."
)
_DASHED = {"color": NEUTRAL, "dash": "dash", "width": 1.5}


def frequency_figure(frequencies: Frequencies, *, width: int = WIDE) -> go.Figure:
    """Selections split by sign, against the attainable maximum and the controls; beside them, mean |relevance|.

    Args:
        frequencies: from `class_terms` or `term_classes`. Rows that share one maximum are drawn as counts, as
            in the paper's figure 5, and others as shares of their own.
        width: the pixels that it will have.
    """
    table, narrow = frequencies.table, width < NARROW
    counted = table["maximum"].nunique() == 1
    end, divisor = (table["maximum"].iloc[0], 1) if counted else (1, table["maximum"])
    rows = {
        "y": table.index.map(plotly_text),
        "hovertext": list(map(_describe, frequencies.headings, table.itertuples())),
        "hoverinfo": "text",
    }
    traces = [
        go.Bar(x=table[sign] / divisor, orientation="h", name=name, marker_color=colour, **rows)
        for sign, name, colour in [("positive", "For the class", FOR), ("negative", "Against", AGAINST)]
    ]
    names, row_height = term_axis(frequencies.headings, width)
    if frequencies.controlled:
        for column, name, symbol in [("shuffled", "mean", "circle"), ("shuffled_max", "highest", "diamond")]:
            marker = {"symbol": symbol, "size": 8, "color": "white", "line": {"color": "black", "width": 1}}
            style = {"mode": "markers", "name": f"Shuffled labels, {name}", "marker": marker}
            traces.append(go.Scatter(x=table[column] / divisor, cliponaxis=False, **style, **rows))
        names["ticktext"] = [
            f"{text} ★" if above else text
            for text, above in zip(names["ticktext"], table["above_controls"], strict=True)
        ]
    sizes = table["mean_absolute_relevance"]
    traces.append(
        go.Bar(x=sizes, orientation="h", xaxis="x2", marker_color=NEUTRAL, showlegend=False, **rows)
    )
    if frequencies.starred:
        star = {"symbol": "star", "size": 9, "color": NEUTRAL}
        traces.append(go.Scatter(x=[None], y=[None], mode="markers", marker=star, name="Above every control"))
    title = {"font": {"size": 11 if narrow else 14}, "standoff": 8}
    selections = {
        "domain": [0, 0.62 if narrow else 0.74],
        "range": [0, end * 1.02],
        "title": {"text": f"Selections,<br>of {end:,}" if counted else "Selected", **title},
        "tickformat": "~s" if counted else ".0%",
        "nticks": 3 if narrow else 6,
    }
    relevances = {
        "domain": [0.76 if narrow else 0.8, 1],
        "title": {"text": "Mean<br>|relevance|", **title},
        "rangemode": "tozero",
        "nticks": 2 if narrow else 3,
    }
    layout = {
        "height": (170 if narrow else 130) + max(row_height, min(32, 480 // len(table))) * len(table),
        "margin": {"t": 10, "b": 10, "r": 20},
        "barmode": "stack",
        "legend": legend_above(width),
        "xaxis": {**selections, "tickangle": 0},
        "xaxis2": {**relevances, "tickangle": 0},
        "yaxis": names,
        "shapes": [
            {"type": "line", "x0": end, "x1": end, "yref": "paper", "y0": 0, "y1": 1, "line": _DASHED}
        ],
    }
    return go.Figure(traces, layout)


def histogram_figure(totals: pd.DataFrame) -> go.Figure:
    """`term_totals` in bins that grow about threefold, after one for the terms that were never selected."""
    selections = totals["selections"]
    edges = np.array([0, *(step * 10**power for power in range(10) for step in (1, 3))])
    counts = np.bincount(np.searchsorted(edges, selections, "right") - 1)
    bins = ["Never", *(f"{edges[n]:,}–{edges[n + 1] - 1:,}" for n in range(1, len(counts)))]
    bar = go.Bar(
        x=counts,
        y=bins,
        orientation="h",
        marker_color=[NEUTRAL] + [FOR] * (len(counts) - 1),
        texttemplate="%{x:,}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    layout = {
        "height": 90 + 24 * len(bins),
        "margin": {"t": 10, "b": 10, "r": 40},
        "xaxis": {"title": "Terms", "tickangle": 0},
        "yaxis": {"title": "Selections of a term", "type": "category", "autorange": "reversed"},
    }
    return go.Figure(bar, layout)


def class_term_figure(shares: pd.DataFrame, class_names: dict[str, str], *, width: int = WIDE) -> go.Figure:
    """`class_term_shares` as a heat map, with a line between the shared terms and the specific ones.

    Args:
        class_names: each label's full name.
        width: the pixels that it will have. If the classes do not fit, they are drawn a few at a time, each band
            with only the terms that its classes use.
    """
    terms = shares.index.to_frame(index=False).set_index("id")
    shares, narrow = shares.set_axis(terms.index), width < NARROW
    letters, lines = (28, 2) if narrow else (46, 1)
    sizes = shares.abs()
    in_use = sizes.ge(sizes.max(axis=1).clip(upper=IN_USE), axis=0)
    room = width - LETTER * letters - (0 if narrow else 70)  # less the colour bar
    bands = [shares.loc[in_use[some].any(axis=1), some] for some in column_bands(shares.columns, room, 16)]
    bands = [band for band in bands if len(band)]

    def draw(band: pd.DataFrame) -> list[dict[str, Any]]:
        classes = [plotly_text(class_names[label]) for label in band]
        hover = []
        for heading, row in zip(terms["heading"][band.index], band.to_numpy().tolist(), strict=True):
            term = plotly_text(heading, 50, 4)
            hover.append(
                [_describe_share(term, name, share) for name, share in zip(classes, row, strict=True)]
            )
        axes = {"x": band.columns.map(plotly_text), "y": band.index.map(plotly_text), "xgap": 1, "ygap": 1}
        texts = {"hovertext": hover, "hoverinfo": "text"}
        return [{"type": "heatmap", "z": band.to_numpy(), "coloraxis": "coloraxis", **axes, **texts}]

    row_height = max(6 + 11 * lines, 160 // len(shares))
    figure = banded_figure(bands, terms["heading"], draw, letters=letters, lines=lines, row_height=row_height)
    bar = {"tickvals": [-1, 0, 1], "ticktext": ["100%<br>against", "0", "100%<br>for"], "thickness": 10}
    bar |= {"lenmode": "pixels", "len": 160, "y": 1, "yanchor": "top", "outlinewidth": 0}
    figure.layout.coloraxis = {
        "cmin": -1,
        "cmax": 1,
        "colorscale": SIGNED_SCALE,
        "colorbar": bar,
        "showscale": not narrow,
    }
    for band, trace in zip(bands, figure.data, strict=True):
        shared = int((terms["classes"][band.index] > 1).sum())
        if 0 < shared < len(band):
            place = {
                "xref": "paper",
                "x0": 0,
                "x1": 1,
                "yref": trace.yaxis,
                "y0": shared - 0.5,
                "y1": shared - 0.5,
            }
            figure.add_shape(type="line", line=_DASHED, **place)
    return figure


def _describe_share(term: str, class_name: str, share: float) -> str:
    if abs(share) < 0.005:
        return ""
    return f"{term}<br>{class_name}: {abs(share):.0%}" + (", mostly against" if share < 0 else "")


def _describe(heading: str, row: Any) -> str:
    lines = [
        f"<b>{plotly_text(heading, 50, 4)}</b> ({plotly_text(row.Index)})",
        f"Selected {row.selections:,} times of {row.maximum:,}:<br>{row.positive:,} for, {row.negative:,} against",
    ]
    if row.selections:
        lines.append(f"Mean |relevance| when selected: {row.mean_absolute_relevance:.2f}")
    if not np.isnan(row.shuffled):
        lines.append(f"With shuffled labels: mean {row.shuffled:,.0f}, highest {row.shuffled_max:,.0f}")
    return "<br>".join(lines)
