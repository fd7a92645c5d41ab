"""Sending joblib's work to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from joblib import parallel_config

from graphgonet_core.errors import InputError


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Inside it, members are trained on the workers of the scheduler at `address`; with None, on this machine."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--dask needs the extra: run pip install ".[dask]" in the GraphGONet folder.'
        ) from None
    from joblib._dask import DaskDistributedBackend

    class Remote(DaskDistributedBackend):
        def effective_n_jobs(self, n_jobs: int) -> int:
            """joblib keeps the work here if it counts one thread, which is all that one GPU's worker has."""
            return max(2, int(super().effective_n_jobs(n_jobs)))

    with Client(address, timeout=10), parallel_config(Remote()):
        yield
