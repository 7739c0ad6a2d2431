"""The LightningModule: one network, one loss."""

from dataclasses import asdict, replace
from statistics import fmean
from typing import Any

import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.loggers import WandbLogger
from pytorch_lightning.plugins import MixedPrecision
from torch import Tensor
from torch.optim import Optimizer

from joint.checkpoints import checkpoint as checkpoints
from joint.checkpoints.migrations import PREFIX, migrate
from joint.document import LINKS
from joint.errors import JointError, check_choice
from joint.evaluation.scorecard import Scorecard
from joint.evaluation.scoring import score_document
from joint.inference.runtime.precision import read_in_int8
from joint.inference.strategies import decoder
from joint.kb.store import EntityStore
from joint.model.config import ModelConfig
from joint.model.network import Network
from joint.paths import checkpoint_path
from joint.training.config import TrainingConfig
from joint.training.data.batches import Batch, BatchBuilder, NoWords, kbs_for
from joint.training.data.datamodule import DevBatch, JointData, tell
from joint.training.examples import COLUMNS, are_public, example_rows
from joint.training.finetune.rehearsal import Rehearsal
from joint.training.finetune.retention import Retention, chaining_parts
from joint.training.int8_products import multiply_in_int8
from joint.training.losses.combined import compute_losses
from joint.training.optimizer import freeze, make_optimizer, match_state_by_name
from joint.training.padding import pad_linear_layers
from joint.training.provenance import describe_stage
from joint.training.starting import starting_network

HEADLINE = ("mention_f1", "conll_f1", "gold_mention_link_f1", "link_f1", "fine_f1", "component_f1")
_EXAMPLE_DOCUMENTS = 4
_WORDS_PER_UNIT = 250  # a fixed divisor of the loss, so that a word weighs the same in every batch


