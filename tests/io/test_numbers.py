import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphgonet_core.io.numbers import decimal_mark, parse_numbers


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=30),
    st.sampled_from([("", "."), (",", "."), ("'", "."), ("", ","), (".", ","), ("\xa0", ",")]),
)
def test_any_locale_gives_the_same_numbers(cents, marks):
    numbers = np.array(cents) / 100
    cells = pa.array([f"{n:,.2f}".translate(dict(zip(b",.", marks, strict=True))) for n in numbers])
    np.testing.assert_allclose(parse_numbers(cells, decimal_mark("file", cells)), numbers, rtol=1e-6)


@pytest.mark.parametrize("mark", ".,")
def test_three_decimals_are_not_thousands(mark):
    cells = pa.array([f"{n:.3f}".replace(".", mark) for n in np.linspace(2, 14, 50)])
    assert decimal_mark("file", cells) == mark
