"""What headings say: which tool wrote a table, which columns are annotation, and what the rest measure."""

import re
from dataclasses import dataclass

from graphgonet_core.io.tables import heading, is_id_heading
from graphgonet_core.profiles.profile import Unit

STRANDS = ("unstranded", "stranded_first", "stranded_second")


@dataclass(frozen=True)
class Tool:
    """A quantifier's table: headings that only it writes together, and those of its values.

    With no `values`, every column of numbers is a sample.
    """

    name: str
    marks: tuple[str, ...]
    values: tuple[str, ...] = ()
    unit: Unit = "counts"

    def value_columns(self, header: list[str], numeric: list[int]) -> list[int]:
        """Those of the numeric columns that hold expression."""
        return [i for i in numeric if heading(header[i]) in self.values] or numeric


TOOLS = (
    Tool("GDC STAR counts", (), STRANDS),
    Tool("RSEM", ("effective_length",), ("expected_count",)),
    Tool("RSEM (TCGA)", ("scaled_estimate",), ("raw_count",)),
    Tool("RSEM normalised (TCGA)", ("gene_id",), ("normalized_count",)),
    Tool("salmon", ("effectivelength",), ("numreads",)),
    Tool("eXpress", ("bundle_id", "eff_counts"), ("est_counts",)),
    Tool("kallisto", ("eff_length",), ("est_counts",)),
    Tool("Isofox", ("geneid", "rawtpm"), ("adjtpm",), "tpm"),
    Tool("StringTie", ("t_name", "cov"), ("fpkm",), "fpkm"),
    Tool("StringTie", ("reference", "coverage", "fpkm"), ("tpm",), "tpm"),
    Tool("Cufflinks", ("tracking_id", "fpkm_conf_lo"), ("fpkm",), "fpkm"),
    Tool("TPMCalculator", ("exontpm", "intronreads"), ("exonreads",)),
    Tool("featureCounts", ("geneid", "chr", "start", "end", "strand", "length")),
)

# Columns that are neither samples nor names of anything, as `heading` spells them.
_ANNOTATION = re.compile(
    r"((gene|transcript|tx|exon(ic)?|intron(ic)?|cds|eff|effective|median|mean)_?)?"
    r"(length|len|start|end|stop|width)(_position|_pos|_bp|_kb)?"
    r"|chr|chrom|chromosome(_name)?|seqnames?|strand|(percent(age)?_)?(gene_)?gc_?(content|percent|pct)"
    r"|cov|coverage|isopct|description|(n|num|number_of)_?(exons|transcripts|isoforms)|(exon|transcript)_?count"
    r"|(gene_)?(bio)?type|(grand_)?total|sum|(row_?)?(means?|average|avg|median|stdev|variance|m(ax|in)imum)"
    r"(_?(expr|expression|counts?|[ct]pm|[fr]pkm))?|rank|percentile|z_?score"
    r"|notes?|comments?|basemean|aveexpr|log2?_?(fc|foldchange)|lfcse|stat|[pq]_?val(ue)?|padj|adj_p_val|fdr"
    r"|.*detection_p_?val(ue)?|(posterior|pme)_.*|.*_(conf_lo|conf_hi|ci_lower_bound|ci_upper_bound|quartile_variation)"
)
# What a heading can say that a column holds, best first.
_MEASURES: tuple[tuple[str, Unit], ...] = (
    (
        "(?:(?:expected|estimated|raw|est|gene|total)_?)*(?:(?:read_?|fragment_?)?counts?|numreads|reads|fragments)"
        "|unstranded",
        "counts",
    ),
    ("norm(?:ali[sz]ed)?_?(?:read_)?counts?", "counts"),
    ("cpm", "cpm"),
    ("(?:n|adj_?)?tpm(?:_unstranded)?|scaled_estimate", "tpm"),
    ("[fr]pkm(?:_unstranded)?", "fpkm"),
    ("fpkm_uq(?:_unstranded)?", "fpkm"),
    (r"log\d*_?cpm(?:_1)?", "cpm"),
    (r"log\d*_?tpm(?:_1)?", "tpm"),
    (r"log\d*_?[fr]pkm(?:_1)?", "fpkm"),
)
_SPELLED = [pattern.replace("_", r"[\W_]") for pattern, _ in _MEASURES]
_AFFIXES = [re.compile(rf"(?i)[ ._-](?:{pattern})$|^(?:{pattern})[ ._-]") for pattern in _SPELLED]
# Headings that speak of a measurement, in no form that is known exactly.
_MEASURE_WORDS = re.compile(
    r"count|reads|frag|[ct]pm|[fr]pkm|coverage|depth|abundance|expression|value|signal|score|percentile|spliced"
    r"|exonic|intronic|unique|ambig|strand|normali[sz]|(^|_)(cov|expr|level|rank|multi|(anti)?sense|forward|reverse"
    r"|norm|raw|log|vst)(_|$)"
)
# Headings that do not name the sample of a one-sample file.
_GENERIC = re.compile(r"(gene_)?(expression|expr|values?|level|signal|abundance)(_\w+)?|x|v2|0|sample|log.*")


