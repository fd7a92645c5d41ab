import errno
import json
import shutil
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from graphgonet_dashboard.jobs import store
from graphgonet_dashboard.server.settings import Settings
from graphgonet_dashboard.widgets.models import MODELS

from graphgonet_core import InputError, load_model
from graphgonet_core.io.archives import pack
from graphgonet_core.profiles import Upload


def test_a_download_opens_elsewhere_as_the_same_model(leukaemia_folder, leukaemia_model, tmp_path):
    folder = store.add(MODELS, tmp_path / "ann", Upload("m.zip", pack(leukaemia_folder)))
    (entry,) = store.own_entries(MODELS, tmp_path / "ann")
    assert (entry.name, entry.folder) == ("Leukaemia lineage", folder) and "leuk" not in entry.key
    np.testing.assert_array_equal(
        load_model(folder).ensemble.arrays["weights"], leukaemia_model.ensemble.arrays["weights"]
    )
    assert store.own_entries(MODELS, tmp_path / "bob") == []
    store.delete(folder)
    assert not any(folder.parent.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest: manifest.update(format_version=99), "was saved by a newer GraphGONet"),
        (lambda manifest: manifest["checksums"].update({"atlas.safetensors.zst": "0"}), "is damaged: atlas"),
        (lambda manifest: manifest["checksums"].pop("terms.parquet"), "is damaged: its files do not fit"),
    ],
)
def test_a_model_that_does_not_open_is_not_kept(leukaemia_folder, change, message, tmp_path):
    folder = shutil.copytree(leukaemia_folder, tmp_path / "model")
    change(manifest := json.loads((folder / "manifest.json").read_text()))
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=f"^m.zip {message}"):
        store.add(MODELS, tmp_path / "ann", Upload("m.zip", pack(folder)))
    assert not any((tmp_path / "ann" / "models").iterdir())


def test_shared_folders_of_one_name_get_their_own_keys(tmp_path):
    entries = store.shared_entries(MODELS, [tmp_path / "a" / "model", tmp_path / "b" / "model"])
    assert [entry.key for entry in entries] == ["model", "model-2"]


def test_a_visitor_past_the_quota_must_make_room_first(leukaemia_folder, tmp_path, monkeypatch):
    upload = Upload("m.zip", pack(leukaemia_folder))
    monkeypatch.setattr(store, "settings", lambda: Settings(quota=1.5 * len(upload.data) / 10**6))
    first = store.add(MODELS, tmp_path / "ann", upload)
    with pytest.raises(InputError, match="Download and delete some"):
        store.add(MODELS, tmp_path / "ann", upload)
    assert list(first.parent.iterdir()) == [first] and store.add(MODELS, tmp_path / "bob", upload)
    job = shutil.copytree(first, tmp_path / "ann" / "jobs" / "stopped")
    store.check_quota(tmp_path / "ann", besides=job)
    with pytest.raises(InputError, match="--quota"):
        store.check_quota(tmp_path / "ann")


def test_a_read_only_home_says_how_to_move_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "mkdir", Mock(side_effect=OSError(errno.EROFS, "")))
    with pytest.raises(InputError, match="GRAPHGONET_DATA"):
        store.new_folder(MODELS, tmp_path / "ann", "mine")
