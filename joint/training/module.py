"""The LightningModule: one network, one loss."""

from dataclasses import asdict
from statistics import fmean
from typing import Any

import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.loggers import WandbLogger
from pytorch_lightning.plugins import MixedPrecision
from torch import Tensor
from torch.optim import Optimizer

from joint.errors import JointError
from joint.evaluation.scorecard import Scorecard
from joint.evaluation.scoring import score_document
from joint.inference.strategies import decoder
from joint.kb.store import EntityStore
from joint.model import checkpoint as checkpoints
from joint.model.config import ModelConfig
from joint.model.migrations import PREFIX, migrate
from joint.model.network import Network
from joint.training.batches import Batch, BatchBuilder, NoWords
from joint.training.config import TrainingConfig
from joint.training.data import DevBatch
from joint.training.examples import COLUMNS, example_rows
from joint.training.losses import compute_losses
from joint.training.optimizer import make_optimizer, match_state_by_name
from joint.training.starting import starting_network

HEADLINE = ("mention_f1", "conll_f1", "gold_mention_link_f1", "link_f1", "fine_f1", "component_f1")
_EXAMPLE_DOCUMENTS = 4
_WORDS_PER_UNIT = 250  # a fixed divisor of the loss, so that a word weighs the same in every batch


class JointModule(LightningModule):
    """The joint model. Its network is built when the data's types are known, or from a checkpoint."""

    network: Network
    kb: EntityStore

    def __init__(self, model: ModelConfig | dict, training: TrainingConfig | dict) -> None:
        super().__init__()
        self.model_config = ModelConfig(**model) if isinstance(model, dict) else model
        self.recipe = TrainingConfig(**training) if isinstance(training, dict) else training
        # Plain dictionaries, which `weights_only=True` accepts.
        self.save_hyperparameters({"model": asdict(self.model_config), "training": asdict(self.recipe)})
        self.decode = decoder(self.recipe.strategy)
        self.scorecard = Scorecard()
        self.examples: list[list[Any]] = []

    def setup(self, stage: str) -> None:
        data = self.trainer.datamodule  # type: ignore[attr-defined]
        if not hasattr(self, "network"):
            self.network = starting_network(self.model_config, self.recipe.start_from, data.train.labels)
        self.hparams["model"] = asdict(self.network.config)
        if self.recipe.freeze_encoder:
            self.network.encoder.freeze()
        elif self.recipe.gradient_checkpointing:
            self.network.encoder.recompute_activations()
        self.kb = data.open_kb(self.network.entity_encoder)

    def batch_builder(self) -> BatchBuilder:
        return BatchBuilder(self.network.preprocess, self.network.labels, self.kb, self.recipe)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["joint"] = checkpoints.describe(self.network)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        migrate(checkpoint)
        is_resuming = hasattr(self, "network")
        restored = checkpoints.restore(checkpoint, **asdict(self.network.config if is_resuming else self.model_config))
        checkpoint["state_dict"] = restored.state_dict(prefix=PREFIX)
        if not is_resuming:
            self.network = restored
        elif checkpoint.get("optimizer_states"):
            match_state_by_name(checkpoint, self.network, self.recipe)
            self.trainer.datamodule.resume(checkpoint["loops"]["fit_loop"])  # type: ignore[attr-defined]

    def training_step(self, batch: Batch | NoWords, batch_index: int) -> Tensor:
        # A zero for every weight, since DDP wants a gradient even for the heads that a batch skips.
        total = 0 * torch.stack([p.flatten()[0] for p in self.parameters() if p.requires_grad and p.numel()]).sum()
        if isinstance(batch, NoWords):
            return total
        torch.manual_seed(batch.seed)
        losses = compute_losses(self.network, batch, self.kb, self.recipe)
        parts = {f"train/{name}_loss": loss / _WORDS_PER_UNIT for name, loss in losses.items()}
        total = sum(parts.values(), total)
        if not total.isfinite():
            raise JointError(f"the loss is not finite on {batch.ids}")
        self.log("train/loss", total, prog_bar=True, batch_size=1)
        self.log_dict(parts, batch_size=1)
        return total

    def validation_step(self, batch: DevBatch, batch_index: int) -> None:
        trainer = self.trainer
        if batch_index * trainer.world_size + trainer.global_rank >= len(trainer.datamodule.dev):  # type: ignore[attr-defined]
            return  # the distributed sampler repeats documents until every process has as many
        for gold in batch.documents:
            predicted = score_document(self.scorecard, self.network, self.kb, gold, self.decode)
            if batch_index < _EXAMPLE_DOCUMENTS:
                self.examples += example_rows(predicted, gold)

    def on_validation_epoch_end(self) -> None:
        scores = self.scorecard.compute()
        self.scorecard.reset()
        headline = {name: scores[name] for name in HEADLINE if name in scores}
        self.log_dict({f"dev/{name}": value for name, value in scores.items()}, sync_dist=True)
        self.log("dev/score", fmean(headline.values()) if headline else 0.0, sync_dist=True)
        self.print(f"epoch {self.current_epoch}:", *(f"{name} {100 * v:.1f} " for name, v in headline.items()))
        for logger in self.loggers:
            if isinstance(logger, WandbLogger):
                logger.log_table("dev/examples", columns=COLUMNS, data=self.examples)
        self.examples = []

    def configure_gradient_clipping(
        self, optimizer: Optimizer, gradient_clip_val: float | None = None, gradient_clip_algorithm: str | None = None
    ) -> None:
        """Lightning refuses to clip for a fused optimiser in any mixed precision, though bf16 scales no gradients."""
        plugin = self.trainer.precision_plugin
        if type(plugin) is not MixedPrecision or plugin.scaler is not None:
            self.clip_gradients(optimizer, gradient_clip_val, gradient_clip_algorithm)
        elif gradient_clip_val:
            clip = plugin.clip_grad_by_value if gradient_clip_algorithm == "value" else plugin.clip_grad_by_norm
            clip(optimizer, gradient_clip_val)

    def configure_optimizers(self) -> Any:
        steps = self.trainer.estimated_stepping_batches
        if not 0 <= steps < float("inf"):
            raise JointError("the learning rate needs an end: set --trainer.max_epochs or --trainer.max_steps")
        is_fused = self.trainer.precision in ("32-true", "bf16-mixed")  # fp16's gradients are scaled until it steps
        return make_optimizer(self.network, self.recipe, steps, is_fused)
