"""The three kinds of trace that our charts use. Bars and points return their keys for the legend."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import plotly.graph_objects as go
from matplotlib.artist import Artist
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from graphgonet_core.figures.static.marks import (
    DASHES,
    FONT_SIZE,
    POINT,
    colour,
    number_text,
    unmarked,
    write,
)
from graphgonet_core.figures.static.panels import Panel
from graphgonet_core.figures.style import FOR

_MARKERS = {
    "square": "s",
    "diamond": "D",
    "triangle-up": "^",
    "triangle-down": "v",
    "cross": "P",
    "x": "X",
    "star": "*",
    "line-ns": "|",
    "line-ew": "_",
}


def draw_bars(panel: Panel, traces: list[go.Bar], layout: go.Layout) -> list[Artist]:
    """All of a panel's bars, since they are stacked on, or grouped with, each other."""
    stacked, grouped = layout.barmode in {"stack", "relative"}, layout.barmode in {None, "group"}
    room = 1 - (0.2 if layout.bargap is None else layout.bargap)
    ends: dict[tuple[float, bool], float] = defaultdict(float)  # of each stack, by place and sign
    keys: list[Artist] = []
    for number, trace in enumerate(traces):
        lying = trace.orientation == "h"
        lengths = np.array(trace.x if lying else trace.y, float)
        places = panel.y.places(trace.y, len(lengths)) if lying else panel.x.places(trace.x, len(lengths))
        starts = np.zeros(len(lengths)) + (0 if trace.base is None else np.array(trace.base, float))
        if stacked and trace.base is None:
            for row, (place, length) in enumerate(zip(places, np.nan_to_num(lengths), strict=True)):
                starts[row] = ends[place, length < 0]
                ends[place, length < 0] += length
        thickness = room / len(traces) if grouped else room
        if grouped:
            places = places + thickness * (number - (len(traces) - 1) / 2)
        fill, marker = colour(trace.marker.color, FOR), trace.marker
        look = {
            "facecolor": fill,
            "alpha": marker.opacity if trace.opacity is None else trace.opacity,
            "edgecolor": colour(marker.line.color, "none"),
            "linewidth": np.array(marker.line.width or 0) * POINT,
        }
        draw = panel.axes.barh if lying else panel.axes.bar
        bars = draw(places, lengths, thickness if trace.width is None else trace.width, starts, **look)
        if texts := _bar_texts(trace, lengths):
            inside = trace.textposition == "inside"
            where: dict[str, Any] = {"label_type": "center"} if inside else {"padding": 2}
            panel.axes.bar_label(bars, texts, fontsize=0.9 * FONT_SIZE * POINT, **where)
        keys.append(Patch(facecolor=fill[0] if isinstance(fill, list) and fill else fill or "none"))
    return keys


def _bar_texts(trace: go.Bar, lengths: np.ndarray) -> list[str]:
    if trace.textposition == "none":
        return []
    if number := re.fullmatch(r"%\{[xy]:?(.*)\}", trace.texttemplate or ""):
        return [number_text(length, number[1]) for length in lengths]
    return (
        [] if trace.text is None else [unmarked(text) for text in np.broadcast_to(trace.text, len(lengths))]
    )


