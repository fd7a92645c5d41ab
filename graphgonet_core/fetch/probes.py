"""GEO's platform annotations as probe maps."""

from itertools import dropwhile, takewhile
from pathlib import Path

import pandas as pd

from graphgonet_core.genes.table import gene_table
from graphgonet_core.io.tables import open_text


def convert_probes(annotations: list[Path], maps: list[Path]) -> None:
    """Write `probe_id` and `entrez_id`, which is empty for a probe set that measures no one gene."""
    coding = set(gene_table().query("coding").index)

    def one_gene(listed: str) -> str:
        # GEO lists a gene together with the microRNAs and pseudogenes that overlap it.
        genes = [gene.strip() for gene in listed.split("///")]
        genes = [gene for gene in genes if gene in coding] or genes
        return genes[0] if len(genes) == 1 else ""

    for annotation, path in zip(annotations, maps, strict=True):
        with open_text(annotation) as text:
            lines = dropwhile(lambda line: not line.startswith("ID\t"), text)
            header, *rows = (
                line.rstrip("\n").split("\t") for line in takewhile(lambda x: x[0] != "!", lines)
            )
        column = header.index("Gene ID")
        pairs = [(row[0], one_gene(row[column]) if len(row) > column else "") for row in rows]
        pd.DataFrame(pairs, columns=["probe_id", "entrez_id"]).to_csv(path, sep="\t", index=False)
