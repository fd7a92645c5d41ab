"""What can be fetched, from where, and what it becomes in the download folder."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from graphgonet_core.errors import InputError
from graphgonet_core.fetch.probes import convert_probes
from graphgonet_core.fetch.tcga import convert_tcga
from graphgonet_core.io.outputs import disk_errors, locked
from graphgonet_core.locations import download_folder


@dataclass(frozen=True)
class Resource:
    """Files that belong together. They are kept as they come, unless `convert` makes `products` of them."""

    urls: tuple[str, ...]
    products: tuple[str, ...] = ()
    convert: Callable[[list[Path], list[Path]], None] | None = None

    @property
    def file_names(self) -> list[str]:
        return [url.rpartition("/")[2] for url in self.urls]

    @property
    def paths(self) -> list[Path]:
        """Where the resource is once it has been fetched."""
        return [download_folder() / name for name in self.products or self.file_names]


RESOURCES = {
    "go": Resource(
        (
            "https://current.geneontology.org/ontology/go-basic.obo",
            "https://current.geneontology.org/annotations/gaf/HUMAN-uniprot.gaf.gz",
        )
    ),
    "reactome": Resource(
        (
            "https://reactome.org/download/current/ReactomePathwaysRelation.txt",
            "https://reactome.org/download/current/ReactomePathways.gmt.zip",
            "https://reactome.org/download/current/ReactomePathways.txt",
        )
    ),
    "string": Resource(
        (
            "https://stringdb-downloads.org/download/protein.links.v12.0/9606.protein.links.v12.0.txt.gz",
            "https://stringdb-downloads.org/download/protein.info.v12.0/9606.protein.info.v12.0.txt.gz",
        )
    ),
    "probes": Resource(
        (
            "https://ftp.ncbi.nlm.nih.gov/geo/platforms/GPLnnn/GPL96/annot/GPL96.annot.gz",
            "https://ftp.ncbi.nlm.nih.gov/geo/platforms/GPLnnn/GPL570/annot/GPL570.annot.gz",
        ),
        ("probes_hgu133a.tsv.gz", "probes_hgu133plus2.tsv.gz"),
        convert_probes,
    ),
    "tcga": Resource(
        (
            "https://tcga-pancan-atlas-hub.s3.us-east-1.amazonaws.com/download/TCGA_phenotype_denseDataOnlyDownload.tsv.gz",
            "https://toil-xena-hub.s3.us-east-1.amazonaws.com/download/tcga_gene_expected_count.gz",
        ),
        ("tcga.parquet", "tcga.labels.tsv"),
        convert_tcga,
    ),
}


def fetch(name: str, *, refresh: bool = False, mirror: str | None = None) -> list[Path]:
    """The files of one of `RESOURCES`, downloaded unless they are there. A failure leaves the old ones.

    `mirror` is the address of a folder that holds the providers' files under their own names.
    """
    from graphgonet_core.fetch.download import download

    if name not in RESOURCES:
        raise InputError(f"There is no {name!r} to fetch. Choose from {', '.join(RESOURCES)}.")
    resource = RESOURCES[name]
    if not refresh and all(path.is_file() for path in resource.paths):
        return resource.paths
    # It outlasts a failure, so that nothing is downloaded twice.
    unfinished = download_folder() / f".{name}.unfinished"
    remedy = "set GRAPHGONET_CACHE to another folder"
    with locked(download_folder() / name, remedy), disk_errors(download_folder(), remedy):
        unfinished.mkdir(exist_ok=True)
        for url, file in zip(resource.urls, resource.file_names, strict=True):
            if refresh or not (unfinished / file).exists():
                download(f"{mirror.rstrip('/')}/{file}" if mirror else url, unfinished / file)
        _finish(name, unfinished)
        shutil.rmtree(unfinished)
    return resource.paths


def _finish(name: str, unfinished: Path) -> None:
    """Convert the downloads if they need it, and put the results in their places."""
    resource = RESOURCES[name]
    finished = [unfinished / path.name for path in resource.paths]
    if resource.convert:
        try:
            resource.convert([unfinished / file for file in resource.file_names], finished)
        except (KeyError, ValueError) as error:
            raise InputError(
                f"The provider's {name} files are not laid out as expected: {str(error).rstrip('.')}. "
                f"They are kept in {unfinished}; --refresh downloads them again.",
                "conversion",
            ) from None
    for new, path in zip(finished, resource.paths, strict=True):
        new.replace(path)
