"""Finding a person's words in an ontology's, across spellings and endings."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# How the ontologies and the genes' names spell, which is mostly American.
_SPELLINGS = {
    "our": "or",
    "ae": "e",
    "oe": "e",
    "lling": "ling",
    "isation": "ization",
    "sulph": "sulf",
    "fibre": "fiber",
    "cytokeratin": "keratin",
}
# "Mitosis" is to find "mitotic", but its stem would find "mitochondrion".
_GREEK_ENDING = re.compile(r"(?<=[a-z]{2}[eoy])(?:s[ie]s|tic)$")
# What tells "metabolism" from "metabolic", or "regulation" from "regulatory". Five letters must remain.
_ENDING = re.compile(r"(?<=[a-z]{5})(?:ism|ic|ation|atory|ative|ate|ing|ies|ia|y|(?<![isu])s)$")
_PLURAL = re.compile(r"(?<=^[a-z]{3}[^isu])s$")
_WORD = re.compile(r"[^\W_]+")


def spell_out(text: str) -> str:
    """`text` with its Greek letters as the ontologies write them.

    >>> spell_out("NF-κB")
    'NF-kappaB'
    """
    return re.sub("[α-ω]", lambda letter: unicodedata.name(letter[0]).split()[-1].lower(), text)


def words_of(query: str) -> list[str]:
    """The distinct words, in lower case. A number keeps to the word that a hyphen joins it to.

    >>> words_of("IL-6 in B-cells")
    ['il6', 'in', 'b', 'cells']
    """
    joined = re.sub(r"(?<=[a-z])-(?=\d)", "", query.lower())
    return list(dict.fromkeys(_WORD.findall(joined)))


def pattern_of(word: str) -> str:
    """What finds a word with any ending. One of two letters must stand alone, and one of three start a word."""
    if len(word) <= 2:
        return rf"\b{word}\b"
    american = re.sub("|".join(_SPELLINGS), lambda british: _SPELLINGS[british[0]], word)
    spellings = dict.fromkeys([word, american] if len(word) > 4 else [word])
    pattern = re.sub(r"(?<=[a-z])(?=\d)", "-?", "|".join(map(_any_ending, spellings)))
    return rf"\b{pattern}" if len(word) == 3 else pattern


def _any_ending(word: str) -> str:
    if _GREEK_ENDING.search(word):
        return _GREEK_ENDING.sub("(?:s[ie]s|tic)", word)
    while (shorter := _PLURAL.sub("", _ENDING.sub("", word))) != word:
        word = shorter
    return word


def containing(texts: pd.Series, query: str) -> np.ndarray:
    """Which texts hold every word of the query."""
    words = words_of(query)
    rows = np.arange(len(texts) if words else 0)
    remaining = pa.array(texts.iloc[rows], pa.string(), from_pandas=True)
    for word in words:
        found = pc.match_substring_regex(remaining, pattern_of(word), ignore_case=True).fill_null(False)
        rows, remaining = rows[found.to_numpy(zero_copy_only=False)], remaining.filter(found)
    return np.isin(np.arange(len(texts)), rows)
