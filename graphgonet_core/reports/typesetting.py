"""Each part of a report, set as a `Picture` as wide as the PDF's page."""

from collections.abc import Mapping, Sequence
from math import ceil

from graphgonet_core.figures.style import NEUTRAL, tint
from graphgonet_core.figures.subgraph import INK
from graphgonet_core.reports import parts
from graphgonet_core.reports.content import NOTICE, Report, Section
from graphgonet_core.reports.fonts import BOLD, REGULAR, text_width, wrap
from graphgonet_core.reports.pictures import FAINT, MUTED, WHITE, Box, Dot, Picture, Text

WIDTH = 523.0
BRAND, ALERT, TRACK = "#0b6e75", "#a8362a", "#f1f3f5"
_LEADING = 1.25
_LONGEST_FIELD, _LONGEST_TEXT = 300, 2000  # characters


class Block(Picture):
    """A picture that grows downwards as it is written on."""

    def __init__(self, height: float = 0) -> None:
        super().__init__(WIDTH, height)

    def write(
        self,
        text: str,
        x: float,
        y: float,
        width: float,
        size: float = 8,
        colour: str = INK,
        bold: bool = False,
    ) -> float:
        """Wrap `text` under `y`, and return where it ends."""
        for line in wrap(_cut(text, _LONGEST_TEXT), width, BOLD if bold else REGULAR, size):
            self.texts.append(Text(x, y + 0.92 * size, line, size, "start", colour, bold))
            y += _LEADING * size
        self.height = max(self.height, y)
        return y

    def rule(self, y: float, colour: str = FAINT, x: float = 0, width: float = WIDTH) -> None:
        self.boxes.append(Box(x, y, width, 0.5, colour))


def letterhead(report: Report) -> Block:
    block = Block()
    block.texts += [
        Text(0, 9, "GraphGONet", 11, colour=BRAND, bold=True),
        Text(72, 9, "Tumour type from gene expression", colour=MUTED),
        Text(WIDTH, 9, report.date, anchor="end", colour=MUTED),
    ]
    block.boxes.append(Box(0, 14, WIDTH, 1, BRAND))
    top = block.write(_cut(report.title, _LONGEST_FIELD), 0, 21, WIDTH, 15, bold=True) + 2
    x = 0.0
    for (name, value), width in zip(report.identity.items(), (195, 195, 83, 50), strict=True):
        y = block.write(name, x, top, width, 7, MUTED)
        block.write(_cut(value, _LONGEST_FIELD), x, y, width - 8, 9)
        x += width
    return block


def answer(answer: parts.Answer) -> Block:
    block, left, width = Block(), 13, WIDTH - 23
    y = block.write(answer.outcome.upper(), left, 8, width, 8, answer.colour, bold=True)
    y = block.write(answer.finding, left, y + 1, width, 15, bold=True)
    y = block.write(answer.grounds, left, y + 1, width, 9)
    if answer.alert:
        y = block.write(answer.alert, left, y + 3, width, 9.5, ALERT, bold=True)
    block.height = _facts(block, answer.facts, left, y + 4, width, 8.5, 66) + 5
    block.boxes += [
        Box(0, 0, WIDTH, block.height, tint(answer.colour, 0.08)),
        Box(0, 0, 4, block.height, answer.colour),
    ]
    return block


def section(section: Section) -> list[Picture]:
    """Its heading, body and note, which stay on one page."""
    heading, note = Block(), Block()
    heading.write(section.title, 0, 0, WIDTH, 10, BRAND, bold=True)
    heading.rule(13, BRAND)
    heading.height = 17
    note.write(section.note, 0, 2, WIDTH, 7, MUTED)
    match section.body:
        case parts.Differential():
            body: Picture = _differential(section.body)
        case parts.Bars():
            body = _bars(section.body)
        case parts.Strips():
            body = _strips(section.body)
        case Picture():
            body = section.body
        case facts:
            _facts(body := Block(), facts, 0, 0, WIDTH, 8, 78)
    return [heading, body, note]


def closing(report: Report) -> Block:
    block = Block()
    block.rule(0)
    y = _facts(block, report.closing, 0, 5, WIDTH, 8, 66) + 18
    block.rule(y, MUTED, 0, 330)
    block.rule(y, MUTED, 360, WIDTH - 360)
    signed = f"Signature: {_cut(report.signatory, _LONGEST_FIELD)}" if report.signatory else "Signature"
    block.write(signed, 0, y + 2, 330, 7.5, MUTED)
    block.write("Date", 360, y + 2, 100, 7.5, MUTED)
    return block


def running_head(report: Report) -> Block:
    """So that a loose page can be returned to its case."""
    block = Block()
    names = f"{_cut(report.title, _LONGEST_FIELD)} · Sample {_cut(report.sample, _LONGEST_FIELD)}"
    block.write(names, 0, 0, WIDTH, 9, bold=True)
    return block


def small_print(text: str, colour: str = MUTED) -> Block:
    block = Block()
    block.write(text, 0, 0, WIDTH, 7.5, colour)
    return block


