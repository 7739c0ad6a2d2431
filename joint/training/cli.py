"""The LightningCLI behind `python train.py` and `joint train`."""

import itertools
import sys
import warnings
from pathlib import Path
from typing import Any, NoReturn

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import LambdaCallback
from pytorch_lightning.cli import LightningArgumentParser, LightningCLI

from joint.atomic import replacing
from joint.checkpoints import checkpoint
from joint.errors import JointError
from joint.inference.runtime.precision import has_bf16
from joint.model.config import ModelConfig
from joint.model.plugins import entity_encoder_class, fusion_class, import_for_user
from joint.paths import CONFIGS
from joint.training import run_folder
from joint.training.config import TrainingConfig
from joint.training.data.datamodule import JointData
from joint.training.examples import are_public
from joint.training.module import JointModule
from joint.training.shared_devices import sharing_strategy
from joint.training.starting import resumed_network

_TRAINER_DEFAULTS = {
    "gradient_clip_val": 1.0,
    "num_sanity_val_steps": 0,
    "log_every_n_steps": 10,
}
_EPOCHS, _SAMPLE_EPOCHS = 12, 4
_NOISE = (
    ".*does not have many workers",
    "Checkpoint directory .* exists",
    ".*LeafSpec",
    ".*not supported by the model summary",
    "LightningCLI's args",
    "You're resuming from a checkpoint that ended before the epoch ended",  # the sampler skips what was done
    "Found .* in eval mode",  # a frozen encoder
    "The AccumulateGrad node's stream does not match",  # Lightning sets DDP up in a CUDA stream of its own
)


class _Parser(LightningArgumentParser):
    def error(self, message: str, ex: Exception | None = None) -> NoReturn:
        raise JointError(message)  # without the pages of usage that come first by default


class TrainCLI(LightningCLI):
    """Makes `--model` the network's config, not the module's arguments, and gives each run a folder."""

    def add_core_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.add_argument("--run_dir", type=str | None, help="The run's folder; runs/<time> if not given.")
        parser.add_argument("--resume", type=str | None, help="A run's folder, to continue with its config.")
        help = "A module with your own classes that the checkpoint to start from names."
        parser.add_argument("--import", type=list[str] | str | None, help=help)
        help = "Training processes that share each GPU, since one cannot keep it busy. Each has batches of its own."
        parser.add_argument("--processes_per_device", type=int, default=1, help=help)
        parser.add_class_arguments(ModelConfig, "model")
        parser.add_class_arguments(TrainingConfig, "training")
        parser.add_lightning_class_args(JointData, "data")
        parser.add_lightning_class_args(Trainer, "trainer")
        parser.set_defaults({f"trainer.{key}": value for key, value in _TRAINER_DEFAULTS.items()})

    def instantiate_classes(self) -> None:
        self.config_init = self.parser.instantiate(self.config)
        _import_classes(self.config_init.model, self.config["import"])
        self.datamodule = self.config_init.data
        self.model = JointModule(self.config_init.model, self.config_init.training)
        self.folder = run_folder.choose_folder(self.config.resume or self.config.run_dir, bool(self.config.resume))
        chosen = self.config_init.trainer
        settings: dict[str, Any] = {"default_root_dir": self.folder}
        if chosen.enable_checkpointing is not False:
            saving = run_folder.checkpoint_callbacks(self.folder, self.model.recipe.checkpoint_minutes)
            own = chosen.callbacks if isinstance(chosen.callbacks, list) else [chosen.callbacks]
            settings["callbacks"] = [*filter(None, own), *saving]
        if chosen.plugins is None:
            settings["plugins"] = [run_folder.AtomicCheckpoints()]
        if chosen.max_epochs is None and chosen.max_steps == -1:
            settings["max_epochs"] = _SAMPLE_EPOCHS if self.datamodule.is_sample else _EPOCHS
        if chosen.logger in (None, True):
            data = self.datamodule
            is_public = are_public([*data.train_sources, *data.dev_sources, *data.kb_sources])
            settings["logger"] = run_folder.wandb_logger(self.folder, is_public or self.model.recipe.log_private_text)
        if chosen.precision in ("16-true", "bf16-true"):
            raise JointError("the heads need fp32 weights; use --trainer.precision bf16-mixed")
        is_on_gpu = chosen.accelerator != "cpu" and torch.cuda.is_available()
        if chosen.precision is None and has_bf16("cuda" if is_on_gpu else "cpu"):
            settings["precision"] = "bf16-mixed"
        if chosen.accelerator == "auto" and not torch.cuda.is_available():
            settings["accelerator"] = "cpu"  # Apple's MPS lacks the metrics' float64
        if self.config.processes_per_device != 1:
            if chosen.strategy not in ("auto", "ddp"):
                raise JointError("--processes_per_device trains with DDP, so leave --trainer.strategy out")
            settings["strategy"] = sharing_strategy(is_on_gpu, chosen.devices, self.config.processes_per_device)
        self.trainer = self.instantiate_trainer(**settings)

    def record_config(self) -> None:
        """Write the run's whole config to its folder and its loggers."""
        if not self.trainer.is_global_zero:
            return
        print(f"Run folder: {self.folder}", file=sys.stderr)
        config = self.config.clone()
        config.run_dir = config.resume = None
        with replacing(self.folder / run_folder.CONFIG) as scratch:
            scratch.write_text(self.parser.dump(config), encoding="utf-8")
        for logger in self.trainer.loggers:
            logger.log_hyperparams({key: config.as_dict()[key] for key in ("seed_everything", "data", "trainer")})


