"""How every numba kernel is compiled, and where its machine code is kept.

Compiling those of a prediction takes five times as long as the prediction. numba's own cache ignores a
folder that it cannot write, so a read-only install would pay that on every run.
"""

import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import njit
from numba.core import caching


def compiled(**options: Any) -> Callable[[Any], Any]:
    """`njit` without the GIL, and with the cache below."""

    def decorate(function: Any) -> Any:
        kernel = njit(nogil=True, **options)(function)
        kernel._cache = _Cache(function)
        return kernel

    return decorate


class _Installed(caching.InTreeCacheLocator):
    """What was compiled beside the source when it was installed, whether or not that can be written now."""

    def ensure_cache_path(self) -> None:
        pass


class _Temporary(caching.InTreeCacheLocator):
    """A folder of this account's own among the temporary files, for when its home is read-only too."""

    def get_cache_path(self) -> str:
        return str(self._top() / self.get_suitable_cache_subpath(self._py_file))

    def ensure_cache_path(self) -> None:
        self._top().mkdir(mode=0o700, exist_ok=True)
        status = self._top().lstat()
        # What is found there gets run, and any account may have made a folder of that name.
        if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o077):
            raise PermissionError
        super().ensure_cache_path()

    def _top(self) -> Path:
        return Path(tempfile.gettempdir(), f"graphgonet-{0 if sys.platform == 'win32' else os.getuid()}")


def _cache_type(*locators: type) -> Any:
    """numba's cache in the first of these places that will do."""

    class Places(caching.CompileResultCacheImpl):
        _locator_classes = locators

    class Cache(caching.FunctionCache):
        _impl_class = Places

    return Cache


_WritableCache = _cache_type(
    caching.UserProvidedCacheLocator, caching.InTreeCacheLocator, caching.UserWideCacheLocator, _Temporary
)
_InstalledCache = _cache_type(_Installed)


class _Cache(caching.NullCache):
    """Writes to the first place that allows it, and reads from there or from the install."""

    def __init__(self, function: Any) -> None:
        self._writable = caching.NullCache()
        with suppress(RuntimeError):  # there is nowhere to write
            self._writable = _WritableCache(function)
        self._installed = _InstalledCache(function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        for cache in (self._writable, self._installed):
            with suppress(OSError, EOFError, pickle.UnpicklingError):  # a damaged file only costs time
                if (code := cache.load_overload(signature, context)) is not None:
                    return code
        return None

    def save_overload(self, signature: Any, code: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # nor may a full disk stop a prediction
            self._writable.save_overload(signature, code)
