"""Colours that mean the same on every page and in every report, and text that is safe in a figure."""

import html
import textwrap
from typing import Any

import pandas as pd

# From Okabe and Ito's colour-blind-safe set.
FOR = "#0072B2"
AGAINST = "#D55E00"
NEUTRAL = "#8C8C8C"

LEGEND_ABOVE = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "traceorder": "normal"}

# Clear at zero, so that it suits light and dark pages.
SIGNED_SCALE = [(0, AGAINST), (0.5, "rgba(213,94,0,0)"), (0.5, "rgba(0,114,178,0)"), (1, FOR)]

# For classes and tissues. No set of this size is safe for every eye, so figures also name what they colour.
CATEGORIES = (
    *("#88CCEE", "#CC6677", "#DDCC77", "#117733", "#6655CC", "#AA4499", "#44AA99", "#999933"),
    *("#EE8866", "#4477AA", "#FFAABB", "#995522", "#BBCC33", "#BB99EE", "#99DDAA", "#AA2244"),
    *("#FFBB44", "#666677", "#00BBDD", "#EE3377", "#CCBBAA", "#33BB44", "#775588", "#BBCCEE"),
)


def plotly_text(text: object, width: int | None = None, lines: int = 1) -> str:
    """`text` for Plotly, which reads HTML, wrapped at `width` characters and cut after `lines`.

    >>> plotly_text("<b>regulation of melanin biosynthetic process", 20, 2)
    '&lt;b&gt;regulation of<br>melanin biosynthetic…'
    """
    parts = textwrap.wrap(str(text), width) if width else [str(text)]
    if len(parts) > lines:
        parts = [*parts[: lines - 1], f"{parts[lines - 1]}…"]
    return "<br>".join(html.escape(part, quote=False) for part in parts)


def name_axis(names: pd.Series, width: int = 34, lines: int = 2) -> dict[str, Any]:
    """An axis of `names` from the top down. Traces use `plotly_text` of their index, since cut names can collide."""
    keys = [plotly_text(key) for key in names.index]
    return {
        "type": "category",
        "categoryarray": keys,
        "range": [len(keys) - 0.5, -0.5],
        "tickvals": keys,
        "ticktext": [plotly_text(name, width, lines) for name in names],
        "automargin": True,
        "fixedrange": True,
        "showgrid": False,
    }


def label_axis(labels: pd.Index) -> dict[str, Any]:
    """Class labels along the top of a heat map, upright if there are many."""
    place = {"range": [-0.5, len(labels) - 0.5], "side": "top", "tickangle": -90 if len(labels) > 4 else 0}
    return name_axis(labels.to_series(), 16, 1) | place | {"showgrid": True, "tickfont": {"size": 10}}


def tint(colour: str, strength: float) -> str:
    """`colour` mixed with white, of which none is left at a `strength` of 1."""
    return "#" + bytes(round(255 - strength * (255 - part)) for part in bytes.fromhex(colour[1:])).hex()
