"""Settings that libraries read from the environment, once, as they load. A user's own come first."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_CGROUPS, _MEMBERSHIPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_QUOTA_FILES = {"": ["cpu.max"], "cpu": ["cpu.cfs_quota_us", "cpu.cfs_period_us"]}  # in cgroups v2, and in v1


def prepare() -> None:
    # ONNX Runtime's builds report to Microsoft, on Linux and macOS too.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    # For an encoder with no safetensors, transformers would ask a service on the hub to convert it.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    # An idle OpenMP thread spins for milliseconds, on a core that another job needs. These are for GNU's and LLVM's.
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "1000")
        os.environ.setdefault("KMP_BLOCKTIME", "0")
    if "OMP_NUM_THREADS" not in os.environ and (cores := cpu_quota()):
        os.environ["OMP_NUM_THREADS"] = str(cores)
        os.environ.setdefault("RAYON_NUM_THREADS", str(cores))  # the tokenizers'
        if "torch" in sys.modules:
            torch = sys.modules["torch"]
            torch.set_num_threads(min(cores, torch.get_num_threads()))
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_keep_to_one_thread)


def cpu_quota() -> int | None:
    """The cores' worth of time that a container allows, if that is fewer than it shows."""
    quotas = []
    for folder, files in _own_cgroups():
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            quota, period = map(int, " ".join((folder / file).read_text() for file in files).split())
            quotas.append(math.ceil(quota / period))
    return min((cores for cores in quotas if 0 < cores < len(os.sched_getaffinity(0))), default=None)


def _own_cgroups() -> Iterator[tuple[Path, list[str]]]:
    """This process's and those around it, each with the files that would hold a quota."""
    for membership in _MEMBERSHIPS.read_text().splitlines() if _MEMBERSHIPS.exists() else ():
        _, controllers, path = membership.split(":", 2)
        own = Path(path.lstrip("/"))
        for controller in _QUOTA_FILES.keys() & controllers.split(","):
            yield from ((_CGROUPS / controller / group, _QUOTA_FILES[controller]) for group in (own, *own.parents))


def _keep_to_one_thread() -> None:
    """A fork has none of its parent's OpenMP threads, and would wait for them for ever."""
    if "torch" in sys.modules:
        sys.modules["torch"].set_num_threads(1)
