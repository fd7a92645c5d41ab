"""Users' text stays text."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, emoji, icons and arrows after it has undone escapes. An empty span breaks them up.
_REWRITTEN = re.compile(r"(?<=:)(?=//|[\w+/-]+:)|(?<=www)(?=\.)|(?=@)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE)


def plain(text: object) -> str:
    r"""Markdown that shows `text` as it is, on one line.

    Use it wherever Streamlit renders Markdown: `st.write`, headings, captions, alerts, labels, `help`,
    tab names, `st.table`, and the options of radios, pills and segmented controls. For HTML use
    `html.escape`. `st.text`, `st.dataframe` and a selectbox's options need neither.

    >>> print(plain("![x](a.png)"))
    \!\[x\]\(a\.png\)
    """
    pieces = _REWRITTEN.split(" ".join(str(text).split()))
    return ":small[]".join(_PUNCTUATION.sub(r"\\\g<0>", piece) for piece in pieces)
