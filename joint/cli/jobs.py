"""The processes of a bulk prediction, and the name by which a later run knows it."""

import hashlib
import uuid
from argparse import Namespace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from joint.errors import JointError
from joint.kb.bundled import is_bundled
from joint.kb.folder import MANIFEST
from joint.paths import checkpoint_path

if TYPE_CHECKING:
    from lightning_fabric import Fabric


def processes_on_a_node(options: Namespace) -> int:
    for name in ("devices", "processes_per_device", "num_nodes"):
        if getattr(options, name) < 1:
            raise JointError(f"--{name.replace('_', '-')} must be at least 1")
    return options.devices * options.processes_per_device


def has_several_processes(options: Namespace) -> bool:
    return processes_on_a_node(options) * options.num_nodes > 1


def device_of(local_rank: int, options: Namespace) -> str:
    """Return a process's device. With `--device cuda:2`, the GPUs are counted from that one."""
    kind, _, first = options.device.partition(":")
    if kind != "cuda" or not (first or "0").isdigit():
        return options.device
    return f"cuda:{int(first or 0) + local_rank // options.processes_per_device}"


def launch(files: list[str], options: Namespace) -> "Fabric":
    """Start the other processes, unless SLURM or torchrun has. Each runs this same command.

    They exchange only a few bytes, so they meet on the CPU. NCCL would not let two of them share a GPU.
    """
    from lightning_fabric import Fabric
    from lightning_fabric.strategies import DDPStrategy
    from lightning_fabric.utilities.exceptions import MisconfigurationException

    if not all(Path(file).is_file() for file in files):
        raise JointError("several processes cannot share a pipe; save the input to a file")
    try:
        strategy = DDPStrategy(timeout=timedelta(days=7))  # they meet only at the end
        processes = processes_on_a_node(options)
        fabric = Fabric(accelerator="cpu", strategy=strategy, devices=processes, num_nodes=options.num_nodes)
    except (ValueError, TypeError, RuntimeError, MisconfigurationException) as error:
        raise JointError(f"cannot run on {options.devices} × {options.device}: {str(error).splitlines()[0]}") from None
    fabric.launch()
    return fabric


def job_name(files: list[str], options: Namespace) -> str:
    """A name that changes with anything that would change the output."""
    paths = [*map(Path, files), checkpoint_path(options.checkpoint)]
    paths += [Path(options.kb, MANIFEST)] if options.kb and not is_bundled(options.kb) else []
    if not all(path.is_file() for path in paths):  # a pipe never gives the same twice
        return uuid.uuid4().hex[:16]
    stamps = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    settings = {name: value for name, value in vars(options).items() if name not in ("run", "batch_characters", "to")}
    return hashlib.sha256(repr([stamps, sorted(settings.items())]).encode()).hexdigest()[:16]
