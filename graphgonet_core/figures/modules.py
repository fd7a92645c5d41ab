"""Figures of a gene module: the grid that it was chosen from, its genes' stability, and a sample's score."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from graphgonet_core.figures.style import AGAINST, FOR, LEGEND_ABOVE, NEUTRAL, name_axis, plotly_text
from graphgonet_core.snsvm import Cell, Result, Scores

_MARGIN = {"l": 0, "r": 10, "t": 30, "b": 0}
_SHARES = ("connectedness", "balanced_accuracy")


def module_map(
    result: Result, column: str = "enriched_terms", cell: Cell | None = None, label: str | None = None
) -> go.Figure:
    """A heat map of the grid, with a ring on the chosen cell. A clicked point's `x` and `y` are positions.

    Args:
        result: from `analyse` or `Result.load`.
        column: "enriched_terms", "size", "connectedness" or "balanced_accuracy".
        cell: the one to frame; by default the chosen one.
        label: the class, where each has a module of its own.
    """
    surface, share = result.surface(column, label), column in _SHARES
    values, style = surface.to_numpy(float), ".0%" if share else ",.0f"
    ticks = np.unique([values.min(), values.max()])
    shade = np.asarray if share else np.log1p
    rows, columns = np.indices(values.shape).reshape(2, -1)
    bar = {"tickvals": shade(ticks), "ticktext": [format(tick, style) for tick in ticks], "thickness": 8}
    heat = {
        "type": "heatmap",
        "z": shade(values),
        "colorscale": "Viridis",
        "colorbar": bar,
        "hoverinfo": "skip",
    }
    if len(ticks) == 1:  # Plotly would take the scale's middle colour, which looks like something
        heat |= {"zmin": 0, "zmax": max(float(shade(ticks[0])), 1)}
    sparsities, smoothnesses = result.settings.sparsities, result.settings.smoothnesses
    # A heat map's cells cannot be selected, so clear points lie on them.
    points = {
        "type": "scatter",
        "x": columns.tolist(),
        "y": rows.tolist(),
        "mode": "markers",
        "marker": {"size": 22, "symbol": "square", "color": "rgba(0,0,0,0)"},
        "text": [
            f"{values[row, column]:{style}} at {Cell(sparsities[column], smoothnesses[row])}"
            for row, column in zip(rows, columns, strict=True)
        ],
        "hoverinfo": "text",
    }
    shapes = []
    for (sparsity, smoothness), shape, reach in (
        (cell or result.chosen, "rect", 0.5),
        (result.chosen, "circle", 0.2),
    ):
        x, y = sparsities.index(sparsity), smoothnesses.index(smoothness)
        corners = {"x0": x - reach, "x1": x + reach, "y0": y - reach, "y1": y + reach}
        for colour, width in (("black", 4), ("white", 2)):
            shapes.append({"type": shape, "line": {"color": colour, "width": width}, **corners})
    layout = {
        "xaxis": _grid_axis("Sparsity λ", sparsities),
        "yaxis": _grid_axis("Smoothness β", smoothnesses),
        "shapes": shapes,
        "height": 360,
        "margin": _MARGIN,
        "showlegend": False,
        "dragmode": False,
    }
    return go.Figure([heat, points], layout)


def _grid_axis(title: str, levels: tuple[float, ...]) -> dict[str, object]:
    return {
        "title": {"text": title, "standoff": 10},
        "range": [-0.5, len(levels) - 0.5],
        "tickvals": list(range(len(levels))),
        "ticktext": [f"{level:g}" for level in levels],
        "tickfont": {"size": 10},
        "tickangle": 0 if len(levels) <= 10 else -90,
        "fixedrange": True,
        "showgrid": False,
        "zeroline": False,
    }


def stability_bars(
    result: Result, cell: Cell | None = None, label: str | None = None, *, count: int = 20
) -> go.Figure:
    """The `count` genes that resamples of the cohort select most often, for a cell and class as in `Result.module`."""
    genes, name = result.stability(cell, label).head(count), plotly_text(label or result.targets[0], 24)
    groups = {
        f"For {name}": (genes["weight"] > 0, FOR),
        f"Against {name}": (genes["weight"] < 0, AGAINST),
        "Not in this module": (genes["weight"] == 0, NEUTRAL),
    }
    axis: dict[str, object] = {"title": "Share of resamples", "tickformat": ".0%", "range": [0, 1]}
    return _bars(genes["symbol"], genes["frequency"], groups, "%{x:.0%}", axis)


def score_bars(scores: Scores, sample: str, *, count: int = 20) -> go.Figure:
    """A sample's score from `Result.score`: its `count` largest genes, the others and the bias, which add up to it."""
    table, name = scores.parts(sample, count), plotly_text(scores.module.label, 24)
    values, is_gene = table["contribution"], ~table.index.isin(["others", "bias"])
    groups = {
        f"For {name}": (is_gene & (values >= 0), FOR),
        f"Against {name}": (is_gene & (values < 0), AGAINST),
        "The rest": (~is_gene, NEUTRAL),
    }
    return _bars(table["name"], values, groups, "%{x:+.3f}", {"title": "Contribution to the score"})


def _bars(
    names: pd.Series,
    values: pd.Series,
    groups: dict[str, tuple[pd.Series, str]],
    hover: str,
    axis: dict[str, object],
) -> go.Figure:
    bars = [
        {
            "type": "bar",
            "x": values[rows],
            "y": [plotly_text(key) for key in values.index[rows]],
            "name": name,
            "marker": {"color": colour},
            "orientation": "h",
            "hovertemplate": f"{hover}<extra></extra>",
        }
        for name, (rows, colour) in groups.items()
        if rows.any()
    ]
    layout = {
        "xaxis": axis | {"fixedrange": True},
        "yaxis": name_axis(names),
        "height": 100 + 19 * len(names),
        "barmode": "overlay",
        "showlegend": True,
        "legend": LEGEND_ABOVE,
        "margin": _MARGIN,
    }
    return go.Figure(bars, layout)
