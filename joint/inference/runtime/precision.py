"""Running the encoder, and the widest of the heads' layers, in lower precision."""

from copy import deepcopy

import torch

from joint.errors import JointError
from joint.inference.runtime import int8
from joint.model.encoder.lora import merge_update
from joint.model.encoder.pretrained import needs_fp32
from joint.model.encoder.word_encoder import Encoder
from joint.model.network import Network

# The heads' wide layers and MLPs that read word vectors, which are the same to the last bit in any batch.
_WIDE_LAYERS = (
    "detector.proposer.start",
    "detector.proposer.end",
    "detector.mention_encoder.parts",
    "detector.mention_encoder.neighbours",
    "detector.mention_encoder.head_keys",
    "context.entity",
)


def has_bf16(device_type: str) -> bool:
    """Tell whether the hardware has bf16. Emulated, it is slower than fp32."""
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities() if device_type == "cpu" else {}
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def lower_precision(network: Network, precision: str) -> None:
    """Change the network in place, for prediction only. `auto` is the fastest that the device has."""
    encoder, device = network.encoder, network.device
    if encoder.adapted:
        merge_update(encoder.transformer)
    if precision == "auto" and device.type == "cuda":
        precision = "bf16" if has_bf16("cuda") and not needs_fp32(encoder.transformer) else "fp32"
    elif precision == "auto":
        precision = "int8" if device.type == "cpu" else "fp32"

    if precision == "bf16":
        if needs_fp32(encoder.transformer):
            raise JointError("DeBERTa v1's attention mask overflows in bf16; use fp32, or int8 on a CPU")
        encoder.uses_bf16 = True
    elif precision == "int8":
        if device.type != "cpu":
            raise JointError("int8 is for a CPU; use bf16 on a GPU, or fp32")
        encoder.stand_in = int8.window_reader(encoder.transformer)
        for name in _WIDE_LAYERS:
            network.set_submodule(name, int8.Int8Layers(network.get_submodule(name)))


def read_in_int8(encoder: Encoder) -> None:
    """For training on a CPU with a frozen encoder, whose own weights stay as they are."""
    copy = deepcopy(encoder.transformer)
    if encoder.adapted:
        merge_update(copy)
    encoder.stand_in = int8.window_reader(copy.eval())
