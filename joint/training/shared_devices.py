"""Several training processes on each GPU. Most of a step is the host's work, so one process leaves a GPU idle."""

from pytorch_lightning.accelerators import CPUAccelerator, CUDAAccelerator
from pytorch_lightning.strategies import DDPStrategy

from joint.errors import JointError


def sharing_strategy(is_on_gpu: bool, devices: list[int] | str | int, processes_per_device: int) -> DDPStrategy:
    """`devices` is the Trainer's setting."""
    if processes_per_device < 1:
        raise JointError(f"--processes_per_device must be at least 1, not {processes_per_device}")
    accelerator = CUDAAccelerator if is_on_gpu else CPUAccelerator
    chosen = accelerator.parse_devices(accelerator.auto_device_count() if devices == "auto" else devices)  # type: ignore[arg-type]
    distinct = accelerator.get_parallel_devices(chosen)  # type: ignore[arg-type]
    shared = [device for device in distinct for _ in range(processes_per_device)]
    return DDPStrategy(parallel_devices=shared, process_group_backend="gloo")  # NCCL refuses two ranks on one GPU