class JointModule(LightningModule):
    """The joint model. Its network is built when the data's types are known, or from a checkpoint."""

    network: Network
    kb: EntityStore
    other_kbs: list[EntityStore]
    rehearsal: Rehearsal | None = None
    stage: dict[str, Any] | None = None  # this run's entry in the checkpoint's history

    def __init__(self, model: ModelConfig | dict, training: TrainingConfig | dict) -> None:
        super().__init__()
        self.model_config = ModelConfig(**model) if isinstance(model, dict) else model
        self.recipe = TrainingConfig(**training) if isinstance(training, dict) else training
        # Plain dictionaries, which `weights_only=True` accepts.
        self.save_hyperparameters({"model": asdict(self.model_config), "training": asdict(self.recipe)})
        check_choice(self.recipe.link or LINKS[0], LINKS, "training.link")
        if self.recipe.retain and not self.recipe.start_from:
            raise JointError("--training.retain needs --training.start_from")
        self.decode = decoder(self.recipe.strategy)
        self.scorecard = Scorecard(is_shared=True)
        self.examples: list[list[Any]] = []

    def setup(self, stage: str) -> None:
        data = self.trainer.datamodule  # type: ignore[attr-defined]
        if not hasattr(self, "network"):
            self.network = starting_network(
                self.model_config,
                self.recipe.start_from,
                data.train.labels,
                self.recipe.fresh_linker,
                self.recipe.fresh_encoder,
            )
        self.hparams["model"] = asdict(self.network.config)
        self.stage = describe_stage([*data.train_sources, *data.dev_sources], data.kb_sources)
        self.kb, *self.other_kbs = data.open_kbs(self.network.entity_encoder)
        recipe = self.recipe
        if recipe.retain and recipe.start_from:
            recipe = self._retain(recipe.start_from, data)
        if recipe.freeze_mentions:
            freeze(self.network.word_norm, self.network.detector)
        if recipe.freeze_antecedents:
            freeze(*chaining_parts(self.network))
        if recipe.freeze_encoder or recipe.freeze_mentions:
            self.network.encoder.freeze()
        elif recipe.gradient_checkpointing:
            self.network.encoder.recompute_activations()
        is_on_cpu = self.trainer.strategy.root_device.type == "cpu"
        if recipe.int8_encoder and is_on_cpu:
            self._use_int8(is_frozen=recipe.freeze_encoder or recipe.freeze_mentions)
        if self.trainer.precision == "bf16-mixed" and is_on_cpu:
            pad_linear_layers(self.network)
            # In bf16 a CPU's fused attention takes twice as long as its plain products.
            self.network.encoder.transformer.set_attn_implementation("eager")

    def _use_int8(self, is_frozen: bool) -> None:
        encoder = self.network.encoder
        if is_frozen:
            read_in_int8(encoder)
        elif not encoder.adapted:
            raise JointError("--training.int8_encoder needs a frozen encoder, or one with --model.lora_rank")
        elif self.trainer.precision == "32-true":  # bf16 has fast products of its own
            multiply_in_int8(encoder.transformer)

    def _retain(self, start_from: str, data: JointData) -> TrainingConfig:
        """The recipe, without the parts that the data does not teach."""
        start = checkpoints.load_network(checkpoint_path(start_from)).to(self.trainer.strategy.root_device)
        if self.network.labels.taxonomy and not start.labels.taxonomy:
            return self.recipe  # a new task, whose entities are not the old mentions
        if start.device.type == "cpu":
            read_in_int8(start.encoder)
        if start.labels.has_links and self.recipe.rehearsal_weight:
            self.rehearsal = Rehearsal(start)
        data.retain(Retention(start, self.kb))
        if data.train.labels.coverage == self.network.labels.coverage:
            return self.recipe
        # Data that marks only some of a text's chains makes the model forget the other kinds.
        keeps_chains = start.labels.has_chains and data.train.labels.coverage != "chained"
        if keeps_chains:
            freeze(*chaining_parts(self.network), self.network.described_antecedents)
        tuned = "links" if keeps_chains else "chains and links"
        tell(f"The documents mark only some mentions, so only {tuned} are tuned.")
        return replace(self.recipe, freeze_mentions=True, int8_encoder=True)

    def batch_builder(self) -> BatchBuilder:
        return BatchBuilder(self.network, [self.kb, *self.other_kbs], self.recipe)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["joint"] = checkpoints.describe(self.network)
        if self.stage:
            settings = checkpoints.without_paths(asdict(self.recipe))
            this_stage = self.stage | {"steps": self.global_step, "training": settings}
            checkpoint["joint"]["history"] = [*self.network.history, this_stage]
        checkpoint["state_dict"] = checkpoints.own_weights(self.network)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        is_resuming = hasattr(self, "network")
        changes = asdict(self.network.config) if is_resuming else self._stated_settings(checkpoint)
        migrate(checkpoint)
        restored = checkpoints.restore(checkpoint, **changes)
        checkpoint["state_dict"] = restored.state_dict(prefix=PREFIX)
        if not is_resuming:
            self.network, self.hparams["model"] = restored, asdict(restored.config)
        elif checkpoint.get("optimizer_states"):
            match_state_by_name(checkpoint, self.network, self.recipe)
            self.trainer.datamodule.resume(checkpoint["loops"]["fit_loop"])  # type: ignore[attr-defined]

    def _stated_settings(self, checkpoint: dict[str, Any]) -> dict[str, Any]:
        """A setting that is newer than the checkpoint, and left at its default, is for the migration to choose."""
        known = checkpoint.get("joint", {}).get("config", ())
        settings = {name: value for name, value in asdict(self.model_config).items() if name in known}
        return settings | self.model_config.changes()

    def training_step(self, batch: Batch | NoWords, batch_index: int) -> Tensor:
        # A zero for every weight, since DDP wants a gradient even for the heads that a batch skips.
        total = 0 * torch.stack([p.flatten()[0] for p in self.parameters() if p.requires_grad and p.numel()]).sum()
        if isinstance(batch, NoWords):
            return total
        torch.manual_seed(batch.seed)
        kb = batch.table or [self.kb, *self.other_kbs][batch.kb]
        losses = compute_losses(self.network, batch, kb, self.recipe)
        if self.rehearsal:
            losses["rehearsal"] = self.recipe.rehearsal_weight * self.rehearsal.loss(self.network, batch.seed)
        parts = {f"train/{name}_loss": loss / _WORDS_PER_UNIT for name, loss in losses.items()}
        total = sum(parts.values(), total)
        if not total.isfinite():
            raise JointError(f"the loss is not finite on {batch.ids}")
        self.log("train/loss", total, prog_bar=True, batch_size=1)
        self.log_dict(parts, batch_size=1)
        return total

    def validation_step(self, batch: DevBatch, batch_index: int) -> None:
        trainer, logs_text = self.trainer, self.recipe.log_private_text
        data = trainer.datamodule  # type: ignore[attr-defined]
        if batch_index * trainer.world_size + trainer.global_rank >= len(data.dev):
            return  # the distributed sampler repeats documents until every process has as many
        for gold in batch.documents:
            gold, kbs = (
                replace(gold, language=gold.language or self.network.config.language),
                [self.kb, *self.other_kbs],
            )
            kb = kbs[kbs_for(gold.language, kbs)[0]]
            predicted = score_document(self.scorecard, self.network, kb, gold, self.decode)
            if batch_index < _EXAMPLE_DOCUMENTS and (logs_text or are_public(data.scored_sources)):
                self.examples += example_rows(predicted, gold, shows_kb=logs_text or are_public(data.kb_sources))

    def on_validation_epoch_end(self) -> None:
        scores = self.scorecard.compute()
        self.scorecard.reset()
        headline = {name: scores[name] for name in HEADLINE if name in scores}
        self.log_dict({f"dev/{name}": value for name, value in scores.items()}, sync_dist=True)
        self.log("dev/score", fmean(headline.values()) if headline else 0.0, sync_dist=True)
        self.print(f"epoch {self.current_epoch}:", *(f"{name} {100 * v:.1f} " for name, v in headline.items()))
        for logger in self.loggers:
            if isinstance(logger, WandbLogger) and self.examples:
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
