"""The report as an A4 PDF. All that a tumour board needs is on page one."""

import io
from collections.abc import Sequence
from functools import cache
from threading import Lock

from reportlab import rl_config
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from graphgonet_core.reports import typesetting
from graphgonet_core.reports.content import Report
from graphgonet_core.reports.fonts import BOLD, REGULAR, missing_scripts_note, runs, text_width
from graphgonet_core.reports.pictures import Picture, Text
from graphgonet_core.reports.typesetting import WIDTH

TOP, HEIGHT, GAP = 30, 774, 8  # points
TALLEST_PICTURE = 520
LEAST_SHRINK = 0.88  # a later page is made this much smaller rather than spill a few lines
Group = Sequence[Picture]  # pictures that stay together
_ANCHORS = {"middle": 0.5, "end": 1.0}
_FONTS_IN_USE = Lock()  # ReportLab's font objects keep a read position, which threads must not share
rl_config.useA85 = 0  # streams as plain bytes, which are smaller and quicker to write


def to_pdf(report: Report) -> bytes:
    file = io.BytesIO()
    with _FONTS_IN_USE:
        pages = _pages(report)
        canvas = Canvas(file, A4, lang="en")
        canvas.setTitle(f"{report.title}: {report.sample}"[:200])
        canvas.setCreator("GraphGONet")
        for number, page in enumerate(pages, 1):
            _draw_page(canvas, page)
            _draw(canvas, typesetting.footer(number, len(pages)), TOP + HEIGHT + GAP, 1)
            canvas.showPage()
        canvas.save()
    return file.getvalue()


def _pages(report: Report) -> list[list[Group]]:
    first: list[Group] = [
        [typesetting.letterhead(report)],
        [typesetting.answer(report.answer)],
        *map(typesetting.section, report.findings),
        [typesetting.closing(report)],
    ]
    head, details = [typesetting.running_head(report)], list(map(typesetting.section, report.details))
    texts = (text.text for group in [*first, *details] for picture in group for text in picture.texts)
    if note := missing_scripts_note(texts):
        first.insert(1, [typesetting.small_print(note, typesetting.ALERT)])
    pages = [first]
    for group in details:
        room = HEIGHT if pages[-1] is first else HEIGHT / LEAST_SHRINK
        if _height([*pages[-1], group]) > room:
            pages.append([head])
        pages[-1].append(group)
    return pages


def _scale(picture: Picture) -> float:
    return min(WIDTH / picture.width, TALLEST_PICTURE / max(picture.height, 1))


def _height(groups: Sequence[Group]) -> float:
    return GAP * (len(groups) - 1) + sum(
        picture.height * _scale(picture) for group in groups for picture in group
    )


def _draw_page(canvas: Canvas, page: Sequence[Group]) -> None:
    """A page shrinks to fit, page one without limit, so that the line to sign stays under what is signed."""
    shrink, y = min(HEIGHT / _height(page), 1), float(TOP)
    for group in page:
        for picture in group:
            _draw(canvas, picture, y, shrink * _scale(picture), shrink)
            y += picture.height * shrink * _scale(picture)
        y += GAP * shrink


def _draw(canvas: Canvas, picture: Picture, top: float, scale: float, shrink: float = 1) -> None:
    canvas.saveState()
    canvas.transform(scale, 0, 0, scale, (A4[0] - WIDTH * shrink) / 2, A4[1] - top)
    canvas.addLiteral("\n".join(_shapes(picture)))
    _write(canvas, picture.texts)
    canvas.restoreState()


def _shapes(picture: Picture) -> list[str]:
    """As PDF operators: the canvas's own calls are slow to format their numbers."""
    code = ["0.8 w"]
    for x0, y0, x1, y1, colour, dashed in picture.links:
        middle, dashes = (x0 + x1) / 2, "[4 3]" if dashed else "[]"
        curve = f"{x0:.1f} {-y0:.1f} m {middle:.1f} {-y0:.1f} {middle:.1f} {-y1:.1f} {x1:.1f} {-y1:.1f} c"
        code.append(f"{_rgb(colour)} RG {dashes} 0 d {curve} S")
    code.append("[] 0 d")
    for x, y, width, height, fill, border, _ in picture.boxes:
        box = f"{_rgb(fill)} rg {x:.2f} {-y:.2f} {width:.2f} {-height:.2f} re"
        code.append(f"{_rgb(border)} RG {box} B" if border else f"{box} f")
    code.append("1 J")  # a dot is a line without length, between round caps
    for x, y, diameter, colour in picture.dots:
        code.append(f"{_rgb(colour)} RG {diameter} w {x:.2f} {-y:.2f} m {x:.2f} {-y:.2f} l S")
    return code


def _write(canvas: Canvas, texts: Sequence[Text]) -> None:
    pen, colour, face = canvas.beginText(), "", ("", 0.0)
    for text in texts:
        font, x = BOLD if text.bold else REGULAR, text.x
        if text.anchor != "start":
            x -= _ANCHORS[text.anchor] * text_width(text.text, font, text.size)
        pen.setTextOrigin(x, -text.y)
        if text.colour != colour:
            colour = text.colour
            pen.setFillColor(_channels(colour))
        for name, piece in runs(text.text, font):
            if (name, text.size) != face:
                face = name, text.size
                pen.setFont(*face)
            pen.textOut(piece)
    canvas.drawText(pen)


@cache
def _channels(colour: str) -> tuple[float, ...]:
    return tuple(round(part / 255, 3) for part in bytes.fromhex(colour[1:]))


@cache
def _rgb(colour: str) -> str:
    return " ".join(map(str, _channels(colour)))
