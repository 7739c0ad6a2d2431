"""An encoder that stays as it is on the hub, with a low-rank update (LoRA) on each of its linear layers."""

from dataclasses import dataclass

from torch import nn


@dataclass
class Adapted:
    name: str
    revision: str | None  # None for a folder
    rank: int


def add_update(transformer: nn.Module, rank: int) -> None:
    """Add LoRA to every linear layer, and freeze all other weights."""
    from peft import LoraConfig, inject_adapter_in_model  # slow to import, and the default model has no need of it

    layers = [name for name, layer in transformer.named_modules() if type(layer) is nn.Linear]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=layers), transformer)


def is_update(weight_name: str) -> bool:
    return ".lora_" in weight_name


def merge_update(transformer: nn.Module) -> None:
    """Merge the LoRA weights in place, so that prediction has plain linear layers. This cannot be undone."""
    from peft.tuners.lora import LoraLayer

    for name, layer in list(transformer.named_modules()):
        if isinstance(layer, LoraLayer):
            layer.merge()
            transformer.set_submodule(name, layer.get_base_layer())
