"""The headings that quantifiers write, and which of one sample's several columns to use."""

import re

from graphgonet_core.io.tables import heading
from graphgonet_core.profiles.profile import Unit

STRANDS = ("unstranded", "stranded_first", "stranded_second")
# Tools, by headings that only they write together.
TOOLS = {
    "GDC STAR counts": set(STRANDS),
    "RSEM": {"expected_count", "effective_length"},
    "RSEM (TCGA)": {"raw_count", "scaled_estimate"},
    "RSEM normalised (TCGA)": {"gene_id", "normalized_count"},
    "salmon": {"numreads", "effectivelength"},
    "kallisto": {"est_counts", "eff_length"},
    "featureCounts": {"geneid", "chr", "start", "end", "strand", "length"},
}
# What a heading can say that a column holds, best first.
_MEASURES: tuple[tuple[str, Unit], ...] = (
    ("(?:(?:expected|raw|est|read|gene)_?)?counts?|numreads|reads|unstranded", "counts"),
    ("normali[sz]ed_counts?", "counts"),
    ("cpm", "cpm"),
    ("tpm(?:_unstranded)?|scaled_estimate", "tpm"),
    ("[fr]pkm(?:_unstranded)?", "fpkm"),
    ("fpkm_uq(?:_unstranded)?", "fpkm"),
    (r"log\d*_?cpm(?:_1)?", "cpm"),
    (r"log\d*_?tpm(?:_1)?", "tpm"),
    (r"log\d*_?[fr]pkm(?:_1)?", "fpkm"),
)
_SPELLED = [pattern.replace("_", r"[\W_]") for pattern, _ in _MEASURES]
_AFFIXES = [re.compile(rf"(?i)[ ._-](?:{pattern})$|^(?:{pattern})[ ._-]") for pattern in _SPELLED]


def by_measure(titles: dict[int, str], second_header: list[str]) -> tuple[dict[int, str], Unit] | None:
    """Where headings name measures, the best measure's columns with their samples' names, and its unit.

    >>> by_measure({1: "P1_FPKM", 2: "P1_count", 3: "P2_FPKM", 4: "P2_count"}, [])
    ({2: 'P1', 4: 'P2'}, 'counts')
    """
    found: dict[int, dict[int, str]] = {}
    for column, title in titles.items():
        measure = heading(second_header[column] if second_header else title)
        ranks = [rank for rank, (pattern, _) in enumerate(_MEASURES) if re.fullmatch(pattern, measure)]
        cuts = [(affix.sub("", title), rank) for rank, affix in enumerate(_AFFIXES) if affix.search(title)]
        if ranks:
            found.setdefault(ranks[0], {})[column] = title if second_header else ""
        elif cuts:
            sample, rank = min(cuts, key=lambda cut: len(cut[0]))
            found.setdefault(rank, {})[column] = sample
        elif len(titles) > 20:
            return None
    if not found:
        return None
    best = found[min(found)]
    unit = _MEASURES[min(found)][1]
    if len(found) == 1:  # no choice to make, so the headings stay the samples' names
        return (titles if any(best.values()) else best, unit) if len(best) == len(titles) else None
    # A sample that lacks the best measure must not vanish.
    complete = all(set(columns.values()) <= set(best.values()) for columns in found.values())
    return (best, unit) if complete else None


def pick_strand(first: float, second: float) -> tuple[str, str]:
    """The column to use, and a note. A stranded library has nearly all of its reads on one strand."""
    choice = 1 if first > 4 * second else 2 if second > 4 * first else 0
    strand = ("unstranded", "first-strand", "second-strand")[choice]
    share = first / max(first + second, 1)
    return STRANDS[choice], f"The {strand} counts were used: {share:.0%} of reads are on the first strand."
