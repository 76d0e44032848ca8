import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("PLANTED_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets, which belong to others. docs/data.md names their sources."""
    if not DATA.is_dir():
        pytest.skip("the public data sets are absent: set PLANTED_DATA to their folder")
    return DATA
