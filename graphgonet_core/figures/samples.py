"""Several samples at once: the relevance heat map, and two side by side."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from graphgonet_core.figures.style import CATEGORIES, LEGEND_ABOVE, NEUTRAL, SIGNED_SCALE, name_axis, plain
from graphgonet_core.model.trained import TrainedModel

MOST_NAMED = 30


def relevance_heat_map(model: TrainedModel, table: pd.DataFrame) -> go.Figure:
    """Draw `relevance_table`. With two classes the colour tells the class, as it does in the bars."""
    names, labels = model.card.class_names, table.columns.get_level_values("label")
    samples, terms = table.columns.get_level_values("sample"), table.index.to_frame().set_index("id")["name"]
    values, ends = table.to_numpy(), ["against", "for"]
    if len(model.classes) == 2:
        values = values * np.where(labels == model.classes[0], -1, 1)
        ends = [f"for {plain(names[label], 14, 2)}" for label in model.classes]
    limit, named = float(abs(values).max()), len(samples) <= MOST_NAMED
    ticks = {
        "tickvals": [-limit, 0, limit],
        "ticktext": [f"{limit:.1f}<br>{ends[0]}", "0", f"{limit:.1f}<br>{ends[1]}"],
    }
    # Spaces keep samples of the same name apart.
    repeats = pd.Series(samples).groupby(samples).cumcount()
    keys = [
        f"{plain(sample)}{' ' * repeat}<br>{plain(names[label])}"
        for sample, repeat, label in zip(samples, repeats, labels, strict=True)
    ]
    heat = go.Heatmap(
        z=values.round(3),
        x=keys,
        y=list(map(plain, terms.index)),
        colorscale=SIGNED_SCALE,
        zmin=-limit,
        zmax=limit,
        xgap=int(named),
        ygap=1,
        colorbar={"thickness": 10, "len": 0.4, "y": 1, "yanchor": "top", "outlinewidth": 0} | ticks,
        hovertemplate="%{x}<br>%{y}<br>Relevance %{z:.2f}<extra></extra>",
    )
    starts = np.flatnonzero(~labels.duplicated())
    crowded = len(starts) > 2
    calls = [
        {"x": (start + end - 1) / 2, "text": plain(names[labels[start]], 28)}
        for start, end in zip(starts, [*starts[1:], len(labels)], strict=True)
        if end - start >= len(labels) / 40  # a narrower class is named on hover
    ]
    above = {"y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False, "textangle": -90 * crowded}
    divider = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": NEUTRAL, "width": 1}}
    layout = {
        "height": 60 + 130 * (named + crowded) + 30 * len(terms),
        "margin": {"l": 0, "r": 0, "t": 160 if crowded else 30, "b": 10},
        "xaxis": {
            "type": "category",
            "showticklabels": named,
            "tickvals": keys * named,
            "ticktext": [_short(sample, 30) for sample in samples] * named,
            "tickangle": -60,
            "automargin": True,
        },
        "yaxis": name_axis(terms, 34),
        "annotations": [above | call for call in calls],
        "shapes": [divider | {"x0": start - 0.5, "x1": start - 0.5} for start in starts[1:]],
    }
    return go.Figure(heat, layout)


def comparison_chart(table: pd.DataFrame, samples: tuple[str, str]) -> go.Figure:
    """Draw `compare`. Colour tells the sample here, and direction the sign."""
    traces = [
        go.Bar(
            name=_short(sample, 40),
            x=table[column],
            y=list(map(plain, table.index)),
            orientation="h",
            marker={"color": colour},
            hovertemplate="%{y}<br>Relevance %{x:+.2f}",
        )
        for column, sample, colour in zip(("first", "second"), samples, CATEGORIES[4::2], strict=False)
    ]
    layout = {
        "height": 90 + 38 * len(table),
        "margin": {"l": 0, "r": 10, "t": 30, "b": 45},
        "legend": LEGEND_ABOVE,
        "xaxis": {"title": {"text": "Relevance"}, "zeroline": True, "zerolinecolor": NEUTRAL},
        "yaxis": name_axis(table["name"], 42) | {"tickfont": {"size": 13}},
    }
    return go.Figure(traces, layout)


def _short(sample: str, length: int) -> str:
    """Cut in the middle, since samples' names tend to differ at one end."""
    return plain(sample if len(sample) <= length else f"{sample[: length // 2]}…{sample[1 - length // 2 :]}")
