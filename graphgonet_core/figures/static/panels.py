"""A Plotly figure's axes as matplotlib's: where they lie, and what their ticks say."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from graphgonet_core.figures.static.marks import FONT_SIZE, GRID, POINT, colour, number_text, unmarked, write


class Scale:
    """One of a figure's axes, such as "x" or "y2". Its categories lie at 0, 1, 2 and so on."""

    def __init__(self, chart: go.Figure, name: str) -> None:
        self.name, self.letter = name, name[0]
        key = f"{self.letter}axis{name[1:]}"
        self.layout = chart.layout[key] if key in chart.layout else go.layout.XAxis()
        traces = [trace for trace in chart.data if (trace[f"{self.letter}axis"] or self.letter) == name]
        values = [value for trace in traces if trace[self.letter] is not None for value in trace[self.letter]]
        self.categories: dict[Any, int] = {}
        if self.layout.type == "category" or any(isinstance(value, str) for value in values):
            listed = () if self.layout.categoryarray is None else self.layout.categoryarray
            self.categories = {value: place for place, value in enumerate(dict.fromkeys([*listed, *values]))}

    def places(self, values: Any, count: int = 0) -> np.ndarray:
        """Without `values`, Plotly numbers a trace's `count` points."""
        if values is None:
            return np.arange(count, dtype=float)
        return np.array([self.categories.get(value, value) for value in values], float)


@dataclass(frozen=True)
class Panel:
    axes: Axes
    x: Scale
    y: Scale


def has_names_beside(chart: go.Figure) -> bool:
    """Whether the vertical axis lists names, which take room from the plotting area."""
    scale = Scale(chart, "y")
    shown = scale.layout.visible is not False and scale.layout.showticklabels is not False
    return shown and (bool(scale.categories) or scale.layout.ticktext is not None)


def make_panels(figure: Figure, chart: go.Figure) -> dict[tuple[str, str], Panel]:
    """A panel for each pair of axes that a trace uses."""
    panels: dict[tuple[str, str], Panel] = {}
    for pair in dict.fromkeys(map(axes_of, chart.data)):
        x, y = (Scale(chart, name) for name in pair)
        (left, right), (bottom, top) = (scale.layout.domain or (0, 1) for scale in (x, y))
        axes = figure.add_axes(
            (left, bottom, right - left, top - bottom),
            sharex=next((panel.axes for panel in panels.values() if panel.x.name == x.name), None),
            sharey=next((panel.axes for panel in panels.values() if panel.y.name == y.name), None),
            facecolor=colour(chart.layout.plot_bgcolor, "none"),
            axisbelow=True,
        )
        axes.spines[:].set_visible(False)
        if y.layout.scaleanchor:
            axes.set_aspect("equal", "datalim")
        panels[pair] = Panel(axes, x, y)
    return panels


def axes_of(trace: Any) -> tuple[str, str]:
    return trace.xaxis or "x", trace.yaxis or "y"


def finish_axes(panels: list[Panel]) -> None:
    """Set ranges, ticks and titles, once the traces are drawn. An axis that panels share is labelled once."""
    labelled = set()
    for panel in panels:
        for scale in (panel.x, panel.y):
            _set_range(panel.axes, scale)
            _set_ticks(panel.axes, scale, labelled=scale.name not in labelled)
            labelled.add(scale.name)


def _set_range(axes: Axes, scale: Scale) -> None:
    layout, letter = scale.layout, scale.letter
    if layout.type == "log":
        axes.set(**{f"{letter}scale": "log"})
    low, high = getattr(axes, f"get_{letter}lim")()
    if layout.range:
        low, high = np.power(10.0, layout.range) if layout.type == "log" else layout.range
    elif scale.categories:
        low, high = -0.5, len(scale.categories) - 0.5
    elif layout.rangemode == "tozero":
        low = min(0, getattr(axes.dataLim, f"{letter}0"))
    elif layout.autorange != "reversed":
        return
    axes.set(**{f"{letter}lim": (high, low) if layout.autorange == "reversed" else (low, high)})


def _set_ticks(axes: Axes, scale: Scale, *, labelled: bool) -> None:
    layout, axis = scale.layout, axes.xaxis if scale.letter == "x" else axes.yaxis
    if layout.visible is False:
        axis.set_visible(False)
        return
    size = layout.tickfont.size or FONT_SIZE
    values = list(scale.categories) if layout.tickvals is None and scale.categories else layout.tickvals
    texts = values if layout.ticktext is None else layout.ticktext
    shown = labelled and layout.showticklabels is not False
    axis.set_minor_locator(NullLocator())
    if values is not None:
        axis.set_ticks(scale.places(values), [unmarked(text) for text in texts])
    elif layout.type != "log":
        axis.set_major_locator(MaxNLocator(layout.nticks or 6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda value, _: number_text(value, layout.tickformat)))
    # matplotlib's own labels have one size, and a name may have a note under it in smaller type.
    if shown and scale.letter == "y" and values is not None and any("<span" in str(text) for text in texts):
        shown = False
        for place, text in zip(scale.places(values), texts, strict=True):
            where = (0, place), ("axes fraction", "data")
            write(axes, str(text), *where, size=size, shift=(-6, 0), anchor=("right", "middle"))
    if layout.side == "top":
        axes.xaxis.tick_top()
        axes.xaxis.set_label_position("top")
    on_top = layout.side == "top"
    axis.set_tick_params(
        length=0, labelsize=size * POINT, label1On=shown and not on_top, label2On=shown and on_top
    )
    if layout.tickangle:
        for label in axis.get_ticklabels():
            side = "left" if on_top == (layout.tickangle < 0) else "right"
            label.set(rotation=-layout.tickangle, ha=side, va="center", rotation_mode="anchor")
    if labelled and layout.title.text:
        axis.set_label_text(unmarked(layout.title.text), fontsize=FONT_SIZE * POINT)
    if layout.showgrid or (layout.showgrid is None and not scale.categories):
        axis.grid(color=GRID, linewidth=POINT)
    if layout.zeroline:
        line = axes.axvline if scale.letter == "x" else axes.axhline
        line(0, color=colour(layout.zerolinecolor, GRID), linewidth=POINT)