def footer(page: int, pages: int) -> Block:
    block = small_print(f"GraphGONet. {NOTICE}")
    block.texts.append(Text(WIDTH, 7, f"Page {page} of {pages}", 7.5, "end", MUTED))
    return block


def _facts(
    block: Block, facts: Mapping[str, str], x: float, y: float, width: float, size: float, indent: float
) -> float:
    for name, fact in facts.items():
        y = 1.5 + max(
            block.write(name, x, y, indent - 4, size, MUTED),
            block.write(fact, x + indent, y, width - indent, size),
        )
    return y


def _differential(differential: parts.Differential) -> Block:
    block, stains = Block(), any(row.stains for row in differential.rows)
    evidence_width = 232 if stains else 312
    headings = {0: "Type", 122: "Probability", 180: "Terms and genes that part it from the favoured type"}
    for x, heading in (headings | {450: "Stains to try"} if stains else headings).items():
        y = block.write(heading, x, 0, WIDTH - x, 7, MUTED)
    for number, row in enumerate(differential.rows):
        top, favoured = y + 2.5, number == 0
        block.rule(y + 0.5)
        block.boxes.append(Box(0, top + 2, 6, 6, row.colour))
        block.write(row.name, 10, top, 110, 8.5, bold=favoured)
        block.write(
            row.verdict, 122, block.write(row.probability, 122, top, 56, 8.5, bold=favoured) - 1, 56, 7, MUTED
        )
        block.write(", ".join(row.stains), 450, top, WIDTH - 450, 8.5)
        y = top
        for side, terms in row.evidence:
            block.write(side, 180, y, 32, 7.5, MUTED)
            y = block.write(terms, 211, y, evidence_width, 7.5)
        y = block.height + 1
    return block


def _bars(bars: parts.Bars) -> Block:
    block, left, width = Block(), 285, 205
    top = y = _key(block, bars.key, left) + 1
    for row in bars.rows:
        total = row is bars.rows[-1]
        if total:
            block.boxes.append(Box(left + bars.zero * width - 0.25, top, 0.5, y - top, NEUTRAL))
            block.rule(y, NEUTRAL)
            y += 2
        bottom = block.write(row.name, 0, y, left - 8, 8.5, bold=total)
        bottom = block.write(row.note, 0, bottom - 1.2, left - 8, 6.8, MUTED) + 2
        middle, thickness = (y + bottom) / 2, 13 if row.note else 7
        block.boxes += [
            Box(left + start * width, middle - thickness / 2, length * width, thickness, colour, WHITE)
            for start, length, colour, _ in row.segments
        ]
        block.texts.append(Text(WIDTH, middle + 3, row.value, 8.5, "end", bold=total))
        y = bottom
    return block


def _strips(strips: parts.Strips) -> Block:
    block, gap = Block(), 12
    block.dots.append(Dot(3, 4.2, 5, INK))
    block.write("This sample", 10, 0, 50, 7, MUTED)
    top = _key(block, strips.key, 62) + 3
    width = (WIDTH + gap) / strips.columns - gap
    track = 62
    length = ceil(len(strips.rows) / strips.columns)
    for column in range(strips.columns):
        x, y = column * (width + gap), top
        for row in strips.rows[column * length : (column + 1) * length]:
            y = _strip(block, row, x, y, width, track)
    return block


def _strip(block: Block, strip: parts.Strip, x: float, y: float, width: float, track: float) -> float:
    left, height = x + width - track - 18, 10
    indent = text_width(f"{strip.name} ", BOLD, 7.5)
    block.texts.append(Text(x, y + 7.8, strip.name, 7.5, bold=True))
    bottom = block.write(strip.note, x + indent, y + 1.8, left - x - indent - 1, 6.3, MUTED)
    if strip.position is None:
        block.texts.append(Text(left, y + 7.8, "not in the file", 7, colour=MUTED))
    else:
        block.boxes.append(Box(left, y, track, height, TRACK))
        for number, span in enumerate(strip.ranges):
            band = (height - 1) / len(strip.ranges)
            colour = tint(span.colour, 0.6)
            top = y + 0.75 + number * band
            block.boxes.append(
                Box(left + span.start * (track - 2), top, 2 + span.width * (track - 2), band - 0.5, colour)
            )
        block.dots += [
            Dot(left + 1 + strip.position * (track - 2), y + height / 2, *look)
            for look in ((6.4, WHITE), (5, INK))
        ]
        block.texts.append(Text(x + width, y + 7.6, strip.value, 7, "end", MUTED))
    block.height = max(block.height, y + height + 1)
    return max(bottom, y + height) + 2.5


def _key(block: Block, swatches: Sequence[parts.Swatch], left: float) -> float:
    x, y = left, 0.0
    for colour, name in swatches:
        width = min(text_width(name, REGULAR, 7) + 1, WIDTH - left - 9)
        if x + 9 + width > WIDTH:
            x, y = left, block.height
        block.boxes.append(Box(x, y + 1.2, 6, 6, colour))
        block.write(name, x + 9, y, width, 7, MUTED)
        x += width + 20
    return block.height


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}… [the rest is in the HTML report]"
