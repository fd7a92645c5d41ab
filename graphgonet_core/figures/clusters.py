"""The dendrogram of relevance profiles, and what sets a cluster apart."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from graphgonet_core.figures.style import AGAINST, CATEGORIES, FOR, LEGEND_ABOVE, NEUTRAL, plotly_text
from graphgonet_core.figures.widths import LETTER, NARROW, WIDE, legend_above, term_axis
from graphgonet_core.interpretation.clustering import Clusters

_LINE = 12  # pixels of a line of text
_PALE = 0.45  # the opacity of a strip, so that the page's text can be read on it, light or dark


def dendrogram_figure(clusters: Clusters, *, width: int = WIDE) -> go.Figure:
    """The tree and its cut, beside strips for each sample's cluster, class, tissue and wrong call.

    The samples run from top to bottom, so that classes and tissues are named on their strips, however many there
    are. Those too thin for that are in a legend.

    Args:
        width: the pixels that it will have. On a phone, classes go by their labels.
    """
    tree, patients = clusters.dendrogram, clusters.patients
    height = int(np.clip(_LINE * len(tree), 240, 1000))
    line = _LINE * len(tree) / height  # in samples
    if width < NARROW:
        widths = {"Cluster": 40, "Class": 70, "Tissue": 70, "Wrong": 40}
    else:
        widths = {"Cluster": 50, "Class": 230 if width > 700 else 140, "Tissue": 110, "Wrong": 46}
    if "tissue" not in patients:
        del widths["Tissue"]
    ends = pd.Series(widths).cumsum()
    strips = {name: _Strip(name, ends[name] - size / 2, size, line) for name, size in widths.items()}

    farthest = max(tree.linkage[-1, 2], clusters.height) or 1
    nearest = farthest / 1000  # a tick at 0 would touch the first strip's name
    positions, distances = _branches(tree.linkage)
    branches = {"x": distances, "y": positions, "mode": "lines", "line": {"color": NEUTRAL, "width": 1}}
    traces = [{"type": "scatter", **branches, "hoverinfo": "skip", "showlegend": False}]
    if "sample" in patients:
        traces.append(_leaves(patients["sample"], 2 * nearest))
    traces += strips["Cluster"].numbered(patients["cluster"])
    traces += strips["Class"].named(patients["label"], tree.class_names, CATEGORIES)
    if "tissue" in patients:
        tissues = patients["tissue"].fillna("unknown")
        traces += strips["Tissue"].named(
            tissues, {name: name for name in sorted(set(tissues))}, CATEGORIES[::-1]
        )
    traces += strips["Wrong"].errors(patients, tree.class_names)

    legend = [str(trace["name"]) for trace in traces if trace.get("showlegend")]
    legend_lines = -(-len(legend) // max(width // (50 + LETTER * max(map(len, legend), default=0)), 1))
    parting = 1 - ends.iloc[-1] / width
    cut = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": clusters.height, "x1": clusters.height}
    top = {"side": "top", "fixedrange": True, "tickangle": 0, "tickfont": {"size": 11}, "showgrid": False}
    layout = {
        "height": height + 70 + 20 * legend_lines,
        "margin": {"t": 60, "b": 10, "l": 0, "r": 0},
        "barmode": "overlay",
        "xaxis": {
            **top,
            "domain": [0, parting],
            "range": [1.03 * farthest, nearest],
            "title": {"text": "Distance", "standoff": 4, "font": {"size": 12}},
            "nticks": 3 if width < NARROW else 6,
        },
        "xaxis2": {
            **top,
            "domain": [parting, 1],
            "range": [0, ends.iloc[-1]],
            "anchor": "y",
            "tickvals": [strip.middle for strip in strips.values()],
            "ticktext": list(strips),
        },
        "yaxis": {"visible": False, "range": [len(tree) + line / 2, -line / 2]},
        "legend": {**LEGEND_ABOVE, "y": 0, "yanchor": "top", "itemclick": False, "itemdoubleclick": False},
        "shapes": [{**cut, "line": {"color": FOR, "width": 1.5, "dash": "dash"}}],
    }
    return go.Figure(traces, layout)


def defining_terms_figure(terms: pd.DataFrame, *, width: int = WIDE) -> go.Figure:
    """`Clusters.defining_terms` as pairs of bars, for a figure of `width` pixels."""
    sides = [("inside", "In this cluster", FOR), ("outside", "In the other samples", NEUTRAL)]
    bars = [
        go.Bar(
            x=terms[side],
            y=terms.index.map(plotly_text),
            orientation="h",
            name=title,
            marker_color=colour,
            hovertext=[
                f"{plotly_text(heading, 50, 4)}<br>{title}: {value:.3f}"
                for heading, value in zip(terms["heading"], terms[side], strict=True)
            ],
            hoverinfo="text",
        )
        for side, title, colour in sides
    ]
    names, row_height = term_axis(terms["heading"], width)
    layout = {
        "height": 110 + max(row_height, 34) * len(terms),
        "margin": {"t": 10, "b": 10},
        "legend": legend_above(width),
        "xaxis": {"title": "Mean relevance", "tickangle": 0, "nticks": 4 if width < NARROW else 8},
        "yaxis": names,
    }
    return go.Figure(bars, layout)


def _branches(linkage: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions and heights of one broken line through all merges, for leaves that are numbered in order."""
    count, children = len(linkage) + 1, linkage[:, :2].astype(int)
    middles, heights = (np.arange(count) + 0.5).tolist(), np.concatenate([np.zeros(count), linkage[:, 2]])
    for left, right in children.tolist():
        middles.append((middles[left] + middles[right]) / 2)
    (left, right), gap = children.T, np.full(count - 1, np.nan)
    along = np.column_stack([np.array(middles)[children.repeat(2, axis=1)], gap])
    up = np.column_stack([heights[left], heights[count:], heights[count:], heights[right], gap])
    return along.ravel().astype(np.float32), up.ravel().astype(np.float32)


