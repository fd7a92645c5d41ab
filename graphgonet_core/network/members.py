"""Many members: in parallel, and with each finished one kept on disk."""

import hashlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import safetensors.numpy
from joblib import Parallel, delayed

from graphgonet_core.io.outputs import disk_errors, write_file
from graphgonet_core.network.data import TrainingSet
from graphgonet_core.network.devices import TOGETHER_ON_TORCH, choose_device, fit_on
from graphgonet_core.network.fitting import Member
from graphgonet_core.network.parameters import Parameters
from graphgonet_core.network.recipes import Recipe


def train_members(
    data: TrainingSet,
    recipe: Recipe,
    count: int,
    *,
    seed: int = 0,
    device: str = "cpu",
    shuffled: bool = False,
    checkpoints: Path | None = None,
) -> Iterator[Member]:
    """Members 0 to count - 1, as they finish.

    A joblib job is one member on the CPU, or a group of them on a GPU. Jobs run on threads unless
    `joblib.parallel_config` names another backend, whose workers then each choose their own device.
    With `shuffled`, each member learns its own permutation of the labels, as a control.
    Members found in `checkpoints` are not trained again, if they came from the same data, recipe and seed.
    """
    files: dict[int, Path] = {}
    if checkpoints:
        with disk_errors(checkpoints):
            checkpoints.mkdir(parents=True, exist_ok=True, mode=0o700)
        key = _fingerprint(data, (recipe, seed, shuffled))
        files = {number: checkpoints / f"{key}-{number}.safetensors" for number in range(count)}
    numbers = []
    for number in range(count):
        if files and (member := _read_checkpoint(number, files[number])):
            yield member
        else:
            numbers.append(number)
    if not numbers:
        return
    parallel = partial(Parallel, -1, prefer="threads", batch_size=1)
    # One worker's choice sets the size of all jobs. A worker that chooses otherwise trains them just the same.
    (usual,) = parallel()([delayed(choose_device)(data, recipe, device, count)])
    size = 1 if usual == "cpu" else TOGETHER_ON_TORCH
    jobs = (
        delayed(_fit)(data, recipe, numbers[i : i + size], seed, device, shuffled, count)
        for i in range(0, len(numbers), size)
    )
    for members in parallel(return_as="generator_unordered")(jobs):
        for member in members:
            if file := files.get(member.number):
                arrays = {**member.parameters._asdict(), "curves": member.curves}
                write_file(file, safetensors.numpy.save(arrays))
            yield member


def _read_checkpoint(number: int, file: Path) -> Member | None:
    """None if the member has yet to be trained, or has to be again because its file is emptied or cut short."""
    try:
        arrays = safetensors.numpy.load_file(file)
    except (FileNotFoundError, safetensors.SafetensorError):
        return None
    return Member(number, Parameters(*(arrays[name] for name in Parameters._fields)), arrays["curves"])


def _fit(
    data: TrainingSet, recipe: Recipe, numbers: list[int], seed: int, device: str, shuffled: bool, count: int
) -> list[Member]:
    device = choose_device(data, recipe, device, count)
    return fit_on(device, data, recipe, numbers, seed=seed, shuffled=shuffled)


def _fingerprint(data: TrainingSet, settings: object) -> str:
    digest, graph = hashlib.sha256(repr(settings).encode()), data.graph
    wiring = [graph.links.starts, graph.links.members, graph.children.starts, graph.children.members]
    origins = [data.origins.organs.astype(str), data.origins.sources] if data.origins else []
    for array in (data.features, data.labels, data.folds, *origins, *wiring):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]
