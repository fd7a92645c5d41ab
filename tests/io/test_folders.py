import errno
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.io import folders
from graphgonet_core.io.folders import MANIFEST, Contents, FolderFormat

FORMAT = FolderFormat("GraphGONet thing", 1)
OLD = Contents({"name": "old"}, {"weights": {"w": np.zeros(100_000)}}, {"terms": pd.DataFrame({"a": [1]})})
NEW = replace(OLD, details={"name": "new"})


@pytest.fixture
def folder(tmp_path):
    FORMAT.write(tmp_path / "thing", OLD)
    return tmp_path / "thing"


def test_arrays_are_stored_compressed_and_come_back_whole(folder):
    assert (folder / "weights.safetensors.zst").stat().st_size < 1000
    np.testing.assert_array_equal(FORMAT.read(folder).arrays["weights"]["w"], OLD.arrays["weights"]["w"])


def test_arrays_never_grow_past_the_size_that_the_manifest_states(folder):
    manifest = json.loads((folder / MANIFEST).read_text())
    assert folders.unpacked_bytes(manifest) > 800_000
    (folder / MANIFEST).write_text(json.dumps(manifest | {"unpacked_bytes": {"weights.safetensors.zst": 9}}))
    with pytest.raises(InputError, match="do not fit together"):
        FORMAT.read(folder)


def test_an_earlier_version_passes_through_each_later_migration(folder):
    def adding(word):
        return lambda contents: replace(contents, details={"name": f"{contents.details['name']} {word}"})

    second = FolderFormat(FORMAT.kind, 2, (adding("two"),))
    third = FolderFormat(FORMAT.kind, 3, (adding("two"), adding("three")))
    assert third.read(folder).details == {"name": "old two three"}
    second.write(folder, NEW, overwrite=True)
    assert second.read(folder).details == {"name": "new"}
    assert third.read(folder).details == {"name": "new three"}


def test_contents_that_cannot_be_built_on_count_as_damage(folder):
    with pytest.raises(InputError, match="do not fit together as a GraphGONet thing") as error:
        FORMAT.load(folder, lambda contents: contents.tables["absent"])
    assert error.value.kind == "damaged"


def test_a_full_disk_leaves_the_old_folder_whole(folder, monkeypatch):
    def full(path):
        raise OSError(errno.ENOSPC, "")

    monkeypatch.setattr(folders, "flush", full)
    with pytest.raises(InputError, match="is full"):
        FORMAT.write(folder, NEW, overwrite=True)
    assert FORMAT.read(folder).details == OLD.details and list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("renames", [0, 1, 2])
def test_a_kill_at_any_rename_loses_nothing(folder, renames, tmp_path_factory, monkeypatch):
    """A copy of the disk at that moment is what a killed run would leave."""
    rename, disks = Path.rename, []

    def copy_disk():
        disks.append(shutil.copytree(folder.parent, tmp_path_factory.mktemp("killed"), dirs_exist_ok=True))

    def watched(path, target):
        if not disks:
            copy_disk()
        rename(path, target)
        copy_disk()

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", watched)
        FORMAT.write(folder, NEW, overwrite=True)
    left = disks[renames] / folder.name
    if renames == 1:
        for attempt in (lambda: FORMAT.read(left), lambda: FORMAT.write(left, NEW, overwrite=True)):
            with pytest.raises(InputError, match="was cut off") as error:
                attempt()
        (old,) = left.parent.glob(".*/old")
        assert str(old) in str(error.value) and FORMAT.read(old.with_name("new")).details == NEW.details
        old.rename(left)
    assert FORMAT.read(left).details == (NEW if renames == 2 else OLD).details
    FORMAT.write(left, NEW, overwrite=True)
    assert list(left.parent.iterdir()) == [left]
