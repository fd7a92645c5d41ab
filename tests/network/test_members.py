from dataclasses import replace

import numpy as np
import pytest

from graphgonet_core import RECIPES, InputError, Recipe
from graphgonet_core.network import devices
from graphgonet_core.network import members as module
from graphgonet_core.network.enrichment import output_units
from graphgonet_core.network.members import train_members
from graphgonet_core.training.cluster import cluster
from tests.network.conftest import SHORT


def weights_of(members):
    ordered = sorted(members, key=lambda member: member.number)
    return np.stack([np.concatenate([part.ravel() for part in member.parameters]) for member in ordered])


def test_a_seed_reproduces_each_member_however_many_there_are(data):
    three = weights_of(train_members(data, SHORT, 3, seed=7))
    assert (weights_of(train_members(data, SHORT, 2, seed=7)) == three[:2]).all()
    assert (weights_of(train_members(data, SHORT, 1, seed=8)) != three[0]).any()


@pytest.mark.parametrize(
    "recipe", [SHORT, replace(RECIPES["paper"], epochs=3), replace(SHORT, selection="random")]
)
def test_members_trained_together_in_torch_match_those_trained_apart(data, recipe):
    apart, together = (list(train_members(data, recipe, 3, device=device)) for device in ("cpu", "torch"))
    assert np.median(abs(weights_of(apart) - weights_of(together))) < 1e-4
    first = [next(member.curves for member in members if member.number == 0) for members in (apart, together)]
    np.testing.assert_allclose(*first, atol=0.02)


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_a_dask_cluster_gives_the_same_members_and_answers_for_its_own_devices(data, monkeypatch):
    from distributed import LocalCluster

    # joblib by itself would leave a cluster of one thread, such as one GPU's worker, without work.
    local = LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with local, cluster(local.scheduler_address):
        remote = weights_of(train_members(data, SHORT, 3, device="auto"))
        assert local.scheduler.n_tasks >= 3
        monkeypatch.setattr(devices, "_why_no_cuda", lambda: "this machine was asked")
        devices.check_device("cuda")
        with pytest.raises(InputError, match=r"no CUDA device|cuda:99 failed"):
            list(train_members(data, SHORT, 1, device="cuda:99"))
    assert (remote == weights_of(train_members(data, SHORT, 3))).all()


def test_checkpoints_are_reused_only_for_the_same_work(data, tmp_path, monkeypatch):
    first = weights_of(train_members(data, SHORT, 2, checkpoints=tmp_path))
    trained, fit = [], module._fit
    monkeypatch.setattr(module, "_fit", lambda *arguments: trained.extend(arguments[2]) or fit(*arguments))
    assert (weights_of(train_members(data, SHORT, 3, checkpoints=tmp_path))[:2] == first).all()
    assert trained == [2]
    list(train_members(replace(data, labels=data.labels[::-1]), SHORT, 1, checkpoints=tmp_path))
    assert trained == [2, 0]


def test_a_member_whose_checkpoint_is_emptied_or_cut_short_is_trained_again(data, tmp_path):
    first = weights_of(train_members(data, SHORT, 2, checkpoints=tmp_path))
    for file, kept in zip(sorted(tmp_path.iterdir()), (0, -4), strict=True):
        file.write_bytes(file.read_bytes()[:kept])
    assert (weights_of(train_members(data, SHORT, 2, checkpoints=tmp_path)) == first).all()


def test_the_default_recipe_keeps_its_constraints(data):
    (member,) = train_members(data, SHORT, 1)
    weights, _, mix, output, _ = member.parameters
    assert (weights > 0).mean() > 0.6 and output.min() >= -2 and output.max() <= 5
    assert mix[0, 0] == 1 and 0 <= mix[0, 1] <= 1


def test_the_papers_recipe_stops_five_epochs_after_its_best(data):
    (member,) = train_members(data, replace(RECIPES["paper"], delta=10), 1)
    assert len(member.curves) == 6


def test_shuffled_labels_cannot_be_learned(data):
    real, shuffled = (list(train_members(data, SHORT, 5, shuffled=flag)) for flag in (False, True))
    assert np.mean([member.curves[-1, 2] for member in real]) > 0.95
    assert np.mean([member.curves[-1, 2] for member in shuffled]) < 0.6


def test_enrichment_finds_the_planted_terms_from_the_given_rows_alone(data):
    found = output_units(data, 0)
    assert [found[data.graph.terms.index.get_loc(f"T{c + 1}"), c] for c in range(3)] == [1, 1, 1]
    spoiled = replace(data, features=np.where((data.folds == 0)[:, None], 9, data.features))
    assert (output_units(spoiled, 0) == found).all()


def test_recipes_refuse_what_they_cannot_do():
    with pytest.raises(InputError, match="at least one term"):
        Recipe(terms=0)
    with pytest.raises(InputError, match="at most 1"):
        Recipe(ratio=2)
