"""Find the expression files in folders and archives, and read them one by one."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from graphgonet_core.errors import InputError
from graphgonet_core.genes.probes import ProbeMap
from graphgonet_core.io.bundles import is_bundle, open_bundle
from graphgonet_core.io.sources import Source, Upload, printable, source_name, source_path
from graphgonet_core.profiles.names import distinct_names, sample_names
from graphgonet_core.profiles.profile import Profiles, Unit
from graphgonet_core.profiles.reader import read_one

# What GDC downloads and quantifiers leave beside the expression files.
_COMPANIONS = re.compile(
    r"(?i)(^|/)([.~]|(logs|aux_info|libParams|__MACOSX|[^/]*\.stat)/|(manifest|annotations|readme|md5sums?)\b[^/]*$"
    r"|gdc_(manifest|sample_sheet)|([ei]_data|[ei]2t)\.ctab|(slurm-\d+|nohup)\.out$|(thumbs\.db|desktop\.ini)$)"
    r"|\.isf\.(?!(gene|transcript)_data)"
    r"|(\.(json|log|err|summary|h5|[bs]am|bai|cram|crai|f(ast)?q|gtf|gff3?|bed|md5?|html|pdf|png|parcel|cls|sh)"
    r"|SJ\.out\.tab|Log(\.\w+)?\.out)(\.gz)?$"
)
# How the name of a tool's file of transcripts ends, and that of the same sample's file of genes.
_GENE_FILES = (
    (r"isoforms\.((normalized_)?results|fpkm_tracking)", r"genes.\1"),
    (r"quant\.sf", "quant.genes.sf"),
    (r"transcript_data\.(csv|tsv)", r"gene_data.\1"),
    (r"t_data\.ctab", "gene_abund.tab"),
)


@dataclass(frozen=True, eq=False)
class Reading:
    """A file's profiles, or why it has none. `name` tells the file from the others that were read."""

    source: Source = field(repr=False)
    name: str
    profiles: Profiles | None = None
    refusal: InputError | None = None

    @property
    def file(self) -> str:
        """The file's path as it was given, fit to print."""
        return printable(source_path(self.source))


def find_files(sources: Source | Iterable[Source], *, exclude: Iterable[Source] = ()) -> list[Source]:
    """The files given, each once, and the expression files in the folders given, but for `exclude`.

    A folder that has none stays in the list, to be refused in its turn.
    """
    files: dict[Source, Source] = {}
    unwanted = {_identity(source) for source in exclude}
    for source in [sources] if isinstance(sources, Source) else sources:
        found = [source]
        if _is_folder(source):
            folder = Path(source_path(source)).expanduser()
            inside = [
                path.relative_to(folder).as_posix()
                for path in _walk(folder)
                if _identity(path) not in unwanted
            ]
            found = [folder / path for path in _expression_files(inside)] or found
        for file in found:
            files.setdefault(_identity(file), file)
    # A browser sends a folder's files one by one.
    wanted = set(_without_transcripts([file.name for file in files.values() if isinstance(file, Upload)]))
    return [file for file in files.values() if not isinstance(file, Upload) or file.name in wanted]


def read_each(
    sources: Source | Iterable[Source], *, unit: Unit | None = None, probe_map: ProbeMap | None = None
) -> Iterator[Reading]:
    """Read files, folders and archives, a file at a time. One that is refused does not stop the rest.

    No two samples get the same name.
    """
    waiting: deque[Reading] = deque()

    def headings() -> Iterator[tuple[tuple[str, ...], str]]:
        for reading in read_files(find_files(sources), unit, probe_map):
            waiting.append(reading)
            yield reading.profiles.samples if reading.profiles else (), reading.name

    for samples in sample_names(headings()):
        reading = waiting.popleft()
        yield (
            replace(reading, profiles=replace(reading.profiles, samples=samples))
            if reading.profiles
            else reading
        )


def read_files(files: Sequence[Source], unit: Unit | None, probe_map: ProbeMap | None) -> Iterator[Reading]:
    """Each file's reading, with its samples as their headings name them."""
    for file, name in zip(files, file_names(files), strict=True):
        yield from read_file(file, name, unit=unit, probe_map=probe_map)


def file_names(files: Sequence[Source]) -> list[str]:
    """A name for each file that tells it from the others, fit for its sample."""
    return distinct_names([source_path(_identity(file)) for file in files])


def read_file(
    file: Source, name: str, *, unit: Unit | None = None, probe_map: ProbeMap | None = None
) -> Iterator[Reading]:
    """One file's reading, or those of an archive's files. `name` is from `file_names`."""

    def read(source: Source, name: str) -> Reading:
        try:
            return Reading(source, name, read_one(source, unit, probe_map, name))
        except (InputError, OSError) as error:
            return _refused(source, name, error)

    try:
        if _is_folder(file):
            raise _no_files(file)
        if not is_bundle(file):
            yield read(file, name)
            return
        with open_bundle(file) as members:
            if not (inside := _expression_files(list(members))):
                raise _no_files(file)
            names = distinct_names([f"{name}/{path}" for path in inside])
            for path, member_name in zip(inside, names, strict=True):
                yield read(members[path](), member_name)
    except (InputError, OSError) as error:
        yield _refused(file, name, error)


def _refused(source: Source, name: str, error: InputError | OSError) -> Reading:
    """The error is made anew, as its traceback would keep the file's contents in memory."""
    if isinstance(error, InputError):
        refusal = InputError(str(error), error.kind)
    else:
        refusal = InputError(f"Cannot read {source_name(source)}: {error.strerror}.")
    return Reading(source, name, refusal=refusal)


def _no_files(source: Source) -> InputError:
    return InputError(
        f"There are no expression files in {printable(source_path(source))}. Give a matrix, or one file a sample."
    )


def _is_folder(source: Source) -> bool:
    return not isinstance(source, Upload) and Path(source).expanduser().is_dir()


def _identity(source: Source) -> Source:
    """A whole path. Links stay as they are, as a pipeline names them after their samples."""
    return source if isinstance(source, Upload) else os.path.normpath(Path(source).expanduser().absolute())


def _walk(folder: Path) -> list[Path]:
    """Pipelines gather their results as links, so links to folders are followed, but not in circles."""
    files, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders.sort()
        files += [Path(parent, name) for name in names]
    return sorted(files)


def _expression_files(paths: list[str]) -> list[str]:
    return _without_transcripts([path for path in paths if not _COMPANIONS.search(path)])


def _without_transcripts(paths: list[str]) -> list[str]:
    """Leave out a tool's file of transcripts where its file of genes is there too."""
    present = {path.removesuffix(".gz") for path in paths}

    def has_gene_file(path: str) -> bool:
        others = {re.sub(f"{transcripts}$", genes, path) for transcripts, genes in _GENE_FILES}
        return not present.isdisjoint(others - {path})

    return [path for path in paths if not has_gene_file(path.removesuffix(".gz"))]
