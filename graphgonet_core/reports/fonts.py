"""Which font draws which character in the PDF, how wide it is, and what to say of those that none draws."""

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import groupby

from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import getFont, registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont

from graphgonet_core.locations import ASSETS

# Every PDF reader has these two, so most reports carry no font.
REGULAR, BOLD = "Helvetica", "Helvetica-Bold"
_EMBEDDED = {REGULAR: "DejaVuSans", BOLD: "DejaVuSans-Bold"}
# Fonts that most PDF readers supply, each with an encoding that has the same characters.
_EAST_ASIAN = {"STSong-Light": "gbk", "HeiseiMin-W3": "cp932", "HYSMyeongJo-Medium": "cp949"}
_LEFT_OUT = "[left out]"
_WIDTHS = {
    font: {bytes([code]).decode("cp1252", "ignore"): width for code, width in enumerate(getFont(font).widths)}
    for font in (REGULAR, BOLD)
}


def runs(text: str, font: str) -> list[tuple[str, str]]:
    """`text` in pieces, each with its font.

    >>> runs("Ω 患者 กข", REGULAR)
    [('DejaVuSans', 'Ω'), ('Helvetica', ' '), ('STSong-Light', '患者'), ('Helvetica', ' '), ('Helvetica', '[left out]')]
    """
    if _is_western(text):
        return [(font, text)]
    pieces = groupby(unicodedata.normalize("NFC", text), lambda character: _font_of(character, font))
    return [(name, "".join(piece)) if name else (font, _LEFT_OUT) for name, piece in pieces]


def text_width(text: str, font: str, size: float) -> float:
    if _is_western(text):
        return sum(map(_WIDTHS[font].__getitem__, text)) * size / 1000
    return sum(stringWidth(piece, name, size) for name, piece in runs(text, font))


def wrap(text: str, width: float, font: str, size: float) -> list[str]:
    """`text` in lines no wider than `width`. A word that is wider is broken, and nothing is dropped.

    >>> wrap("a long 0123456789", 30, REGULAR, 10)
    ['a long', '01234', '56789']
    """
    lines = []
    for paragraph in text.splitlines():
        line, room = "", width
        for word in paragraph.split():
            for piece in _broken(word, width, font, size):
                needed = text_width(f" {piece}" if line else piece, font, size)
                if line and needed > room:
                    lines.append(line)
                    line, room = piece, width - text_width(piece, font, size)
                else:
                    line, room = f"{line} {piece}" if line else piece, room - needed
        lines.append(line)
    return lines


def missing_scripts_note(texts: Iterable[str]) -> str:
    """What a reader must be told of the characters in `texts` that the PDF cannot be sure to show."""
    characters = set(unicodedata.normalize("NFC", "".join(text for text in texts if not text.isascii())))
    fonts = {_font_of(character, REGULAR) for character in characters} if characters else set()
    notes = []
    if None in fonts:
        notes.append(f"Text marked {_LEFT_OUT} is in a script that this PDF cannot show.")
    if fonts & _EAST_ASIAN.keys():
        notes.append("Chinese, Japanese or Korean text is left out if your PDF reader has no font for it.")
    return " ".join([*notes, "The HTML report shows it."]) if notes else ""


def _is_western(text: str) -> bool:
    return text.isprintable() and (text.isascii() or _WIDTHS[REGULAR].keys() >= set(text))


def _broken(word: str, width: float, font: str, size: float) -> list[str]:
    if len(word) * size <= width or text_width(word, font, size) <= width:
        return [word]
    pieces = [""]
    for character in word:
        if pieces[-1] and text_width(pieces[-1] + character, font, size) > width:
            pieces.append("")
        pieces[-1] += character
    return pieces


@lru_cache(maxsize=4096)
def _font_of(character: str, font: str) -> str | None:
    if _is_western(character):
        return font
    _register_fonts()
    if not character.isprintable():
        return None
    if ord(character) in getFont(_EMBEDDED[font]).face.charToGlyph:
        return _EMBEDDED[font]
    return next(
        (name for name, encoding in _EAST_ASIAN.items() if character.encode(encoding, "ignore")), None
    )


@cache
def _register_fonts() -> None:
    for name in _EMBEDDED.values():
        registerFont(TTFont(name, ASSETS / "fonts" / f"{name}.ttf"))
    for name in _EAST_ASIAN:
        registerFont(UnicodeCIDFont(name))