def _import_classes(config: ModelConfig, modules: list[str] | str | None) -> None:
    """Those that the user named. A wrong name is refused now, and not once the data is read."""
    own = [name.rpartition(".")[0] for name in (config.fusion, config.entity_encoder)]
    for module in filter(None, [*own, *(modules if isinstance(modules, list) else [modules])]):
        import_for_user(module)
    fusion_class(config.fusion)
    entity_encoder_class(config.entity_encoder)


def train(arguments: list[str]) -> TrainCLI:
    """Train as the arguments say, and export the best checkpoint."""
    for message in _NOISE:
        warnings.filterwarnings("ignore", message)
    torch.backends.cuda.enable_cudnn_sdp(False)  # the encoder avoids it, and gradient checkpointing must repeat that
    cli = TrainCLI(
        JointModule,
        JointData,
        args=_with_config_files(arguments),
        run=False,
        seed_everything_default=0,
        save_config_callback=None,
        auto_configure_optimizers=False,
        load_from_checkpoint_support=False,
        parser_class=_Parser,
        parser_kwargs={
            "prog": "joint train",
            "description": "Train a model; with no arguments, on the sample. `--recipe default` rebuilds ours.",
        },
    )
    last = cli.folder / run_folder.LAST
    resumed = last if cli.config.resume and last.exists() else None
    if resumed:
        cli.model.network = resumed_network(resumed, cli.model.model_config)
        # Settings that turn out to be refused must not replace the run's own.
        cli.trainer.callbacks.append(LambdaCallback(on_train_start=lambda *_: cli.record_config()))  # type: ignore[attr-defined]
    else:
        cli.record_config()
    cli.trainer.fit(cli.model, datamodule=cli.datamodule, ckpt_path=resumed, weights_only=True)
    saved = [path for path in (cli.folder / run_folder.BEST, last) if path.exists()]
    if cli.trainer.is_global_zero and saved:
        checkpoint.export(saved[0], cli.folder / run_folder.EXPORTED)
    return cli


def _with_config_files(arguments: list[str]) -> list[str]:
    """Load a resumed run's config first, and find the bundled configs from outside a checkout."""
    arguments = [
        part for a in arguments for part in (a.split("=", 1) if a.startswith(("--config=", "--resume=")) else [a])
    ]
    first: list[str] = []
    for index, (flag, value) in enumerate(itertools.pairwise(arguments)):
        path = Path(value)
        if flag == "--resume":
            if not (path / run_folder.CONFIG).is_file():
                raise JointError(f"{value}: not a run's folder (it has no {run_folder.CONFIG})")
            first = ["--config", str(path / run_folder.CONFIG)]
        elif flag in ("--config", "-c") and not path.exists():
            if path.parent != Path("configs") or not (CONFIGS / path.name).is_file():
                raise JointError(f"{value}: no such config file")
            arguments[index + 1] = str(CONFIGS / path.name)
    return first + arguments
