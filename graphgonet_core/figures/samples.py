"""Several samples at once: the relevance heat map, and two side by side."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from graphgonet_core.figures.style import CATEGORIES, NEUTRAL, SIGNED_SCALE, plotly_text
from graphgonet_core.figures.widths import NARROW, WIDE, legend_above, term_axis
from graphgonet_core.model.trained import TrainedModel

PIXELS_A_NAME = 28  # of the figure's width, below which samples are named only on hover


def relevance_heat_map(model: TrainedModel, table: pd.DataFrame, width: int = WIDE) -> go.Figure:
    """Draw `relevance_table`. With two classes the colour tells the class, as it does in the bars."""
    names, labels = model.card.class_names, table.columns.get_level_values("label")
    samples, terms = (
        table.columns.get_level_values("sample"),
        table.index.to_frame().set_index("id")["heading"],
    )
    values, ends = table.to_numpy(), ["against", "for"]
    if len(model.classes) == 2:
        values = values * np.where(labels == model.classes[0], -1, 1)
        ends = [f"for {plotly_text(names[label], 14, 2)}" for label in model.classes]
    limit, named = float(abs(values).max()), len(samples) <= width / PIXELS_A_NAME
    ticks = {
        "tickvals": [-limit, 0, limit],
        "ticktext": [f"{limit:.1f}<br>{ends[0]}", "0", f"{limit:.1f}<br>{ends[1]}"],
    }
    # Spaces keep samples of the same name apart.
    repeats = pd.Series(samples).groupby(samples).cumcount()
    keys = [
        f"{plotly_text(sample)}{' ' * repeat}<br>{plotly_text(names[label])}"
        for sample, repeat, label in zip(samples, repeats, labels, strict=True)
    ]
    heat = go.Heatmap(
        z=values.round(3),
        x=keys,
        y=list(map(plotly_text, terms.index)),
        colorscale=SIGNED_SCALE,
        zmin=-limit,
        zmax=limit,
        showscale=width >= NARROW,
        xgap=int(named),
        ygap=1,
        colorbar={"thickness": 10, "len": 0.4, "y": 1, "yanchor": "top", "outlinewidth": 0} | ticks,
        hovertemplate="%{x}<br>%{y}<br>Relevance %{z:.2f}<extra></extra>",
    )
    starts = np.flatnonzero(~labels.duplicated())
    crowded = len(starts) > 2 or width < NARROW
    calls = [
        {"x": (start + end - 1) / 2, "text": plotly_text(names[labels[start]], 28)}
        for start, end in zip(starts, [*starts[1:], len(labels)], strict=True)
        if end - start >= len(labels) / 40  # a narrower class is named on hover
    ]
    above = {
        "y": 1,
        "yref": "paper",
        "yanchor": "bottom",
        "showarrow": False,
        "textangle": -90 if crowded else 0,
    }
    divider = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": NEUTRAL, "width": 1}}
    axis, row_height = term_axis(terms, width)
    layout = {
        "height": 60 + (130 if named else 0) + (130 if crowded else 0) + row_height * len(terms),
        "margin": {"l": 0, "r": 0, "t": 160 if crowded else 30, "b": 10},
        "xaxis": {
            "type": "category",
            "showticklabels": named,
            "tickvals": keys if named else [],
            "ticktext": [_short(sample, 30) for sample in samples] if named else [],
            "tickangle": -60,
            "automargin": True,
        },
        "yaxis": axis,
        "annotations": [above | call for call in calls],
        "shapes": [divider | {"x0": start - 0.5, "x1": start - 0.5} for start in starts[1:]],
    }
    return go.Figure(heat, layout)


def comparison_chart(table: pd.DataFrame, samples: tuple[str, str], width: int = WIDE) -> go.Figure:
    """Draw `compare`. Colour tells the sample here, and direction the sign."""
    traces = [
        go.Bar(
            name=_short(sample, 40),
            x=table[column],
            y=list(map(plotly_text, table.index)),
            orientation="h",
            marker={"color": colour},
            hovertemplate="%{y}<br>Relevance %{x:+.2f}",
        )
        for column, sample, colour in zip(("first", "second"), samples, CATEGORIES[4::2], strict=False)
    ]
    axis, row_height = term_axis(table["heading"], width)
    layout = {
        "height": 110 + max(row_height, 34) * len(table),
        "margin": {"l": 0, "r": 10, "t": 50, "b": 45},
        "legend": legend_above(width),
        "xaxis": {"title": {"text": "Relevance"}, "zeroline": True, "zerolinecolor": NEUTRAL},
        "yaxis": axis,
    }
    return go.Figure(traces, layout)


def _short(sample: str, length: int) -> str:
    """Cut in the middle, since samples' names tend to differ at one end."""
    return plotly_text(
        sample if len(sample) <= length else f"{sample[: length // 2]}…{sample[1 - length // 2 :]}"
    )
