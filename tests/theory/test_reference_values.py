import pytest
from theory.reference import ENTRIES, computed


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["quantity"])
def test_reference_value(entry):
    assert computed(entry) == pytest.approx(list(entry["expected"].values()), rel=entry["rel_tol"], abs=0)
