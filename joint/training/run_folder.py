"""A run's folder: its config, its checkpoints and its wandb log."""

import os
import time
import uuid
from datetime import datetime
from pathlib import Path
from typing import Any

from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.callbacks import Callback, Checkpoint, ModelCheckpoint
from pytorch_lightning.loggers import WandbLogger
from pytorch_lightning.plugins import TorchCheckpointIO
from pytorch_lightning.utilities import rank_zero_only

from joint.atomic import replacing
from joint.checkpoints.checkpoint import write
from joint.errors import JointError
from joint.tracking import wandb_settings

CONFIG, BEST, LAST, EXPORTED = "config.yaml", "best.ckpt", "last.ckpt", "model.ckpt"
_WANDB_ID = "WANDB_RUN_ID"
_INHERITED = "JOINT_RUN_FOLDER"  # DDP starts the other processes with the same command line


def choose_folder(asked: str | None, is_resumed: bool) -> Path:
    if os.environ.get("LOCAL_RANK") and _INHERITED in os.environ:
        return Path(os.environ[_INHERITED])
    # A sweep's agents start several runs in the same second.
    name = "_".join(filter(None, [f"{datetime.now():%Y-%m-%d_%H-%M-%S}", os.environ.get(_WANDB_ID)]))
    folder = Path(asked or f"runs/{name}")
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


class SaveWithinEpoch(Checkpoint):
    """Saves every few minutes, and keeps the place of a run that `max_steps` or `max_time` stops within an epoch.

    ModelCheckpoint's own timer may fire while gradients accumulate, or before the epoch's validation.
    """

    def __init__(self, path: Path, minutes: float) -> None:
        self.path, self.seconds = path, 60 * minutes
        self.stopped_at: dict[str, Any] | None = None

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.saved_at = time.monotonic()

    def on_train_batch_end(self, trainer: Trainer, module: LightningModule, loss: Any, batch: Any, index: int) -> None:
        if index + 1 == trainer.num_training_batches or trainer.fast_dev_run:  # type: ignore[attr-defined]
            return
        is_stopping = trainer.should_stop or trainer.global_step == trainer.max_steps
        self.stopped_at = trainer.fit_loop.state_dict() if is_stopping else None
        has_stepped = (index + 1) % trainer.accumulate_grad_batches == 0
        if has_stepped and trainer.strategy.broadcast(time.monotonic() - self.saved_at >= self.seconds):
            trainer.save_checkpoint(self.path, weights_only=False)
            self.saved_at = time.monotonic()

    def on_train_batch_start(self, trainer: Trainer, module: LightningModule, batch: Any, index: int) -> None:
        self.stopped_at = None  # `min_steps` or `min_epochs` overruled the stop

    def on_save_checkpoint(self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]) -> None:
        if self.stopped_at:  # by now Lightning has counted the epoch as finished
            checkpoint["loops"]["fit_loop"] = self.stopped_at


def checkpoint_callbacks(folder: Path, minutes: float) -> list[Callback]:
    shared: dict[str, Any] = {"dirpath": folder, "enable_version_counter": False}
    return [
        ModelCheckpoint(filename=Path(BEST).stem, monitor="dev/score", mode="max", save_weights_only=True, **shared),
        ModelCheckpoint(filename=Path(LAST).stem, save_on_train_epoch_end=True, **shared),
        SaveWithinEpoch(folder / LAST, minutes),
    ]


def wandb_logger(folder: Path, logs_text: bool) -> WandbLogger:
    """A run takes the id that a sweep gives it, and keeps its id when it resumes."""
    id_file = folder / "wandb-id.txt"
    id = os.environ.get(_WANDB_ID) or (id_file.read_text() if id_file.exists() else uuid.uuid4().hex[:12])
    if rank_zero_only.rank == 0:  # type: ignore[attr-defined]
        with replacing(id_file) as scratch:
            scratch.write_text(id)
    return WandbLogger(folder.name, folder, id=id, **wandb_settings(logs_text))
