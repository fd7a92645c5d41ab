"""A Plotly chart drawn with matplotlib. It knows the parts of Plotly that our own charts use."""

from collections import defaultdict
from typing import Any

import plotly.graph_objects as go
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse, Rectangle
from matplotlib.transforms import Transform, blended_transform_factory

from graphgonet_core.errors import InputError
from graphgonet_core.figures.static.marks import (
    DASHES,
    FONT_SIZE,
    PIXELS_AN_INCH,
    POINT,
    colour,
    unmarked,
    write,
)
from graphgonet_core.figures.static.panels import Panel, axes_of, finish_axes, has_names_beside, make_panels
from graphgonet_core.figures.static.traces import draw_bars, draw_heat_map, draw_scatter


def draw_chart(chart: go.Figure, width: int | None) -> Figure:
    """The plotting area fills the figure. Labels lie outside it, so save it with a tight bounding box."""
    if unknown := {trace.type for trace in chart.data} - {"bar", "scatter", "heatmap"}:
        raise InputError(
            f"save_figure cannot draw a {min(unknown)} trace. Use Plotly's own write_image for it."
        )
    if not chart.data:
        raise InputError("The figure is empty.")
    layout, width = chart.layout, width or (520 if has_names_beside(chart) else 800)
    height = max((layout.height or 450) - (layout.margin.t or 0) - (layout.margin.b or 0), 30)
    figure = Figure((width / PIXELS_AN_INCH, height / PIXELS_AN_INCH), PIXELS_AN_INCH)
    panels = make_panels(figure, chart)
    keys: dict[int, Artist] = {}
    for pair, panel in panels.items():
        own = {number: trace for number, trace in enumerate(chart.data) if axes_of(trace) == pair}
        bars = {number: trace for number, trace in own.items() if trace.type == "bar"}
        keys |= dict(zip(bars, draw_bars(panel, list(bars.values()), layout), strict=True))
        for number, trace in own.items():
            if trace.type == "heatmap":
                draw_heat_map(panel, trace, layout, with_key=number == 0)
            elif trace.type == "scatter":
                keys[number] = draw_scatter(panel, trace)
    finish_axes(list(panels.values()))
    entries = [(chart.data[number], key) for number, key in sorted(keys.items())]
    for shape in layout.shapes:
        key = _draw_shape(list(panels.values()), shape)
        if shape.showlegend:
            entries.append((shape, key))
    for annotation in layout.annotations:
        _draw_annotation(list(panels.values()), annotation)
    if layout.showlegend or (layout.showlegend is None and len(entries) > 1):
        _draw_legends(figure, layout, entries)
    if layout.title.text:
        left, _, _, top = _extent(figure)
        figure.text(left, top + 8 / height, unmarked(layout.title.text), fontsize=15 * POINT, va="bottom")
    return figure


def _locate(panels: list[Panel], part: Any) -> tuple[Panel, Transform]:
    """The panel of a shape or an annotation, and its coordinates: an axis's, or the whole plotting area's."""
    x, y = part.xref or "x", part.yref or "y"
    panel = max(panels, key=lambda panel: (panel.x.name == x.split()[0]) + (panel.y.name == y.split()[0]))
    axes = panel.axes
    across, up = (
        axes.figure.transFigure if ref == "paper" else axes.transAxes if "domain" in ref else axes.transData
        for ref in (x, y)
    )
    return panel, blended_transform_factory(across, up)


def _draw_shape(panels: list[Panel], shape: go.layout.Shape) -> Artist:
    panel, coordinates = _locate(panels, shape)
    (x0, x1), (y0, y1) = panel.x.places([shape.x0, shape.x1]), panel.y.places([shape.y0, shape.y1])
    line = shape.line
    look: dict[str, Any] = {
        "linewidth": (2 if line.width is None else line.width) * POINT,
        "linestyle": DASHES.get(line.dash, "-"),
        "alpha": shape.opacity,
        "zorder": 0 if shape.layer == "below" else 4,
        "transform": coordinates,
        "clip_on": False,
    }
    inks = {"edgecolor": colour(line.color), "facecolor": colour(shape.fillcolor, "none")}
    drawn: Artist
    if shape.type == "line":
        drawn = Line2D([x0, x1], [y0, y1], color=colour(line.color), **look)
    elif shape.type == "circle":
        drawn = Ellipse(((x0 + x1) / 2, (y0 + y1) / 2), x1 - x0, y1 - y0, **inks, **look)
    else:
        drawn = Rectangle((x0, y0), x1 - x0, y1 - y0, **inks, **look)
    return panel.axes.add_artist(drawn)


def _draw_annotation(panels: list[Panel], note: go.layout.Annotation) -> None:
    panel, coordinates = _locate(panels, note)
    write(
        panel.axes,
        note.text or "",
        (panel.x.places([note.x])[0], panel.y.places([note.y])[0]),
        coordinates,
        size=note.font.size,
        shift=(note.xshift or 0, note.yshift or 0),
        anchor=(
            note.xanchor if note.xanchor in {"left", "right"} else "center",
            note.yanchor if note.yanchor in {"top", "bottom"} else "middle",
        ),
        angle=note.textangle or 0,
        ink=note.font.color,
    )


def _draw_legends(figure: Figure, layout: go.Layout, entries: list[tuple[Any, Artist]]) -> None:
    """Each legend in rows, above or below everything else."""
    legends: dict[str, dict[str, Artist]] = defaultdict(dict)
    for part, key in entries:
        if part.name and part.showlegend is not False:
            legends[part.legend or "legend"].setdefault(unmarked(part.name), key)
    for name, keys in legends.items():
        left, bottom, right, top = _extent(figure)
        below = name in layout and layout[name].y is not None and layout[name].y < 0.5
        column = 40 + 0.6 * FONT_SIZE * max(map(len, keys))
        figure.legend(
            list(keys.values()),
            list(keys),
            loc="upper right" if below else "lower right",
            bbox_to_anchor=(1, bottom if below else top),
            ncols=max(1, int((right - left) * figure.bbox.width // column)),
            fontsize=FONT_SIZE * POINT,
            frameon=False,
            handlelength=1.4,
            columnspacing=1.2,
        )


def _extent(figure: Figure) -> tuple[float, ...]:
    """Left, bottom, right and top of all that is drawn, where the plotting area runs from 0 to 1."""
    return tuple(figure.get_tightbbox().transformed(figure.dpi_scale_trans - figure.transFigure).extents)
