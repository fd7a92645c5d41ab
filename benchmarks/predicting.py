"""Time `predict` and `report` on a whole cohort, each beside an earlier release in the same run.

    python benchmarks/predicting.py DATA/cohorts/tcga.parquet --released DIR

The matrix has a `gene` column and a column a sample. DIR is a checkout of the release, run with this
environment's packages and its own demo model. Times are of whole processes. Wall times need a quiet machine.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

ROOT = Path(__file__).parent.parent
MAIN = "from graphgonet_core.cli.main import main; main()"


def importable(tree: Path, folder: Path) -> Path:
    """A folder in which the tree's packages have the names that an install gives them."""
    folder.mkdir()
    for name, source in {"graphgonet_core": "graphgonet_core", "graphgonet_assets": "assets"}.items():
        (folder / name).symlink_to(tree.resolve() / source)
    return folder


def seconds(packages: Path, arguments: list[str | Path]) -> tuple[float, float]:
    """Wall and CPU time of a command, with its workers'."""
    used, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", MAIN, *arguments],
        cwd=packages,
        env=os.environ | {"PYTHONPATH": str(packages)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        check=True,
    )
    wall, now = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, now.ru_utime + now.ru_stime - used.ru_utime - used.ru_stime


def single_files(matrix: pd.DataFrame, count: int, folder: Path) -> list[Path]:
    folder.mkdir()
    genes, plain = pa.array(matrix.index), csv.WriteOptions(delimiter="\t", quoting_style="none")
    for sample in matrix.columns[:count]:
        csv.write_csv(
            pa.table({"gene": genes, sample: matrix[sample].to_numpy()}), folder / f"{sample}.tsv", plain
        )
    return sorted(folder.iterdir())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("matrix", type=Path)
    parser.add_argument("--released", type=Path, help="A checkout to compare with.")
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--reports", type=int, default=500)
    parser.add_argument("--only", choices=["json", "files", "reports"], action="append")
    options = parser.parse_args()
    matrix = pd.read_parquet(options.matrix).set_index("gene")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        files = single_files(matrix, options.files, scratch / "files")
        some = matrix.iloc[:, :: max(1, matrix.shape[1] // options.reports)].iloc[:, : options.reports]
        some.to_parquet(scratch / "some.parquet")
        work: dict[str, tuple[str, list[str | Path]]] = {
            "json": (
                f"`predict --json` of {matrix.shape[1]:,} samples",
                ["predict", options.matrix.resolve(), "--json"],
            ),
            "files": (f"`predict` of {len(files):,} files", ["predict", *files]),
            "reports": (
                f"A zip of {some.shape[1]:,} samples' reports",
                ["report", scratch / "some.parquet", "--out", scratch / "reports.zip", "--overwrite"],
            ),
        }
        trees = {"Now": ROOT} | ({"Released": options.released} if options.released else {})
        packages = {title: importable(tree, scratch / title) for title, tree in trees.items()}
        for folder in packages.values():
            seconds(folder, ["predict", files[0]])  # compiles the kernels
        print(f"| Work | {' | '.join(trees)} | Ratio of wall times |\n{'|---' * (len(trees) + 2)}|")
        for key in options.only or work:
            title, arguments = work[key]
            times = [seconds(folder, arguments) for folder in packages.values()]
            cells = " | ".join(f"{wall:.1f} s ({cpu:.1f} s of CPU)" for wall, cpu in times)
            print(f"| {title} | {cells} | {times[0][0] / times[-1][0]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
