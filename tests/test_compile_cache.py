"""The cache of compiled kernels can cost time, but never a run or a right answer."""

import numba
import pytest

from planted import runtime

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


def double(x):
    return 2 * x


@pytest.fixture
def compiles(monkeypatch, tmp_path):
    """Run `double` as a new process would, and say whether it had to be compiled."""
    monkeypatch.delenv("PLANTED_NO_CACHE", raising=False)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def compiles():
        compiled = runtime.kernel(double)
        assert compiled(21) == 42
        return not compiled.stats.cache_hits

    return compiles


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_rebuilt(compiles, tmp_path, pattern):
    assert compiles()
    (path,) = tmp_path.rglob(pattern)
    path.write_bytes(path.read_bytes()[:40])
    assert compiles()
    assert not compiles()


def test_a_cache_that_cannot_be_written_is_done_without(compiles, tmp_path):
    assert compiles()
    for path in list(tmp_path.rglob("*.nb?")):
        path.unlink()
        path.mkdir()
    assert compiles()


def test_a_change_to_any_file_of_the_package_recompiles(compiles, monkeypatch, tmp_path):
    helper, read_afresh = tmp_path / "package/inner/helper.py", runtime._source_hash.__wrapped__
    helper.parent.mkdir(parents=True)
    helper.write_text("STEP = 1")
    monkeypatch.setattr(runtime, "_source_hash", lambda: read_afresh(tmp_path / "package"))
    assert compiles()
    assert not compiles()
    helper.write_text("STEP = 2")
    assert compiles()
