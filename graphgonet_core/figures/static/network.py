"""A pyvis network drawn with matplotlib. Ours have their nodes placed already."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, TextArea, VPacker
from matplotlib.patches import FancyArrowPatch
from pyvis.network import Network

from graphgonet_core.errors import InputError
from graphgonet_core.figures.network import network_data
from graphgonet_core.figures.static.marks import PIXELS_AN_INCH, POINT, TYPE_POINT, colour, unmarked
from graphgonet_core.figures.style import NEUTRAL

MARGIN = 30  # pixels around the nodes' centres
# vis-network's curves. Ours either bend a little, or leave a parent upright and reach the child level.
_CURVES = {"curvedCW": "arc3,rad=0.15", "vertical": "angle3,angleA=90,angleB=0"}
_MARKERS = {"diamond": "D", "square": "s", "triangle": "^", "star": "*"}


def draw_network(network: Network) -> Figure:
    data = network_data(network)
    if not data["nodes"]:
        raise InputError("The network is empty.")
    places = {node["id"]: (node["x"], node["y"]) for node in data["nodes"]}
    points = np.array(list(places.values()), float)
    low, high = points.min(axis=0) - MARGIN, points.max(axis=0) + MARGIN
    figure = Figure(tuple((high - low) / PIXELS_AN_INCH), PIXELS_AN_INCH)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(low[0], high[0]), ylim=(high[1], low[1]))
    axes.set_axis_off()
    for edge in data["edges"]:
        _draw_edge(axes, places, data["options"]["edges"] | edge)
    for node in data["nodes"]:
        _draw_node(axes, data["options"]["nodes"] | node)
    return figure


def _draw_edge(axes: Axes, places: dict[Any, tuple[float, float]], edge: dict[str, Any]) -> None:
    ink = edge["color"] if isinstance(edge["color"], dict) else {"color": edge["color"]}
    start, end = places[edge["from"]], places[edge["to"]]
    curve = edge["smooth"].get("type") if isinstance(edge["smooth"], dict) else None
    line = FancyArrowPatch(
        start,
        end,
        arrowstyle="-",
        connectionstyle=_CURVES.get(curve or "", "arc3"),
        color=colour(ink.get("color"), NEUTRAL),
        alpha=ink.get("opacity"),
        linewidth=edge.get("width", 1) * POINT,
        linestyle="--" if edge.get("dashes") else "-",
    )
    axes.add_artist(line)


def _draw_node(axes: Axes, node: dict[str, Any]) -> None:
    inks, font, place = node["color"], node.get("font", {}), (node["x"], node["y"])
    fill, border = (inks["background"], inks["border"]) if isinstance(inks, dict) else (inks, inks)
    width = node.get("borderWidth", 1) * POINT
    label = _label(node["label"], font)
    if node["shape"] == "box":
        box = {
            "boxstyle": "round,pad=0.3",
            "facecolor": colour(fill),
            "edgecolor": colour(border),
            "lw": width,
        }
        axes.add_artist(AnnotationBbox(label, place, bboxprops=box))
        return
    radius, marker = node.get("size", 10), _MARKERS.get(node["shape"], "o")
    size = (2 if marker == "o" else 1.4) * radius * POINT
    axes.plot(*place, marker=marker, ms=size, mfc=colour(fill), mec=colour(border), mew=width, clip_on=False)
    axes.add_artist(
        AnnotationBbox(label, (place[0], place[1] + radius + 2), box_alignment=(0.5, 1), frameon=False)
    )


def _label(text: str, font: dict[str, Any]) -> VPacker:
    """Where the font reads markup, a line in italics is one in smaller type."""
    lines: list[Artist] = []
    for line in text.split("\n"):
        small = font.get("multi") and line.startswith("<i>")
        size = (font["ital"] if small else font).get("size", 14)
        look = {"fontsize": size * TYPE_POINT, "color": colour(font.get("color"))}
        lines.append(TextArea(unmarked(line) if font.get("multi") else line, textprops=look))
    return VPacker(children=lines, align="center", pad=0, sep=1)
