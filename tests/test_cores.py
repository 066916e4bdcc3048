import pytest

from truncverify import cores


@pytest.fixture
def quota(tmp_path, monkeypatch):
    monkeypatch.setattr(cores.os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(cores, "CPU_QUOTA", tmp_path / "cpu.max")
    return cores.CPU_QUOTA


@pytest.mark.parametrize(("text", "count"), [("max 100000\n", 8), ("150000 100000\n", 2), ("3200000 100000\n", 8)])
def test_a_containers_quota_counts(quota, text, count):
    quota.write_text(text)
    assert cores.usable_cores() == count


@pytest.mark.usefixtures("quota")
@pytest.mark.parametrize(("setting", "count"), [("1", 1), ("3", 3), ("", 8)])
def test_threads_obey_the_environment(monkeypatch, setting, count):
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    assert (cores.usable_threads(), cores.usable_cores()) == (count, 8)
