"""The optimiser, its schedule, and their state in a checkpoint."""

from typing import Any

import torch
from torch import nn
from torch.optim.lr_scheduler import LambdaLR

from joint.checkpoints.checkpoint import Checkpoint
from joint.checkpoints.transfer import Weights, layouts_of, transfer
from joint.errors import JointError
from joint.model.network import Network
from joint.training.config import TrainingConfig

_LINKER = ("retriever", "described_antecedents", "chain_decoder", "context", "mention_scorer", "fusion", "chain_scorer")
_MOMENTS = ("exp_avg", "exp_avg_sq")


def make_optimizer(network: Network, recipe: TrainingConfig, steps: float, is_fused: bool) -> dict[str, Any]:
    optimizer = torch.optim.AdamW(_parameter_groups(network, recipe), betas=(0.9, 0.98), fused=is_fused)
    rising = max(recipe.warmup * steps, 1)
    falling = max(steps - rising, 1)

    def share_of_peak(step: int) -> float:
        return max(min((step + 1) / rising, (steps - step) / falling, 1), 0)

    return {
        "optimizer": optimizer,
        "lr_scheduler": {"scheduler": LambdaLR(optimizer, share_of_peak), "interval": "step"},
    }


def freeze(*parts: nn.Module) -> None:
    for part in parts:
        part.requires_grad_(False).eval()


def _parameter_groups(network: Network, recipe: TrainingConfig) -> list[dict[str, Any]]:
    groups: dict[tuple[float, float], list] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            decay = recipe.weight_decay if parameter.dim() > 1 else 0.0
            groups.setdefault((_rate(name, recipe), decay), []).append((name, parameter))
    return [{"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()]


def _rate(name: str, recipe: TrainingConfig) -> float:
    if name.startswith("encoder.transformer"):
        return recipe.encoder_lr
    return recipe.linker_lr if name.startswith(_LINKER) else recipe.head_lr


def match_state_by_name(checkpoint: Checkpoint, network: Network, recipe: TrainingConfig) -> None:
    """PyTorch restores an optimiser by position, so put the checkpoint's in the order of today's parameters."""
    (saved,), (schedule,) = checkpoint["optimizer_states"], checkpoint["lr_schedulers"]
    old_group, old_state = {}, {}
    for number, group in enumerate(saved["param_groups"]):
        for name, id in zip(group["param_names"], group["params"], strict=True):
            old_group[name] = number
            if id in saved["state"]:
                old_state[name] = saved["state"][id]
    state = _in_todays_shape(old_state, checkpoint, network)

    groups = [[name for name, _ in group["params"]] for group in _parameter_groups(network, recipe)]
    ids = {name: id for id, name in enumerate(name for names in groups for name in names)}
    origins = [next((old_group[name] for name in names if name in old_group), None) for names in groups]
    if None in origins:
        raise JointError("this run cannot resume with weights that it had frozen; use --training.start_from")
    saved["state"] = {ids[name]: values for name, values in state.items() if name in ids}
    saved["param_groups"] = [
        saved["param_groups"][origin] | {"params": [ids[name] for name in names], "param_names": names}
        for names, origin in zip(groups, origins, strict=True)
    ]
    for key in ("base_lrs", "_last_lr", "lr_lambdas"):
        schedule[key] = [schedule[key][origin] for origin in origins]


def _in_todays_shape(state: dict[str, dict], checkpoint: Checkpoint, network: Network) -> dict[str, dict]:
    """The moments follow their features, and a new feature's are zero."""
    zeros = {
        name: torch.zeros_like(weights, device="cpu") for name, weights in network.named_parameters() if name in state
    }
    shaped = {name: dict(state[name]) for name in zeros}
    for moment in _MOMENTS:
        old = Weights({name: values[moment] for name, values in state.items()}, checkpoint["joint"]["features"])
        for name, values in transfer(old, Weights(zeros, layouts_of(network))).values.items():
            shaped[name][moment] = values.clone()  # the two moments may not share their zeros
    return shaped
