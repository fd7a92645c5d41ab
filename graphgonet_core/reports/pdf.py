"""The report as a PDF: two A4 pages, or one when the sample is out of scope."""

import io
from html import escape
from threading import Lock

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Frame, KeepInFrame, Paragraph, Table

from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures.subgraph import INK
from graphgonet_core.reports.content import NOTICE, Section, compose
from graphgonet_core.reports.fonts import BOLD, REGULAR, runs
from graphgonet_core.reports.pictures import MUTED, WIDTH, Picture

MARGIN = 30
TALLEST_PICTURE = 520
LONGEST_TEXT = 1500
_FONTS_IN_USE = Lock()  # ReportLab's font objects keep a read position, which threads must not share


def pdf_report(explanation: Explanation) -> bytes:
    report, file = compose(explanation), io.BytesIO()
    with _FONTS_IN_USE:
        canvas = Canvas(file, A4, initialFontName=REGULAR, lang="en")
        canvas.setTitle(f"GraphGONet report: {report.sample}")
        answer = [[[_text(report.headline, 13, BOLD), _text(report.grounds, 8.5, before=2)]]]
        banner = Table(answer, [WIDTH], style=[("BACKGROUND", (0, 0), (0, 0), report.shade)], spaceBefore=5)
        for number, sections in enumerate(report.pages, 1):
            story = [
                _text(f"{NOTICE} Page {number} of {len(report.pages)}.", 7, colour=MUTED),
                _text(f"Sample {report.sample}", 10.5, BOLD, before=4),
                *[banner] * (number == 1),
                *(part for section in sections for part in _section(section)),
            ]
            height = A4[1] - 2 * MARGIN
            frame = Frame((A4[0] - WIDTH) / 2, MARGIN, WIDTH, height, 0, 0, 0, 0)
            frame.addFromList([KeepInFrame(WIDTH, height, story, fakeWidth=False)], canvas)
            canvas.showPage()
        canvas.save()
    return file.getvalue()


def _section(section: Section) -> list[Flowable]:
    if isinstance(section.body, Picture):
        body = _Drawing(section.body)
    else:
        rows = [[_text(name, 8, colour=MUTED), _text(fact, 8)] for name, fact in section.body.items()]
        tight = [(f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "TOP", "BOTTOM")]
        body = Table(rows, [75, WIDTH - 75], style=[*tight, ("VALIGN", (0, 0), (-1, -1), "TOP")])
    return [_text(section.title, 10, BOLD, before=9), body, _text(section.note, 7, colour=MUTED, before=2)]


def _text(text: str, size: float, font: str = REGULAR, *, colour: str = INK, before: float = 0) -> Paragraph:
    text = text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…"
    markup = "".join(f'<font name="{name}">{escape(piece)}</font>' for name, piece in runs(text, font))
    look = {"fontName": font, "fontSize": size, "leading": 1.4 * size, "textColor": colour}
    return Paragraph(markup, ParagraphStyle("", spaceBefore=before, **look))


class _Drawing(Flowable):
    def __init__(self, picture: Picture) -> None:
        super().__init__()
        self._picture, self._scale = picture, min(WIDTH / picture.width, TALLEST_PICTURE / picture.height)
        self.width, self.height = WIDTH, picture.height * self._scale

    def draw(self) -> None:
        canvas, picture = self.canv, self._picture
        canvas.translate(0, self.height)
        canvas.scale(self._scale, self._scale)
        canvas.setLineWidth(0.8)
        for x0, y0, x1, y1, colour, dashed in picture.links:
            canvas.setStrokeColor(colour)
            canvas.setDash([4, 3] if dashed else [])
            canvas.bezier(x0, -y0, (x0 + x1) / 2, -y0, (x0 + x1) / 2, -y1, x1, -y1)
        canvas.setDash([])
        for box in picture.boxes:
            canvas.setFillColor(box.fill)
            canvas.setStrokeColor(box.border)
            canvas.rect(box.x, -box.y, box.width, -box.height, fill=True)
        for text in picture.texts:
            pieces = runs(text.text, BOLD if text.bold else REGULAR)
            width = sum(stringWidth(piece, font, text.size) for font, piece in pieces)
            line = canvas.beginText(
                text.x - width * {"start": 0, "middle": 0.5, "end": 1}[text.anchor], -text.y
            )
            line.setFillColor(text.colour)
            for font, piece in pieces:
                line.setFont(font, text.size)
                line.textOut(piece)
            canvas.drawText(line)
