"""Where members are trained. Every process, so every worker of a cluster, finds that out for itself.

A device is "auto", "cpu" for the numba kernels, or one for the torch backend: "cuda", "cuda:1", or "torch",
which runs it on the CPU.
"""

import re
import threading
import warnings
from collections.abc import Sequence
from importlib import metadata
from weakref import WeakKeyDictionary

import joblib
from joblib.parallel import get_active_backend

from graphgonet_core.errors import InputError
from graphgonet_core.network.data import TrainingSet
from graphgonet_core.network.fitting import Member, Trainer
from graphgonet_core.network.recipes import Recipe

TOGETHER_ON_TORCH = 25  # members; what an interruption can lose, and how far progress moves at a time

_chosen: WeakKeyDictionary[TrainingSet, dict[object, str]] = WeakKeyDictionary()
_torch_in_use = threading.Lock()  # two groups at once would only take each other's memory


def check_device(device: str) -> None:
    """Refuse at once what is sure to fail. Whether a cluster has CUDA is for its workers to say."""
    if not re.fullmatch(r"auto|cpu|torch|cuda(:\d+)?", device):
        raise InputError(f"Unknown device {device!r}. Choose auto, cpu or cuda.", kind="device")
    runs_here = getattr(get_active_backend(prefer="threads")[0], "supports_sharedmem", False)
    if device.startswith("cuda") and runs_here and (reason := _why_no_cuda()):
        raise InputError(reason, kind="device")


def choose_device(data: TrainingSet, recipe: Recipe, device: str, members: int) -> str:
    """The device that `device` stands for in this process, once it has taken a few steps of this training."""
    if device in ("cpu", "torch"):
        return device
    with _torch_in_use:
        known, key = _chosen.setdefault(data, {}), (recipe, device, members)
        if key not in known:
            known[key] = _try_devices(data, recipe, device, members)
        return known[key]


def fit_on(
    device: str, data: TrainingSet, recipe: Recipe, numbers: Sequence[int], *, seed: int, shuffled: bool
) -> list[Member]:
    """Members that do not fit into a GPU's memory together are trained in halves, and at last on the CPU."""

    def fit(some: Sequence[int], where: str) -> list[Member]:
        return Trainer(data, recipe, some, seed=seed, device=where, shuffled=shuffled).fit()

    members: list[Member] = []
    together = len(numbers) if device != "cpu" else 0
    while together and (left := numbers[len(members) :]):
        try:
            with _torch_in_use:
                members += fit(left[:together], device)
        except RuntimeError as error:
            if not _out_of_memory(error):
                raise
            together //= 2
            if not together:
                _warn_of_cpu("The GPU's memory is too small for one member.")
    for number in numbers[len(members) :]:
        members += fit([number], "cpu")
    return members


def _try_devices(data: TrainingSet, recipe: Recipe, device: str, members: int) -> str:
    if reason := _why_no_cuda():
        if device == "auto":
            return "cpu"
        raise InputError(reason, kind="device")
    from torch.cuda import DeferredCudaCallError

    gpu = "cuda" if device == "auto" else device
    try:
        on_gpu = _member_step(data, recipe, gpu, min(members, TOGETHER_ON_TORCH))
    # torch's OutOfMemoryError and AcceleratorError are RuntimeErrors. The others come from starting CUDA.
    except (RuntimeError, AssertionError, DeferredCudaCallError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        if device == "auto" or _out_of_memory(error):
            _warn_of_cpu(f"A trial step on the GPU failed ({cause}).")
            return "cpu"
        raise InputError(
            f"A trial step on {device} failed ({cause}). Install a torch that is built for this GPU and its "
            "driver, or use --device cpu.",
            kind="device",
        ) from error
    if device != "auto":
        return gpu
    on_cpu = _member_step(data, recipe, "cpu", 1) / min(members, joblib.cpu_count())
    return gpu if on_gpu < on_cpu else "cpu"


def _member_step(data: TrainingSet, recipe: Recipe, device: str, together: int) -> float:
    """Seconds for one member's step, among as many, up to `together`, as the device's memory holds."""
    while True:
        try:
            return Trainer(data, recipe, range(together), device=device).time_step() / together
        except RuntimeError as error:
            if together == 1 or not _out_of_memory(error):
                raise
            together //= 2


def _why_no_cuda() -> str | None:
    """Importing torch takes seconds, so its version is asked first."""
    try:
        version = metadata.version("torch")
    except metadata.PackageNotFoundError:
        return "Training on CUDA needs torch. Run pip install '.[torch]', or use --device cpu."
    if not version.endswith("+cpu"):
        import torch

        if torch.cuda.is_available():
            return None
    return f"torch {version} finds no CUDA device here. Use --device cpu."


def _out_of_memory(error: Exception) -> bool:
    """Only torch's own allocator raises OutOfMemoryError. The driver and cuBLAS just say so."""
    return bool(re.search("out of memory|CUBLAS_STATUS_ALLOC_FAILED", str(error)))


def _warn_of_cpu(reason: str) -> None:
    warnings.warn(f"{reason} Training goes on with the CPU.", RuntimeWarning, stacklevel=2)
