"""Training and prediction, beside the paper's literal form in the same process.

python benchmarks/speed.py [--data DIR]

With --data (a folder with cohorts/tcga.parquet), training runs on that cohort and `train` is timed whole.
Otherwise the cohort is generated, on the example patients' genes.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import torch
from numba.extending import is_jitted

from graphgonet_core import RECIPES, Model, load_model, load_ontology, read_cohort, read_profiles
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.network import gathering, kernels, learning
from graphgonet_core.network.data import TrainingSet
from graphgonet_core.network.devices import TOGETHER_ON_TORCH
from graphgonet_core.network.fitting import Trainer
from graphgonet_core.network.literal import LiteralNetwork
from graphgonet_core.ontology.layering import build_graph
from graphgonet_core.profiles import Cohort, Profiles
from graphgonet_core.training.preparation import prepare

RECIPE = replace(RECIPES["paper"], terms=100)
CORES = os.cpu_count() or 1
GRAPHGONET = [sys.executable, "-c", "from graphgonet_core.cli.main import main; main()"]


def timed(work: Callable[[], object], repeats: int = 5) -> float:
    """The median of some runs, after one to warm up."""
    seconds = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds[1:]))


def row(work: str, seconds: float, baseline: float | None = None) -> None:
    beside = f"{baseline * 1000:,.0f} ms | {baseline / seconds:,.0f} x" if baseline else " | "
    print(f"| {work} | {seconds * 1000:,.2f} ms | {beside} |", flush=True)


def noisy_copies(count: int) -> Profiles:
    real, rng = read_profiles(EXAMPLES / "tcga_breast_examples.tsv.gz"), np.random.default_rng(0)
    copies = real.take(np.arange(count) % len(real.samples))
    values = copies.values * np.exp(0.3 * rng.standard_normal(copies.values.shape, np.float32))
    return replace(copies, samples=tuple(map(str, range(count))), values=values)


def literal_step(data: TrainingSet, device: str) -> float:
    network = LiteralNetwork(data.graph, Trainer(data, RECIPE, [0]).parameters, RECIPE.terms).to(device)
    optimiser = torch.optim.Adam(network.parameters(), 0.001)
    x, labels = (torch.tensor(array[:64], device=device) for array in (data.features, data.labels))

    def step() -> float:
        optimiser.zero_grad()
        loss = torch.nn.functional.cross_entropy(network(x), labels)
        loss.backward()
        optimiser.step()
        return loss.item()

    return timed(step)


def member_step(data: TrainingSet, device: str, threads: int, together: int = 1) -> float:
    """Seconds of wall time for each member's step, with batches drawn and gathered as in real training."""
    trainers = [Trainer(data, RECIPE, range(n, n + together), device=device) for n in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        seconds = timed(lambda: list(pool.map(Trainer.run_epoch, trainers)), 9)
    return seconds / (threads * together * data.steps(RECIPE))


def outside_kernels(data: TrainingSet) -> float:
    """The share of a step that holds Python's lock, and so cannot be spread over cores."""
    trainer, inside = Trainer(data, RECIPE, [0]), []
    trainer.run_epoch()

    def clocked(kernel: Callable[..., object]) -> Callable[..., object]:
        def call(*arguments: object) -> object:
            start = time.thread_time()
            result = kernel(*arguments)
            inside.append(time.thread_time() - start)
            return result

        return call

    with ExitStack() as stack:
        for module in (gathering, kernels, learning):
            for name, kernel in vars(module).items():
                if is_jitted(kernel):
                    stack.enter_context(mock.patch.object(module, name, clocked(kernel)))
        start = time.thread_time()
        for _ in range(5):
            trainer.run_epoch()
        return 1 - sum(inside) / (time.thread_time() - start)


def memory_floor(data: TrainingSet) -> float:
    """The time that one core needs just to move a step's bytes, at the rate at which it copies 4 MB."""
    graph = data.graph
    vectors = (
        2 * (len(graph.links.members) + len(graph.children.members))
        + 3 * len(graph.features)
        + 5 * len(graph)
    )
    traffic = 256 * vectors + 4 * 9 * (len(graph.links.members) + len(graph) * data.outputs)
    source, target = np.ones((2, 1_000_000), np.float32)
    return timed(lambda: np.copyto(target, source), 200) * traffic / (2 * source.nbytes)


def training(cohort: Cohort) -> None:
    row(
        "Graph from OBO and annotations",
        timed(lambda: build_graph(load_ontology("bp"), cohort.profiles.genes), 1),
    )
    data = prepare(cohort, np.arange(len(cohort.table) * 4 // 5), load_ontology("bp"), RECIPE)[0]
    baseline, size = (
        literal_step(data, "cpu"),
        f"{len(data.graph):,} terms, {len(data.graph.links.members):,} links",
    )
    row(f"Training step ({size}), {CORES} cores", member_step(data, "cpu", CORES), baseline)
    row("The same on one core", member_step(data, "cpu", 1), baseline)
    print(f"| Its share outside the kernels | {outside_kernels(data):.0%} | | |")
    row("Its floor from memory traffic, one core", memory_floor(data))
    row("The same in the torch backend, on the CPU", member_step(data, "torch", 1), baseline)
    if torch.cuda.is_available():
        row(
            "One step of 100 members, CUDA",
            100 * member_step(data, "cuda", 1, TOGETHER_ON_TORCH),
            100 * literal_step(data, "cuda"),
        )


def prediction(model: Model) -> None:
    literal = LiteralNetwork(model.graph, model.ensemble.parameters(), model.ensemble.selected)
    for count in (1, 1000):
        profiles = noisy_copies(count)
        x = torch.tensor(model.normaliser.transform(profiles))
        with torch.no_grad():
            baseline = timed(lambda x=x: literal(x), 1) * len(model.ensemble)
        seconds = timed(lambda p=profiles: [e.record() for e in model.explain(p)], 21 if count == 1 else 1)
        row(f"{count:,} explained by {len(model.ensemble)} members", seconds, baseline)


def command(*arguments: object) -> None:
    subprocess.run([*GRAPHGONET, *map(str, arguments)], check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    folder = parser.parse_args().data
    print("| Work | Time | Literal form | Ratio |\n|---|---|---|---|")
    row("`--help`", timed(lambda: command("--help")))
    row(
        "`predict`, as a process", timed(lambda: command("predict", EXAMPLES / "tcga_rectum_examples.tsv.gz"))
    )
    if folder:
        files = folder / "cohorts/tcga.parquet", folder / "cohorts/tcga.labels.tsv"
        with tempfile.TemporaryDirectory() as scratch:
            start = time.perf_counter()
            command("train", *files, "--out", Path(scratch) / "model")
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
            row(f"`train`, 100 members and 10 controls ({peak:.1f} GB)", time.perf_counter() - start)
        cohort = read_cohort(*files)
    else:
        profiles = noisy_copies(3000)
        cohort = Cohort(profiles, pd.DataFrame({"label": np.arange(3000) % 22, "patient": profiles.samples}))
    prediction(load_model())
    training(cohort)


if __name__ == "__main__":
    main()
