"""The report as one HTML file without scripts, and its parts as HTML for the Patient page."""

from jinja2 import Environment, PackageLoader

from graphgonet_core.reports.content import NOTICE, Report

_TEMPLATES = Environment(
    loader=PackageLoader(__package__, ""), autoescape=True, trim_blocks=True, auto_reload=False
)
_TEMPLATES.filters["percent"] = "{:.1%}".format
_TEMPLATES.filters["kind"] = lambda part: type(part).__name__


def to_html(report: Report) -> bytes:
    return _TEMPLATES.get_template("report.html").render(report=report, notice=NOTICE).encode()


def part_html(part: object) -> str:
    """One of `reports.parts`, or a mapping of facts. It needs `parts_css` on its page."""
    return str(_TEMPLATES.get_template("parts.html").module.draw(part))  # type: ignore[attr-defined]


def parts_css() -> str:
    return _TEMPLATES.get_template("parts.css").render()
