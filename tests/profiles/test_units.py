import numpy as np
import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.profiles import gene_table, read_profiles

LOGS = {
    "log2(x+1)": lambda x: np.log2(x + 1),
    "log2(x+0.001)": lambda x: np.log2(x + 0.001),
    "ln(x+1)": np.log1p,
    "log10(x+1)": lambda x: np.log10(x + 1),
}


@pytest.fixture(scope="module")
def units(breast_counts):
    counts = breast_counts[["P1"]].astype(float)
    rate = counts.div(gene_table()["length"][counts.index].fillna(2000), axis=0)
    quartile = counts.quantile(0.75)
    return {
        "counts": counts,
        "counts, upper quartile": counts / quartile * 1000,
        "cpm": counts / counts.sum() * 1e6,
        "tpm": rate / rate.sum() * 1e6,
        "fpkm": rate / counts.sum() * 1e9,
        "fpkm, upper quartile": rate / quartile * 1e9,
    }


@pytest.mark.parametrize("log", [None, *LOGS])
@pytest.mark.parametrize(
    "unit", ["counts", "counts, upper quartile", "cpm", "tpm", "fpkm", "fpkm, upper quartile"]
)
def test_two_thirds_of_one_sample_give_the_unit_and_the_values(unit, log, units):
    truth = units[unit].sample(frac=2 / 3, random_state=0)
    profiles = read_profiles(LOGS[log](truth).round(5) if log else truth)
    assert profiles.unit == ("log_" if log else "") + unit.split(",")[0]
    assert profiles.receipt.unit_sure == ("unsure" not in profiles.receipt.unit_reason)
    assert profiles.per_length == unit.startswith(("tpm", "fpkm"))
    np.testing.assert_allclose(profiles.values, truth.T, rtol=1e-3, atol=1e-4)


def test_voom_offsets_differ_between_samples(breast_counts):
    sizes = breast_counts.sum() + 1
    profiles = read_profiles(np.log2((breast_counts + 0.5) / sizes * 1e6))
    assert profiles.unit == "log_cpm"
    np.testing.assert_allclose(profiles.values, (breast_counts / sizes * 1e6).T, rtol=1e-3, atol=1e-5)


def test_expressed_genes_alone_are_not_a_microarray(units):
    kept = units["tpm"][units["tpm"]["P1"] > 1]
    profiles = read_profiles(np.log2(kept + 1))
    assert profiles.unit == "log_tpm"
    np.testing.assert_allclose(profiles.values, kept.T, rtol=1e-3)


def test_a_background_under_every_gene_is_a_microarray(units):
    background = np.random.default_rng(0).lognormal(3, 0.3, (len(units["tpm"]), 1))
    assert read_profiles(np.log2(units["tpm"] * 20 + background)).unit == "log_intensity"


def test_a_row_of_ages_does_not_hide_the_logarithm(units):
    frame = np.log2(units["tpm"] + 1)
    frame.loc["age at diagnosis"] = 71
    assert read_profiles(frame).unit == "log_tpm"


@pytest.mark.parametrize(
    ("scale", "reason"),
    [
        (lambda x: x.sub(x.mean(axis=1), axis=0).div(x.std(axis=1) + 0.01, axis=0)[["P1"]], "centred"),
        (lambda x: (x - x.mean()) / x.std(ddof=0), "standardised"),
        (lambda x: x / x.max(), "between 0 and 1"),
        (lambda x: (2**x).sub((2**x).mean(axis=1), axis=0), "negative values among counts"),
    ],
)
def test_prescaled_values_are_passed_on_as_they_are(scale, reason, breast_counts):
    scaled = scale(np.log2(breast_counts + 1))
    profiles = read_profiles(scaled)
    assert profiles.unit == "scaled" and reason in profiles.receipt.unit_reason
    np.testing.assert_array_equal(profiles.values, scaled.T.astype(np.float32))


def test_samples_on_different_scales_are_refused(breast_counts):
    with pytest.raises(InputError, match="mixes scales: P2 look"):
        read_profiles(breast_counts.assign(P2=np.log2(breast_counts["P2"] + 1)))


def test_the_user_overrides_the_unit_within_reason(panel):
    assert read_profiles(panel, unit="tpm").per_length
    np.testing.assert_allclose(read_profiles(np.log2(panel + 1), unit="log_fpkm").values, panel.T, rtol=1e-4)
    for frame, unit, message in [
        (panel, "log_tpm", "not logarithms"),
        (np.log2(panel + 0.1), "counts", "negative"),
        (panel, "rpm", "not a unit"),
    ]:
        with pytest.raises(InputError, match=message):
            read_profiles(frame, unit=unit)


def batch_corrected(logs, spread):
    return logs + np.random.default_rng(0).normal(0, spread, logs.shape)


def test_one_negative_value_leaves_the_pseudocount_as_it_was(units):
    logs = np.log2(units["cpm"] + 1)
    logs.iloc[5] = -0.01
    np.testing.assert_allclose(
        read_profiles(logs).values[0, 6:], units["cpm"]["P1"][6:], rtol=1e-3, atol=1e-4
    )


@pytest.mark.parametrize("spread", [0.02, 0.2, 0.4])
@pytest.mark.parametrize("pseudocount", [1, 0.25])
def test_the_pseudocount_is_found_after_batch_correction(pseudocount, spread, units):
    cpm = units["cpm"]["P1"].to_numpy()
    values = read_profiles(batch_corrected(np.log2(units["cpm"] + pseudocount), spread)).values[0]
    low = (cpm > 0.5) & (cpm < 2)
    assert np.median(values[cpm == 0]) < 0.02 and np.median(values[low] / cpm[low]) == pytest.approx(
        1, abs=0.1
    )


@pytest.mark.parametrize("spread", [0, 0.1, 0.4])
def test_vst_is_undone_and_is_no_microarray(spread, units):
    q, dispersion, extra = units["counts"], 0.1, 3  # the formula is that of DESeq2's vignette on the vst
    root = np.sqrt(dispersion * q * (1 + extra + dispersion * q))
    vst = np.log2((1 + extra + 2 * dispersion * q + 2 * root) / (4 * dispersion) * 1.13)
    profiles = read_profiles(batch_corrected(vst, spread))
    low = q["P1"].between(10, 40).to_numpy()
    assert profiles.unit == "log_counts"
    assert np.median(profiles.values[0, low] / q["P1"][low]) == pytest.approx(1.13, rel=0.2)


def test_counts_a_little_below_zero_are_zero(breast_counts):
    profiles = read_profiles(breast_counts - 0.7)
    assert profiles.unit == "counts"
    np.testing.assert_allclose(profiles.values, (breast_counts - 0.7).clip(0).T, rtol=1e-5)


def test_tpm_that_favours_long_genes_is_not_named_counts(units):
    """Total RNA from formalin-fixed tissue: much of the million lies outside the file's genes."""
    noise = np.random.default_rng(0).lognormal(0, 0.3, units["cpm"].shape)
    tpm = 0.3 * (units["cpm"] * noise) ** 0.85 * 2
    profiles = read_profiles(np.log2(tpm + 0.001).round(2))
    assert profiles.unit == "log_tpm" and not profiles.receipt.unit_sure
    np.testing.assert_allclose(profiles.values, tpm.T, rtol=0.01, atol=1e-4)
