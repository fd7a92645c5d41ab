"""Figures that fit their width: labels that wrap, and matrices that fold into bands, one above the other."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from graphgonet_core.figures.style import LEGEND_ABOVE, label_axis, name_axis

WIDE = 850  # pixels of a figure on a desktop
NARROW = 550  # below this, a phone's
LETTER = 5.6  # pixels of an average letter in a label
_TICK = 32  # pixels of a tick's label


def legend_above(width: int) -> dict[str, Any]:
    """On a phone it starts from the figure's edge, since the labels leave it little room above the bars."""
    across = {"xref": "container", "yref": "container", "y": 1, "yanchor": "top", "font": {"size": 11}}
    return LEGEND_ABOVE | across if width < NARROW else LEGEND_ABOVE


def term_axis(headings: pd.Series, width: int) -> tuple[dict[str, Any], int]:
    """A `name_axis` that leaves over half of `width` to the bars, and the pixels that each row then needs."""
    letters, most_lines = (26, 3) if width < NARROW else (int(0.3 * width / LETTER), 2)
    axis = name_axis(headings, letters, most_lines)
    lines = 1 + max((text.count("<br>") for text in axis["ticktext"]), default=0)
    return axis | {"tickfont": {"size": 11 if width < NARROW else 12}}, 8 + 13 * lines


def fit_curves(figure: go.Figure, width: int) -> None:
    """Fit curves over a logarithmic axis to `width`: leave out ticks that would touch, and make room for the legend."""
    axis = figure.layout.xaxis
    ticks = sorted(zip(axis.tickvals, axis.ticktext, strict=True))
    least_ratio = (ticks[-1][0] / ticks[0][0]) ** (_TICK / (width - 100))  # less the other axis
    kept = ticks[:1]
    for value, text in ticks[1:]:
        if value >= kept[-1][0] * least_ratio:
            kept.append((value, text))
    axis.tickvals, axis.ticktext = zip(*kept, strict=True)
    if width < NARROW:
        axis.title.font.size = 11
        figure.update_layout(legend=legend_above(width), height=figure.layout.height + 16 * len(figure.data))


def column_bands(columns: pd.Index, room: float, cell: float) -> list[pd.Index]:
    """The fewest runs of `columns`, of even lengths, that each fit `room` pixels at `cell` pixels a column."""
    count = -(-len(columns) // max(int(room // cell), 1))
    return [columns[part] for part in np.array_split(np.arange(len(columns)), count)]


def banded_figure(
    bands: Sequence[pd.DataFrame],
    names: pd.Series,
    draw: Callable[[pd.DataFrame], list[dict[str, Any]]],
    *,
    letters: int,
    lines: int,
    row_height: int,
) -> go.Figure:
    """Stack `bands`, each under its own column labels.

    Args:
        names: the rows' labels, which are cut to `lines` of `letters`.
        draw: gives a band's traces. Their `x` and `y` are `plotly_text` of its columns and index.
    """
    longest = max(min(len(str(column)), 16) for band in bands for column in band)
    columns = max(len(band.columns) for band in bands)
    gap = 34 + (round(7 * longest) if columns > 4 else 10)
    total = sum(row_height * len(band) + gap for band in bands) - gap
    layout: dict[str, Any] = {"height": total + gap + 10, "margin": {"t": gap, "b": 10}, "showlegend": False}
    traces, above = [], 0
    for number, band in enumerate(bands, 1):
        x, y = (f"{axis}{number}" if number > 1 else axis for axis in "xy")
        below = above + row_height * len(band)
        traces += [{**trace, "xaxis": x, "yaxis": y} for trace in draw(band)]
        across = {"anchor": y, "range": [-0.5, columns - 0.5], "tickangle": -90 if columns > 4 else 0}
        down = {"anchor": x, "domain": [1 - below / total, 1 - above / total], "tickfont": {"size": 11}}
        layout[f"xaxis{number}"] = label_axis(band.columns) | across
        layout[f"yaxis{number}"] = name_axis(names[band.index], letters, lines) | down | {"showgrid": True}
        above = below + gap
    return go.Figure(traces, layout)
