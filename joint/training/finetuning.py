"""Starting from a trained model."""

from dataclasses import asdict, replace

import torch

from joint.errors import JointError
from joint.model.checkpoint import load_network
from joint.model.config import ModelConfig
from joint.model.encoder import Encoder
from joint.model.labels import Labels
from joint.model.network import Network
from joint.paths import RELEASED_CHECKPOINT


def continue_from(checkpoint: str, asked: ModelConfig, labels: Labels) -> Network:
    """The checkpoint's network, with room for new types, and the settings of `asked` that are not defaults."""
    trained = load_network(RELEASED_CHECKPOINT if checkpoint == "released" else checkpoint)
    defaults = asdict(ModelConfig())
    config = replace(trained.config, **{key: value for key, value in asdict(asked).items() if value != defaults[key]})
    if (config.encoder, config.size) != (trained.config.encoder, trained.config.size):
        raise JointError(f"{checkpoint}: fine-tuning cannot change model.encoder or model.size")
    encoder = Encoder.from_description(trained.encoder.description(), config.window)
    is_new_task = labels.taxonomy and not trained.labels.taxonomy  # its entities are not the old mentions
    network = Network(config, encoder, labels if is_new_task else trained.labels | labels)
    state = network.state_dict()
    with torch.no_grad():
        for name, weights in trained.state_dict().items():  # types come last wherever a layer sees them
            shared = tuple(map(slice, map(min, weights.shape, state[name].shape)))
            state[name][shared] = weights[shared]
    return network.train()
