from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets, which belong to others and are kept beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the public data sets are not beside this checkout, in ../shared/data")
    return SHARED / "data"
