"""The report as one HTML file, without scripts."""

from jinja2 import Environment, PackageLoader

from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.reports.content import NOTICE, compose

_TEMPLATES = Environment(loader=PackageLoader(__package__, ""), autoescape=True, trim_blocks=True)


def html_report(explanation: Explanation) -> bytes:
    return _TEMPLATES.get_template("report.html").render(report=compose(explanation), notice=NOTICE).encode()
