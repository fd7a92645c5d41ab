"""Name samples after their files and folders, and find them again in other people's tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise

from graphgonet_core.io.sources import printable
from graphgonet_core.io.tables import heading

BARCODE = r"(?i)^(TCGA[-._]\w\w[-._]\w{4})"
_ENDINGS = re.compile(
    r"(?i)([._](gz|txt|[ct]sv|c?tab|xlsx?|parquet|h5ad|gct|sf|[bs]am|cram|out|counts?|htseq|rsem|genes|isoforms"
    r"|quant|abundance|(normalized_)?results|rna_seq|augmented_star_gene_counts|star_gene_counts|fpkm(-uq)?"
    r"|featurecounts|sorted|sortedbycoord|markdup|fpkm_tracking|isf|(gene|transcript|t)_data|gene_abund(ances?)?"
    r"|gene_(reads|tpm))|[._]?(ReadsPerGene|Aligned))$"
)
# What tools and pipelines call a file or a folder, whichever sample it holds. As `heading` spells them.
_STANDARD = re.compile(
    r"(_?(quants?|abund(ances?)?|readspergene|aligned|accepted_hits|t_data|genes?|isoforms|(raw_?)?counts?|expression"
    r"|salmon|kallisto|star|rsem|htseq|featurecounts|cufflinks|stringtie|ballgown|isofox|tophat|hisat2?"
    r"|out(puts?|s)?|results|bams?|sorted))*"
)
# These are written into a folder for each sample.
_FIXED_FILE_NAMES = re.compile(
    r"(?i)(quant(\.genes)?\.sf|abundance\.tsv|ReadsPerGene\.out\.tab|t_data\.ctab|gene_abund\w*\.\w+|results\.xprs"
    r"|(rsem\.)?(genes|isoforms)\.(results|fpkm_tracking)|(Aligned\.[\w.]+|accepted_hits)\.[bs]am)(\.gz)?"
)
_LONGEST_NAME = 255


def sample_name(path: str) -> str:
    """A file's name without its folders and the endings that tools add.

    >>> sample_name("/data/P1.rsem.genes.results.gz"), sample_name("P2Aligned.sortedByCoord.out.bam")
    ('P1', 'P2')
    """
    name = re.split(r"[/\\]", path)[-1][:_LONGEST_NAME]
    while (ending := _ENDINGS.search(name)) and ending.start():
        name = name[: ending.start()]
    return printable(name)


def is_standard(name: str) -> bool:
    """Whether a tool would give this name to any sample's file."""
    return bool(_STANDARD.fullmatch(heading(name)))


def distinct_names(paths: Sequence[str]) -> list[str]:
    """A sample's name for each file, with as much of its folders as it takes to tell the files apart.

    >>> distinct_names(["a/P1/salmon/quant.sf", "a/P2/final.bam", "a/P3/final.bam", "a/P4.bam", "b/P4.bam"])
    ['P1', 'P2', 'P3', 'a', 'b']
    >>> distinct_names(["run1/P1.tsv", "run1/P2.tsv", "run2/P1.tsv"])
    ['run1/P1', 'P2', 'run2/P1']
    """
    parts = [tuple(part for part in re.split(r"[/\\]", path) if part.strip(".")) or ("",) for path in paths]
    names = [
        _own_name(path) if _FIXED_FILE_NAMES.fullmatch(path[-1]) else sample_name(path[-1]) for path in parts
    ]
    files_in = Counter(path[:-1] for path in parts)
    for group in _namesakes(names):
        folders = _differing([parts[i][:-1] for i in group])
        alone = all(files_in[parts[i][:-1]] == 1 for i in group) and all(folders)
        for i, folder in zip(group, folders, strict=True):
            named = alone or names[i] in folder
            names[i] = "/".join(folder if named else (*folder, names[i]))
    for group in _namesakes(names):  # in one folder, only the endings differ
        start = _shared([parts[i][:-1] for i in group])
        for i in group:
            names[i] = "/".join(parts[i][start:])
    return [printable(name) for name in names]


def _own_name(path: tuple[str, ...]) -> str:
    """The last name in a path that could be a sample's."""
    candidates = [sample_name(path[-1]), *reversed(path[:-1])]
    return next((name for name in candidates if not is_standard(name)), candidates[0])


def _namesakes(names: list[str]) -> list[list[int]]:
    positions = defaultdict(list)
    for position, name in enumerate(names):
        positions[name].append(position)
    return [group for group in positions.values() if len(group) > 1]


def _differing(folders: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Each path without the folders that all of them start or end with."""
    start = _shared(folders)
    folders = [folder[start:] for folder in folders]
    end = _shared([folder[::-1] for folder in folders])
    return [folder[: len(folder) - end] for folder in folders]


def _shared(paths: list[tuple[str, ...]]) -> int:
    """How many folders all of the paths start with."""
    levels = list(zip(*paths, strict=False))
    return next((depth for depth, names in enumerate(levels) if len(set(names)) > 1), len(levels))


def sample_names(files: Iterable[tuple[tuple[str, ...], str]]) -> Iterator[tuple[str, ...]]:
    """Each file's samples under names that no other has, from their headings and the file's own name.

    Files of one sample often share a heading, and then go by their own names. This looks one file ahead.

    >>> list(sample_names([(("tumour",), "A"), (("tumour",), "B"), (("A", "P2"), "C")]))
    [('A',), ('B',), ('A (C)', 'P2')]
    """
    taken: set[str] = set()
    seen: set[tuple[str, ...]] = set()
    for (headings, file), (following, _) in pairwise(chain(files, [((), "")])):
        shared = len(headings) == 1 and (headings in seen or headings == following)
        seen.add(headings)
        yield tuple(_unused(sample, file, taken) for sample in ([file] if shared else headings))


def _unused(sample: str, file: str, taken: set[str]) -> str:
    name, number = sample, 1
    if name in taken and file != sample:
        name = f"{sample} ({file})"
    while name in taken:
        number += 1
        name = f"{sample} ({number})"
    taken.add(name)
    return name


def link_names(samples: Sequence[str], names: Sequence[str]) -> dict[int, list[int]]:
    """The positions in `names` that name each sample: exactly if any do, else loosely where that is unambiguous.

    >>> link_names(["P1", "X007", "P3"], ["7", "p1", "P4"])
    {0: [1], 1: [0]}
    """
    link: dict[int, list[int]] = {}
    spellings: tuple[Callable[[str], str], ...] = (printable, _loose, _vial)
    for spell in spellings:
        waiting = {i: spell(sample) for i, sample in enumerate(samples) if i not in link}
        if not waiting:
            break
        used = {row for rows in link.values() for row in rows}
        rows = defaultdict(list)
        for row, name in enumerate(names):
            if row not in used:
                rows[spell(name)].append(row)
        claims = Counter(waiting.values())
        link |= {
            i: rows[key]
            for i, key in waiting.items()
            if key and key in rows and (claims[key] == 1 or spell is _vial)
        }
    return link


def _loose(name: str) -> str:
    """A name without what R and spreadsheets change: case, punctuation, a leading X, leading zeros."""
    folders, file = re.split(r"[/\\]", name)[:-1], sample_name(name)
    is_file = not name.endswith(file)
    name = _own_name((*folders, file)) if is_file else name
    return re.sub(r"^x?0*(?=\d)", "", heading(printable(name).replace("+", " plus")))  # CD34+ is not CD34-


def _vial(name: str) -> str:
    """A TCGA barcode as far as the sample type, which tells a patient's tumour from their normal tissue."""
    return heading(name[:15]) if re.match(BARCODE + r"[-._]\d\d", name) else ""
