import errno
import importlib.util
import os
import sys
import tempfile
from pathlib import Path

import pytest
from numba.core import caching, config

SOURCE = "from graphgonet_core.compilation import compiled\n@compiled()\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`run(*read_only)` is a new import and call, with those folders unwritable. It tells whether it compiled."""
    for name in ("install", "home", "temporary"):
        (tmp_path / name).mkdir()
    (tmp_path / "install" / "doubling.py").write_text(SOURCE)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr(config, "CACHE_DIR", "")
    makedirs = os.makedirs

    def compiles(*read_only):
        def refusing(path, **options):  # permissions would not stop root
            if any(Path(path).is_relative_to(tmp_path / name) for name in read_only):
                raise OSError(errno.EROFS, "")
            makedirs(path, **options)

        monkeypatch.setattr(os, "makedirs", refusing)
        spec = importlib.util.spec_from_file_location("doubling", tmp_path / "install" / "doubling.py")
        monkeypatch.setitem(sys.modules, "doubling", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        assert module.double(2) == 4
        return bool(module.double.stats.cache_misses)

    return compiles


def test_a_read_only_install_uses_what_was_compiled_when_it_was_installed(run):
    assert run()
    assert not run("install", "home", "temporary")


@pytest.mark.parametrize("read_only", [("install",), ("install", "home")])
def test_one_that_never_compiled_does_so_once(run, read_only):
    assert [run(*read_only), run(*read_only)] == [True, False]


def test_a_temporary_folder_that_others_can_write_is_not_used(run, tmp_path):
    run("install", "home")
    next((tmp_path / "temporary").iterdir()).chmod(0o777)
    assert run("install", "home")


def test_neither_an_emptied_cache_nor_a_full_disk_stops_a_kernel(run, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "")

    run()
    next(tmp_path.rglob("*.nbc")).write_bytes(b"")
    monkeypatch.setattr(caching.IndexDataCacheFile, "save", full)
    assert run()
