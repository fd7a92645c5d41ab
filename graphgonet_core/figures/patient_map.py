"""A user's samples among a model's test patients."""

from collections.abc import Mapping
from itertools import cycle

import pandas as pd
import plotly.graph_objects as go

from graphgonet_core.figures.style import CATEGORIES, NEUTRAL, plotly_text
from graphgonet_core.figures.widths import NARROW, WIDE, legend_above

_SYMBOLS = {"confident": ("Confident", "diamond"), "uncertain": ("Uncertain", "square")}
_OUTLINE = "#111111"


def patient_map_figure(
    patients: pd.DataFrame, samples: pd.DataFrame, class_names: Mapping[str, str], *, width: int = WIDE
) -> go.Figure:
    """The `patients` of a `PatientMap` as dots, and over them the `samples` that it has placed.

    A sample has the colour of its `label`, so one that lies among another class stands out.
    """
    colours = dict(zip(class_names, cycle(CATEGORIES)))

    def names(labels: pd.Series) -> pd.Series:
        return labels.map(lambda label: plotly_text(class_names.get(label, label)))

    tissues = patients["tissue"].fillna("").map(plotly_text) if "tissue" in patients else ""
    traces = [
        go.Scatter(
            x=patients["x"],
            y=patients["y"],
            mode="markers",
            name="Test patients",
            marker={"color": patients["label"].map(colours).fillna(NEUTRAL), "size": 6, "opacity": 0.45},
            hovertext=names(patients["label"]) + "<br>" + tissues,
            hoverinfo="text",
        )
    ]
    for status, (title, symbol) in _SYMBOLS.items():
        if (some := samples[samples["status"] == status]).empty:
            continue
        given = "<br>Your label: " + some["given_label"].map(plotly_text) if "given_label" in some else ""
        text = (
            "<b>"
            + some["sample"].map(plotly_text)
            + "</b>"
            + given
            + "<br>Called: "
            + names(some["predicted"])
        )
        text += (
            "<br>Nearest: " + names(some["nearest"]) + some["similarity"].map(" (similarity {:.2f})".format)
        )
        marker = {"color": some["label"].map(colours).fillna(NEUTRAL), "symbol": symbol, "size": 8}
        traces.append(
            go.Scatter(
                x=some["x"],
                y=some["y"],
                mode="markers",
                name=f"Yours: {title.lower()}",
                marker={**marker, "line": {"color": _OUTLINE, "width": 1.2}},
                hovertext=text,
                hoverinfo="text",
            )
        )
    hidden = {"visible": False}
    layout = {
        "height": 420 if width < NARROW else 600,
        "margin": {"l": 0, "r": 0, "t": 30, "b": 0},
        "xaxis": hidden,
        "yaxis": hidden,
        "legend": legend_above(width),
        "annotations": _class_labels(patients, 9 if width < NARROW else 11),
    }
    return go.Figure(traces, layout)


def _class_labels(patients: pd.DataFrame, size: int) -> list[dict[str, object]]:
    """Each label above its class's main group: the patients who lie no more than usually far from the median."""
    places = patients[["x", "y"]]
    offsets = ((places - places.groupby(patients["label"]).transform("median")) ** 2).sum(axis=1)
    main = patients[offsets <= 3 * offsets.groupby(patients["label"]).transform("median")]
    tops = main.loc[main.groupby("label")["y"].idxmax()]
    return [
        {"x": row.x, "y": row.y, "text": plotly_text(row.label, 16), "yshift": 16}
        | {"showarrow": False, "font": {"size": size}}
        for row in tops.itertuples()
    ]
