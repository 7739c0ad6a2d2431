import os
import subprocess
import sys

import pytest

from joint import environment

SETTINGS = ("OMP_NUM_THREADS", "OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "ORT_DISABLE_TELEMETRY")


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu.max": "900000 100000\n"}, None),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
        ({"job/cpu.max": "300000 100000\n", "cpu.max": "400000 100000\n"}, 3),
        ({}, None),
    ],
)
def test_a_containers_quota(tmp_path, monkeypatch, files, cores):
    for name, content in (files | {"own": "4:cpu,cpuacct:/job/step\n0::/job/step\n"}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(environment, "_CGROUPS", tmp_path)
    monkeypatch.setattr(environment, "_MEMBERSHIPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    assert environment.cpu_quota() == cores


@pytest.mark.skipif(sys.platform != "linux", reason="asks GNU's OpenMP")
def test_a_start_keeps_to_the_quota_spins_little_and_loads_no_slow_library():
    script = """
import os, sys, joint
joint.environment.cpu_quota = lambda: 1
joint.environment.prepare()
joint.Linker.load(kb="sample")("Paris")
print(sys.modules["torch"].get_num_threads(), os.environ["ORT_DISABLE_TELEMETRY"], "transformers" in sys.modules)
"""
    own = {name: value for name, value in os.environ.items() if name not in SETTINGS} | {"OMP_DISPLAY_ENV": "VERBOSE"}
    done = subprocess.run([sys.executable, "-c", script], env=own, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["1", "1", "False"] and "GOMP_SPINCOUNT = '1000'" in done.stderr
