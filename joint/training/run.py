"""A run's folder: its config, its checkpoints and its wandb log."""

import os
import uuid
from datetime import datetime
from pathlib import Path
from typing import Any

from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.loggers import WandbLogger
from pytorch_lightning.plugins import TorchCheckpointIO
from pytorch_lightning.utilities import rank_zero_only

from joint.errors import JointError
from joint.files import replacing
from joint.model.checkpoint import write
from joint.tracking import wandb_settings

CONFIG, BEST, LAST, EXPORTED = "config.yaml", "best.ckpt", "last.ckpt", "model.ckpt"
_INHERITED = "JOINT_RUN_FOLDER"  # DDP starts the other processes with the same command line


def choose_folder(asked: str | None, is_resumed: bool) -> Path:
    if os.environ.get("LOCAL_RANK") and _INHERITED in os.environ:
        return Path(os.environ[_INHERITED])
    folder = Path(asked or f"runs/{datetime.now():%Y-%m-%d_%H-%M-%S}")
    if not is_resumed and (folder / LAST).exists():
        raise JointError(f"{folder} holds a run already; continue it with --resume {folder}, or choose another")
    os.environ[_INHERITED] = str(folder)
    for leftover in folder.glob(".*.ckpt.*.tmp") if is_resumed else ():  # of a write that was killed
        leftover.unlink(missing_ok=True)
    return folder


class AtomicCheckpoints(TorchCheckpointIO):
    """Lightning writes to the temporary folder and moves the file, which from another disk is a plain copy."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        write(checkpoint, path)


def checkpoint_callbacks(folder: Path) -> list[ModelCheckpoint]:
    shared: dict[str, Any] = {"dirpath": folder, "enable_version_counter": False}
    return [
        ModelCheckpoint(filename=Path(BEST).stem, monitor="dev/score", mode="max", save_weights_only=True, **shared),
        ModelCheckpoint(filename=Path(LAST).stem, save_on_train_epoch_end=True, **shared),
    ]


def wandb_logger(folder: Path) -> WandbLogger:
    """A resumed run keeps its id."""
    id_file = folder / "wandb-id.txt"
    id = id_file.read_text() if id_file.exists() else uuid.uuid4().hex[:12]
    if rank_zero_only.rank == 0:  # type: ignore[attr-defined]
        with replacing(id_file) as scratch:
            scratch.write_text(id)
    return WandbLogger(folder.name, folder, id=id, **wandb_settings())