def draw_scatter(panel: Panel, trace: go.Scatter) -> Artist:
    count = len(trace.y if trace.x is None else trace.x)
    x, y = panel.x.places(trace.x, count), panel.y.places(trace.y, count)
    axes, marker, mode = panel.axes, trace.marker, trace.mode or "lines+markers"
    ink = colour(trace.line.color if marker.color is None else marker.color, FOR)
    key = Line2D([], [], linestyle="none")
    if trace.fill == "toself":
        axes.fill(x, y, color=colour(trace.fillcolor), alpha=trace.opacity, linewidth=0)
    if "lines" in mode:
        line = {
            "color": colour(trace.line.color, FOR),
            "linewidth": (trace.line.width or 2) * POINT,
            "linestyle": DASHES.get(trace.line.dash, "-"),
        }
        axes.plot(x, y, **line)
        key.set(**line)
    for name, errors in {"xerr": trace.error_x, "yerr": trace.error_y}.items():
        if errors.array is not None:
            reach = np.array(
                [errors.array if errors.arrayminus is None else errors.arrayminus, errors.array], float
            )
            ends: dict[str, Any] = {
                name: reach.clip(0),
                "ecolor": colour(errors.color or trace.line.color, FOR),
            }
            axes.errorbar(x, y, fmt="none", elinewidth=(errors.thickness or 2) * POINT, **ends)
    if "markers" in mode and count:
        symbol = marker.symbol if isinstance(marker.symbol, str) else "circle"
        shape, hollow = _MARKERS.get(symbol.removesuffix("-open"), "o"), symbol.endswith("-open")
        edge = ink if hollow or marker.line.color is None else colour(marker.line.color)
        sizes, width = (
            np.array(6 if marker.size is None else marker.size) * POINT,
            marker.line.width or int(hollow),
        )
        if shape in "|_":
            look: dict[str, Any] = {"color": edge}
        else:
            look = {"facecolors": "none" if hollow else ink, "edgecolors": edge}
        points = axes.scatter(
            x, y, sizes**2, marker=shape, linewidths=width * POINT, zorder=3, clip_on=False, **look
        )
        key.set(marker=shape, markersize=min(sizes.max(), 8), markeredgewidth=width * POINT)
        key.set(
            mfc=next(iter(points.get_facecolor()), "none"), mec=next(iter(points.get_edgecolor()), "none")
        )
    if "text" in mode:
        position = trace.textposition if isinstance(trace.textposition, str) else ""
        across = "left" if "right" in position else "right" if "left" in position else "center"
        up = "bottom" if "top" in position else "top" if "bottom" in position else "middle"
        for text, place in zip(np.broadcast_to(trace.text, count), zip(x, y, strict=True), strict=True):
            write(axes, str(text), place, size=trace.textfont.size, anchor=(across, up))
    return key


def draw_heat_map(panel: Panel, trace: go.Heatmap, layout: go.Layout, *, with_key: bool) -> None:
    scale = layout[trace.coloraxis] if trace.coloraxis else trace
    low, high = (scale.cmin, scale.cmax) if trace.coloraxis else (trace.zmin, trace.zmax)
    values, axes = np.array(trace.z, float), panel.axes
    x, y = panel.x.places(trace.x, values.shape[1]), panel.y.places(trace.y, values.shape[0])
    columns, rows = np.argsort(x), np.argsort(y)
    x, y, values = x[columns], y[rows], values[np.ix_(rows, columns)]
    stops = [(place, colour(shade)) for place, shade in scale.colorscale]
    cells = axes.pcolormesh(
        np.append(x, x[-1] + 1) - 0.5,
        np.append(y, y[-1] + 1) - 0.5,
        values,
        cmap=LinearSegmentedColormap.from_list("scale", stops),
        vmin=low,
        vmax=high,
        edgecolors="white" if trace.xgap else "none",
        linewidth=(trace.xgap or 0) * POINT,
        rasterized=values.size > 20_000,
    )
    if with_key and scale.showscale is not False:
        bar = axes.figure.colorbar(cells, axes.inset_axes((1.02, 0.6, 0.02, 0.4)))
        bar.ax.spines[:].set_visible(False)
        bar.ax.tick_params(length=0, labelsize=0.9 * FONT_SIZE * POINT)
        bar.set_label(unmarked(scale.colorbar.title.text or ""), fontsize=FONT_SIZE * POINT)
        if (ticks := scale.colorbar.tickvals) is not None:
            texts = ticks if scale.colorbar.ticktext is None else scale.colorbar.ticktext
            bar.set_ticks(list(ticks), labels=[unmarked(text) for text in texts])