def _leaves(samples: pd.Series, distance: float) -> dict[str, Any]:
    """Unseen points, at which the pointer finds each sample's name."""
    place = {"x": np.full(len(samples), distance), "y": np.arange(len(samples)) + 0.5}
    hover = {"hovertext": samples.map(plotly_text).tolist(), "hoverinfo": "text"}
    return {
        "type": "scatter",
        "mode": "markers",
        "marker": {"opacity": 0},
        "showlegend": False,
        **place,
        **hover,
    }


def _runs(values: pd.Series) -> pd.DataFrame:
    """The `value`, `start`, `length` and `middle` of each stretch of equal neighbours."""
    starts = np.flatnonzero(values != values.shift())
    lengths = np.diff(starts, append=len(values))
    runs = {"value": values.to_numpy()[starts], "start": starts, "length": lengths}
    return pd.DataFrame({**runs, "middle": starts + lengths / 2})


class _Strip(NamedTuple):
    """A column beside the tree. `middle` and `width` are in pixels, and `line` is a text's height in samples."""

    name: str
    middle: float
    width: float
    line: float

    def numbered(self, clusters: pd.Series) -> list[dict[str, Any]]:
        runs = _runs(clusters)
        colours = [("#DDDDDD", "#999999")[number % 2] for number in runs["value"]]
        hover = [f"Cluster {run.value}: {run.length:,} samples" for run in runs.itertuples()]
        labelled = self._apart(runs)
        return [self._bars(runs, colours, hover), self._texts(labelled, labelled["value"].astype(str))]

    def named(
        self, values: pd.Series, names: Mapping[str, str], palette: Sequence[str]
    ) -> list[dict[str, Any]]:
        runs, colours = _runs(values), dict(zip(names, cycle(palette)))
        letters = int(self.width / LETTER)
        texts = {
            value: plotly_text(name if len(name) <= letters else value, letters)
            for value, name in names.items()
        }
        hover = runs["value"].map({value: plotly_text(name) for value, name in names.items()})
        labelled = self._apart(runs[runs["length"] >= 0.6 * self.line])
        traces = [
            self._bars(runs, runs["value"].map(colours).tolist(), hover.tolist()),
            self._texts(labelled, labelled["value"].map(texts)),
        ]
        for value in sorted(set(values) - set(labelled["value"])):
            marker = {"symbol": "square", "size": 10, "color": colours[value], "opacity": _PALE}
            entry = {"name": plotly_text(value, 16), "marker": marker, "showlegend": True}
            traces.append({"type": "scatter", "x": [None], "y": [None], "mode": "markers", **entry})
        return traces

    def errors(self, patients: pd.DataFrame, names: Mapping[str, str]) -> list[dict[str, Any]]:
        wrong = np.flatnonzero(~patients["right"])
        length = max(1, self.line / 6)  # so that one error among thousands still shows
        runs = pd.DataFrame({"start": wrong + (1 - length) / 2, "length": length})
        hover = [
            plotly_text(f"{names[row.label]}, called {names[row.predicted]}", 40, 3)
            for row in patients.iloc[wrong].itertuples()
        ]
        return [self._bars(runs, AGAINST, hover) | {"opacity": 1}]

    def _apart(self, runs: pd.DataFrame) -> pd.DataFrame:
        """The runs that can be labelled without two labels touching. Long ones have the first choice."""
        taken: dict[int, float] = {}
        for row, middle in runs.sort_values("length", ascending=False, kind="stable")["middle"].items():
            if all(abs(middle - other) >= 0.99 * self.line for other in taken.values()):
                taken[row] = middle
        return runs.loc[sorted(taken)]

    def _bars(self, runs: pd.DataFrame, colours: str | list[str], hover: list[str]) -> dict[str, Any]:
        return {
            "type": "bar",
            "name": self.name,
            "xaxis": "x2",
            "x": np.full(len(runs), self.middle),
            "width": self.width - 3,
            "base": runs["start"].to_numpy(),
            "y": runs["length"].to_numpy(),
            "marker": {"color": colours, "line": {"width": 0}},
            "opacity": _PALE,
            "hovertext": hover,
            "hoverinfo": "text",
            "showlegend": False,
        }

    def _texts(self, runs: pd.DataFrame, texts: pd.Series) -> dict[str, Any]:
        return {
            "type": "scatter",
            "name": self.name,
            "xaxis": "x2",
            "x": np.full(len(runs), self.middle),
            "y": runs["middle"].to_numpy(),
            "mode": "text",
            "text": texts.tolist(),
            "textfont": {"size": 11},
            "hoverinfo": "skip",
            "showlegend": False,
        }