def find_tool(header: list[str]) -> Tool | None:
    """The tool that writes these headings. Its values' headings occur once, or several samples were joined."""
    titles = [heading(title) for title in header[:100]]
    for tool in TOOLS:
        if set(tool.marks) <= set(titles) and all(titles.count(title) == 1 for title in tool.values):
            return tool
    return None


def is_annotation(name: str) -> bool:
    """Whether a heading says that its column is not a sample, even if it holds numbers."""
    names_things = is_id_heading(name) and not re.fullmatch("sample|patient|case|target|ref", heading(name))
    return names_things or describes_genes(name) or bool(re.fullmatch(r"Unnamed: 0(\.\d+)?", name))


def describes_genes(name: str) -> bool:
    """Whether a heading says that its column names neither genes nor samples."""
    return bool(_ANNOTATION.fullmatch(heading(name)))


def names_samples(name: str) -> bool:
    """Whether a heading says that its cells name samples or patients."""
    return bool(
        re.search(r"sample|specimen|library|barcode|aliquot|patient|donor|subject|^(run|file)", heading(name))
    )


def is_generic(name: str) -> bool:
    """Whether a heading says that its column holds values, and not whose."""
    return bool(_GENERIC.fullmatch(heading(name)))


def _rank(title: str) -> int | None:
    return next(
        (rank for rank, (pattern, _) in enumerate(_MEASURES) if re.fullmatch(pattern, heading(title))), None
    )


def is_measure(title: str) -> bool:
    """Whether a heading is a measure alone, such as TPM, and so says that the table is of one sample."""
    return _rank(title) is not None


def speaks_of_a_measure(title: str) -> bool:
    """Whether a heading could be another measure of the same sample, such as `UniqueReads`.

    >>> speaks_of_a_measure("UniqueReads"), speaks_of_a_measure("P1_reads"), speaks_of_a_measure("normal")
    (True, False, False)
    """
    words = re.sub(r"log_?(2|10)|_1$", "log", heading(title))
    return bool(_MEASURE_WORDS.search(words)) and not re.search(r"\d", words)


def by_measure(titles: dict[int, str], second_header: list[str]) -> tuple[dict[int, str], Unit] | None:
    """Where all headings name measures, the best measure's columns with their samples' names, and its unit.

    >>> by_measure({1: "P1_FPKM", 2: "P1_count", 3: "P2_FPKM", 4: "P2_count"}, [])
    ({2: 'P1', 4: 'P2'}, 'counts')
    """
    found: dict[int, dict[int, str]] = {}
    unmeasured: list[str] = []
    for column, title in titles.items():
        cuts = [(affix.sub("", title), rank) for rank, affix in enumerate(_AFFIXES) if affix.search(title)]
        if (rank := _rank(second_header[column] if second_header else title)) is not None:
            found.setdefault(rank, {})[column] = title if second_header else ""
        elif cuts:
            sample, rank = min(cuts, key=lambda cut: len(cut[0]))
            found.setdefault(rank, {})[column] = sample
        elif not found and len(unmeasured) > 200:
            return None
        else:
            unmeasured.append(title)
    if not found:
        return None
    best, unit = found[min(found)], _MEASURES[min(found)][1]
    if len(best) == len(titles):  # no choice to make, so the headings stay the samples' names
        return titles if any(best.values()) else best, unit
    # No sample may vanish: each column that is left out must be of a sample that has the best measure.
    samples = set(best.values())
    complete = all(set(columns.values()) <= samples for columns in found.values()) and all(
        samples.intersection((title, *re.findall(r"^(.+)[ ._-]", title), *re.findall(r"[ ._-](.+)$", title)))
        for title in unmeasured
    )
    return (best, unit) if complete else None


def pick_strand(first: float, second: float) -> tuple[str, str]:
    """The column to use, and a note. A stranded library has nearly all of its reads on one strand."""
    choice = 1 if first > 4 * second else 2 if second > 4 * first else 0
    strand = ("unstranded", "first-strand", "second-strand")[choice]
    share = first / max(first + second, 1)
    return STRANDS[choice], f"The {strand} counts were used: {share:.0%} of reads are on the first strand."
