"""A run's folder: its config, its checkpoints and its wandb log."""

import os
import uuid
from datetime import datetime
from pathlib import Path
from typing import Any

from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.loggers import WandbLogger

from joint.errors import JointError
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
    return folder


def checkpoint_callbacks(folder: Path) -> list[ModelCheckpoint]:
    shared: dict[str, Any] = {"dirpath": folder, "enable_version_counter": False}
    return [
        ModelCheckpoint(filename=Path(BEST).stem, monitor="dev/score", mode="max", save_weights_only=True, **shared),
        ModelCheckpoint(filename=Path(LAST).stem, save_on_train_epoch_end=True, **shared),
    ]


def wandb_logger(folder: Path) -> WandbLogger:
    """A resumed run keeps its id."""
    folder.mkdir(parents=True, exist_ok=True)
    id_file = folder / "wandb-id.txt"
    if not id_file.exists():
        id_file.write_text(uuid.uuid4().hex[:12])
    return WandbLogger(folder.name, folder, id=id_file.read_text(), **wandb_settings())
