"""The browser's sizes, colours and marked-up text, in matplotlib's terms."""

import html
import re
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

PIXELS_AN_INCH = 96
POINT = 72 / PIXELS_AN_INCH  # of a pixel
TYPE_POINT = 0.9 * POINT  # DejaVu Sans runs wider than the browser's type, for which texts were spaced
FONT_SIZE = 12
INK, GRID = "#222222", "#e6e6e6"
DASHES = {"dash": "--", "dot": ":", "dashdot": "-."}


def colour(value: Any, otherwise: str = INK) -> Any:
    """One CSS colour or a list of them, as RGBA.

    >>> colour("rgba(255,0,0,0.5)")
    (1.0, 0.0, 0.0, 0.5)
    """
    if value is not None and not isinstance(value, str):
        return [colour(each) for each in value]
    if value and value.startswith("rgb"):
        red, green, blue, *alpha = map(float, re.findall(r"[\d.]+", value))
        return red / 255, green / 255, blue / 255, alpha[0] if alpha else 1.0
    return to_rgba(value or otherwise)


def number_text(value: float, style: str | None) -> str:
    """A number in Plotly's format where Python has the same, and otherwise in full.

    >>> number_text(0.25, ".0%"), number_text(12000.0, "~s")
    ('25%', '12,000')
    """
    shared = style and re.fullmatch(r"\+?,?\.\d[%f]", style)
    return format(round(value, 12) + 0.0, style if style and shared else ",.10g").replace("-", "−")


def unmarked(text: object) -> str:
    r"""Plotly's text without its markup.

    >>> unmarked("<b>a</b><br>&lt;b&gt;")
    'a\n<b>'
    """
    return html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"<br ?/?>", "\n", str(text))))


def write(
    axes: Axes,
    text: str,
    xy: tuple[float, float],
    coordinates: Any = "data",
    *,
    size: float | None = None,
    shift: tuple[float, float] = (0, 0),
    anchor: tuple[str, str] = ("center", "middle"),
    angle: float = 0,
    ink: str | None = None,
) -> None:
    """Write Plotly's text, each line in its own size and weight. `size` and `shift` are in pixels."""
    lines = [text] if angle else text.split("<br>")
    sizes = _sizes(lines, size or FONT_SIZE)
    height = 1.25 * sum(sizes)
    top = shift[1] + {"top": 0, "middle": height / 2, "bottom": height}[anchor[1]]
    for line, line_size in zip(lines, sizes, strict=True):
        y = shift[1] if angle else top - 1.25 * line_size / 2
        axes.annotate(
            unmarked(line),
            xy,
            xycoords=coordinates,
            xytext=(shift[0] * POINT, y * POINT),
            textcoords="offset points",
            ha=anchor[0],
            va=anchor[1].replace("middle", "center") if angle else "center_baseline",
            rotation=-angle,
            fontsize=line_size * TYPE_POINT,
            fontweight="bold" if line.startswith("<b>") else "normal",
            color=colour(ink),
            annotation_clip=False,
        )
        top -= 1.25 * line_size


def _sizes(lines: list[str], usual: float) -> list[float]:
    """A span that sets the size may run over several lines."""
    sizes, size = [], usual
    for line in lines:
        if own := re.match(r"<span[^>]*size: ?(\d+)px", line):
            size = float(own[1])
        sizes.append(size)
        if "</span>" in line:
            size = usual
    return sizes
