"""The LightningModule: one network, one loss."""

import random
from dataclasses import asdict, replace
from statistics import fmean
from typing import Any

import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.loggers import WandbLogger
from torch import Tensor

from joint.document import Document
from joint.errors import JointError
from joint.evaluation import score_document
from joint.kb.store import KnowledgeBase
from joint.metrics.scorecard import Scorecard
from joint.model import checkpoint as checkpoints
from joint.model.config import ModelConfig
from joint.model.encoder import Encoder
from joint.model.inputs import prepare
from joint.model.kb_view import KBView
from joint.model.labels import Labels
from joint.model.network import Network
from joint.strategies import decoder
from joint.structure.taxonomy import load_taxonomy
from joint.training.config import TrainingConfig
from joint.training.data import Batch
from joint.training.examples import COLUMNS, example_rows
from joint.training.finetuning import continue_from
from joint.training.losses import compute_losses

HEADLINE = ("mention_f1", "conll_f1", "gold_mention_link_f1", "link_f1", "fine_f1", "component_f1")
_LINKER = ("query_encoder", "mention_scorer", "fusion", "chain_scorer")
_EXAMPLE_DOCUMENTS = 4
_WORDS_PER_UNIT = 250  # a fixed divisor of the loss, so that a word weighs the same in every document


class JointModule(LightningModule):
    """The joint model. Its network is built when the data's types are known, or from a checkpoint."""

    network: Network
    kb: KnowledgeBase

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
            self.network = self._new_network(data.train.labels)
            self.hparams["model"] = asdict(self.network.config)
        self.kb = data.open_kb(self.network.space)

    def _new_network(self, labels: Labels) -> Network:
        config = self.model_config
        if config.taxonomy:
            labels = replace(labels, taxonomy=asdict(load_taxonomy(config.taxonomy)))
        if self.recipe.start_from:
            return continue_from(self.recipe.start_from, config, labels)
        return Network(config, Encoder.pretrained(config.encoder, config.window), labels)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["joint"] = checkpoints.describe(self.network)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        if not hasattr(self, "network"):
            self.network = checkpoints.build_network(checkpoint["joint"], **asdict(self.model_config))
        checkpoint["state_dict"] = checkpoints.full_precision(checkpoint["state_dict"])

    def training_step(self, batch: Batch, batch_index: int) -> Tensor:
        # A zero for every weight, since DDP wants a gradient even for the heads that a document skips.
        total = 0 * torch.stack([p.flatten()[0] for p in self.parameters() if p.requires_grad and p.numel()]).sum()
        parts: dict[str, Tensor] = {}
        for document in batch.documents:
            if random.random() < self.recipe.raw_text:
                document = document.unsegmented()
            inputs = prepare(document, self.network.encoder.tokenizer).to(self.device)
            if len(inputs):
                losses = compute_losses(self.network, document, inputs, self._thinned_kb(document), self.recipe)
                parts |= {name: parts.get(name, 0) + loss / _WORDS_PER_UNIT for name, loss in losses.items()}
        total = sum(parts.values(), total)
        if not total.isfinite():
            raise JointError(f"the loss is not finite on {[document.id for document in batch.documents]}")
        self.log("train/loss", total, prog_bar=True, batch_size=1)
        self.log_dict({f"train/{name}_loss": loss for name, loss in parts.items()}, batch_size=1)
        return total

    def _thinned_kb(self, document: Document) -> KBView:
        def keep() -> bool:
            return random.random() >= self.recipe.kb_dropout

        entities = dict.fromkeys(mention.entity for mention in document.mentions if mention.entity)
        hidden = tuple(self.kb.row(entity) for entity in entities if not keep())
        aliases = keep()
        return KBView(self.kb, self.network.space, aliases and keep(), aliases, keep(), hidden)

    def validation_step(self, batch: Batch, batch_index: int) -> None:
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

    def configure_optimizers(self) -> Any:
        recipe, steps = self.recipe, self.trainer.estimated_stepping_batches
        if not 0 <= steps < float("inf"):
            raise JointError("the learning rate needs an end: set --trainer.max_epochs or --trainer.max_steps")
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, parameter in self.network.named_parameters():
            if parameter.requires_grad:
                rate = recipe.linker_lr if name.startswith(_LINKER) else recipe.head_lr
                rate = recipe.encoder_lr if name.startswith("encoder.transformer") else rate
                groups.setdefault((rate, recipe.weight_decay * (parameter.dim() > 1)), []).append(parameter)
        optimizer = torch.optim.AdamW(
            [{"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()],
            betas=(0.9, 0.98),
            fused=self.trainer.precision == "32-true",  # mixed precision cannot clip fused gradients
        )
        rising = max(recipe.warmup * steps, 1)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer,
            lambda step: max(min((step + 1) / rising, (steps - step) / max(steps - rising, 1), 1), 0),
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}
