"""No GPU takes part. The stand-in for one is the torch backend on the CPU, failing with torch's exceptions."""

import sys
from dataclasses import replace
from importlib import metadata

import numpy as np
import pytest
import torch

from graphgonet_core import InputError, Recipe
from graphgonet_core.network import devices, fitting, members
from graphgonet_core.network.backend import make_backend
from graphgonet_core.network.devices import check_device, choose_device
from graphgonet_core.network.fitting import Trainer
from graphgonet_core.network.members import train_members
from graphgonet_core.network.torch_backend import TorchBackend

BRIEF = Recipe(terms=3, epochs=1, min_steps=2)
NO_MEMORY = [
    torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB."),
    torch.AcceleratorError("CUDA error: out of memory"),
    RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
]
BROKEN = [
    torch.AcceleratorError("CUDA error: no kernel image is available for execution on the device\nMore."),
    RuntimeError("The NVIDIA driver on your system is too old (found version 11040)."),
    AssertionError("Torch not compiled with CUDA enabled"),
    torch.cuda.DeferredCudaCallError("CUDA call failed lazily at initialization"),
]


class Card:
    """Raises `error` in any step of more than `room` members, and lists the sizes of the groups that it took."""

    def __init__(self):
        self.room, self.error, self.groups = 99, NO_MEMORY[0], []

    def make_backend(self, device, graph, members):
        if device == "cpu":
            return make_backend(device, graph, members)
        backend = TorchBackend(graph, members, "cpu")
        if members > self.room:
            backend.backpropagate = self._fail
        else:
            self.groups.append(members)
        return backend

    def _fail(self, *_):
        raise self.error


@pytest.fixture
def card(monkeypatch):
    card = Card()
    monkeypatch.setattr(devices, "_why_no_cuda", lambda: None)
    monkeypatch.setattr(devices, "_chosen", {})
    monkeypatch.setattr(fitting, "make_backend", card.make_backend)
    return card


def gene_weights(trained):
    return np.stack([member.parameters.weights for member in sorted(trained, key=lambda m: m.number)])


def not_installed(name):
    raise metadata.PackageNotFoundError(name)


@pytest.mark.parametrize(
    ("version", "advice"), [(not_installed, r"pip install '\.\[torch\]'"), (lambda _: "2.6.0+cpu", "no CUDA")]
)
def test_without_a_torch_for_cuda_auto_is_the_cpu_and_imports_none(data, monkeypatch, version, advice):
    monkeypatch.setattr(metadata, "version", version)
    monkeypatch.setitem(sys.modules, "torch", None)
    check_device("auto")
    assert choose_device(replace(data), BRIEF, "auto", 3) == "cpu"
    with pytest.raises(InputError, match=advice):
        check_device("cuda")


@pytest.mark.parametrize("device", ["gpu", "cuda:", "cuda:first", ""])
def test_unknown_devices_are_refused(device):
    with pytest.raises(InputError, match="Unknown device"):
        check_device(device)


@pytest.mark.parametrize(("seconds", "expected"), [(4, "cuda"), (6, "cpu")])
def test_auto_takes_the_faster_for_all_members_and_cores(data, card, monkeypatch, seconds, expected):
    """Twenty members' step takes `seconds` together on the card, and 5 seconds on four cores."""
    monkeypatch.setattr(devices.joblib, "cpu_count", lambda: 4)
    monkeypatch.setattr(Trainer, "time_step", lambda self: seconds if len(self.parameters.mix) == 20 else 1)
    assert choose_device(data, BRIEF, "auto", 20) == expected
    assert choose_device(data, BRIEF, "cuda:1", 20) == "cuda:1"


@pytest.mark.parametrize("error", BROKEN)
def test_a_card_that_cannot_take_a_step_is_passed_over_or_named(data, card, error):
    card.room, card.error = 0, error
    with pytest.warns(RuntimeWarning, match=f"{str(error)[:20]}.*goes on with the CPU"):
        assert choose_device(data, BRIEF, "auto", 2) == "cpu"
    with pytest.raises(InputError, match=f"{str(error)[:20]}.*--device cpu"):
        choose_device(data, BRIEF, "cuda", 2)


@pytest.mark.parametrize("error", NO_MEMORY)
def test_a_group_that_runs_out_of_memory_is_halved(data, card, error):
    card.room, card.error = 2, error
    halved = gene_weights(train_members(data, BRIEF, 5, device="cuda"))
    assert card.groups == [2, 2, 2, 1]  # the first is the trial
    np.testing.assert_allclose(halved, gene_weights(train_members(data, BRIEF, 5, device="torch")), atol=1e-4)


@pytest.mark.parametrize("after_the_trial", [False, True])
def test_the_cpu_takes_over_if_not_one_member_fits(data, card, after_the_trial):
    if after_the_trial:
        assert choose_device(data, BRIEF, "cuda", 3) == "cuda"
    card.room = 0
    with pytest.warns(RuntimeWarning, match="memory.*goes on with the CPU"):
        weights = gene_weights(train_members(data, BRIEF, 3, device="cuda"))
    assert (weights == gene_weights(train_members(data, BRIEF, 3))).all()


def test_each_group_is_kept_as_it_finishes_and_a_later_run_goes_on(data, card, monkeypatch, tmp_path):
    monkeypatch.setattr(members, "TOGETHER_ON_TORCH", 2)
    with devices.joblib.parallel_config("sequential"):
        run = train_members(data, BRIEF, 5, device="cuda", checkpoints=tmp_path)
        next(run)
        card.room, card.error = 0, BROKEN[0]
        with pytest.raises(torch.AcceleratorError):
            list(run)
        card.room, card.groups = 99, []
        resumed = list(train_members(data, BRIEF, 5, device="cuda", checkpoints=tmp_path))
    assert card.groups == [2, 1]
    assert [member.number for member in resumed] == [0, 1, 2, 3, 4]
