"""Time the reader against pandas, on generated files, and measure its peak memory.

python benchmarks/reading.py [--samples 2789]

The baseline does less than the reader: it loads the table and, for genes, maps and sums Ensembl ids.
The array is the paper's microarray set, 54,675 probe sets wide; `--samples 27887` is its full size.
"""

import argparse
import multiprocessing
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphgonet_core.locations import KNOWLEDGE
from graphgonet_core.profiles import read_profiles

PROBE_SETS = 54_675
GDC_ROWS = 60_660


def ensembl_to_entrez() -> pd.Series:
    genes = pd.read_parquet(KNOWLEDGE / "genes.parquet", columns=["ensembl_gene_id", "entrez_id"])
    return genes.dropna().set_index("ensembl_gene_id")["entrez_id"]


def write_files(folder: Path, samples: int) -> None:
    import anndata

    rng = np.random.default_rng(0)
    known = ensembl_to_entrez().index.tolist()
    ids = [f"{gene}.7" for gene in known + [f"ENSG009{i:08}" for i in range(GDC_ROWS - len(known))]]
    counts = rng.lognormal(2, 3, (GDC_ROWS, 200)).astype(int)
    first = counts[:, 0]
    gdc = {
        "gene_id": ids,
        "gene_name": [f"AC{i:06}.1" for i in range(GDC_ROWS)],
        "gene_type": "protein_coding",
    }
    gdc |= {"unstranded": first, "stranded_first": first // 2, "stranded_second": first // 2}
    gdc |= {f"{unit}_unstranded": (first / 7).round(4) for unit in ("tpm", "fpkm", "fpkm_uq")}
    pd.DataFrame(gdc).to_csv(folder / "gdc.tsv", sep="\t", index=False)
    pd.DataFrame(counts, ids).add_prefix("S").to_csv(folder / "matrix.tsv", sep="\t", index_label="gene")
    pd.Series(first[:20_000], ids[:20_000], name="count").to_csv(folder / "counts.tsv", sep="\t")
    long = pd.DataFrame(counts[:20_000, :50], ids[:20_000]).add_prefix("S").stack()
    long.rename_axis(["gene", "sample"]).rename("count").to_csv(folder / "long.tsv", sep="\t")

    values = rng.standard_normal((samples, PROBE_SETS), dtype=np.float32)
    values += 7
    frame = pd.DataFrame(
        values, [f"S{i}" for i in range(samples)], [f"{200000 + i}_at" for i in range(PROBE_SETS)]
    )
    frame.T.to_parquet(folder / "array.parquet", use_dictionary=False)
    anndata.AnnData(values, obs=frame[[]], var=frame.T[[]]).write_h5ad(folder / "array.h5ad")


def with_pandas(path: Path) -> np.ndarray:
    if path.suffix == ".h5ad":
        import anndata

        return np.exp2(anndata.read_h5ad(path).X)
    if path.suffix == ".parquet":
        return np.exp2(pd.read_parquet(path).to_numpy().T, order="C")
    table = pd.read_csv(path, sep="\t", index_col=0)
    table = table.pivot(columns="sample", values="count") if "sample" in table else table
    table = table[["unstranded"]] if "unstranded" in table else table
    genes = table.index.str.split(".").str[0].map(ensembl_to_entrez())
    return table.groupby(genes).sum().to_numpy(np.float32).T


def measure(read: Callable[[Path], Any], path: Path) -> tuple[float, float, float]:
    """CPU seconds for the first call and for the best later one, and the peak memory in GB (Linux)."""
    seconds = []
    for _ in range(6 if path.stat().st_size < 10**7 else 2):
        start = time.process_time()
        read(path)
        seconds.append(time.process_time() - start)
    peak = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]
    return seconds[0], min(seconds[1:]), int(peak) * 1024 / 1e9


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=2789, help="samples of the array")
    samples = parser.parse_args().samples
    array = f"{samples:,} x {PROBE_SETS:,} ({samples * PROBE_SETS * 4 / 1e9:.2f} GB)"
    cases = {
        "counts.tsv": "One sample, 20,000 rows",
        "gdc.tsv": f"GDC file, {GDC_ROWS:,} rows",
        "matrix.tsv": f"Text matrix, 200 x {GDC_ROWS:,}",
        "long.tsv": "Long table, 50 x 20,000",
        "array.parquet": f"Parquet, {array}",
        "array.h5ad": f"h5ad, {array}",
    }
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        in_new_process(write_files, Path(folder), samples)
        for file, title in cases.items():
            first, warm, peak = in_new_process(measure, read_profiles, Path(folder, file))
            _, baseline, baseline_peak = in_new_process(measure, with_pandas, Path(folder, file))
            rows[title] = first, warm, baseline, baseline / warm, peak, baseline_peak
    columns = ["first s", "warm s", "baseline s", "speed-up", "peak GB", "baseline GB"]
    print(pd.DataFrame(rows, columns).T.round(3).to_string())


if __name__ == "__main__":
    main()
