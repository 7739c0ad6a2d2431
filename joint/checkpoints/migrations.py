"""Bringing an older checkpoint up to the current format. Each step states what its format left unsaid."""

from typing import Any

import torch

from joint.checkpoints.transfer import Layouts
from joint.errors import JointError
from joint.model.encoder.word_encoder import Encoder
from joint.model.features import Layout

FORMAT_VERSION = 5
PREFIX = "network."


def migrate(checkpoint: Any) -> None:
    description = checkpoint.get("joint") if isinstance(checkpoint, dict) else None
    if not isinstance(description, dict) or not isinstance(description.get("format_version"), int):
        raise JointError("not a joint checkpoint")
    if description["format_version"] > FORMAT_VERSION:
        raise JointError("written by a newer joint; upgrade to load it")
    if description["format_version"] == 1:
        _from_format_1(checkpoint)
    if description["format_version"] == 2:
        _from_format_2(checkpoint)
    if description["format_version"] == 3:
        _from_format_3(checkpoint)
    if description["format_version"] == 4:
        _from_format_4(checkpoint)


def _from_format_4(checkpoint: dict[str, Any]) -> None:
    """It compared no written names or descriptions with the candidates, and had no calibration of links."""
    description = checkpoint["joint"]
    description["format_version"] = 5
    description["config"]["description_depth"] = 0
    new_parts = "retriever.descriptions.", "described_antecedents.", "link_confidence."
    description["untrained"] = [*description.get("untrained", ()), *new_parts]
    # Its scorers never saw a name that contradicts a row, so they start with a weight against one.
    for scorer in ("mention_scorer", "chain_scorer"):
        weight, against = (
            f"{PREFIX}{scorer}.shortcuts.weight",
            ("contradicts_table", "belongs_to_outsider", "lacks_capitals"),
        )
        description["features"][f"{scorer}.shortcuts"]["inputs"] |= dict.fromkeys(against, 1)
        state = checkpoint["state_dict"]
        state[weight] = torch.cat([state[weight].float(), torch.tensor([-0.75, -0.5, -0.75])])
    _clashes_as_direct_weights(checkpoint)


def _clashes_as_direct_weights(checkpoint: dict[str, Any]) -> None:
    """Its chains had no learnt state. It weighed their clashes, and joined only those that an antecedent was in."""
    features, state = checkpoint["joint"]["features"], checkpoint["state_dict"]
    checkpoint["joint"]["untrained"] = [*checkpoint["joint"].get("untrained", ()), "chain_decoder."]
    clashes = state.pop(f"{PREFIX}chain_decoder.clashes.weight").float()
    inputs = features.pop("chain_decoder.clashes")["inputs"] | {"has_no_edge": 1}
    features["chain_decoder.memory.direct"] = {"inputs": inputs}
    state[f"{PREFIX}chain_decoder.memory.direct.weight"] = torch.cat([clashes, torch.tensor([-20.0])])[None]


def _from_format_3(checkpoint: dict[str, Any]) -> None:
    """It held its whole encoder, saw no line breaks, and joined chains by pairs alone."""
    description = checkpoint["joint"]
    description["format_version"] = 4
    description["encoder"]["adapted"] = None
    description["untrained"] = [*description.get("untrained", ()), "encoder.line_start", "confidence."]
    description["features"]["chain_decoder.clashes"] = {"inputs": {"other_gender": 1}}
    checkpoint["state_dict"][f"{PREFIX}chain_decoder.clashes.weight"] = torch.zeros(1)  # the others get zero too


def _from_format_2(checkpoint: dict[str, Any]) -> None:
    """Its scorers saw no listed spans, loose matches or context, and had no say in what is worth a link.

    So they turn the first two down and find everything worth it. A rule of theirs for small KBs becomes a weight.
    """
    description = checkpoint["joint"]
    description["format_version"] = 3
    description["config"] |= {"aliased": 8, "spelt": 0, "scorer_size": 96, "names_depth": 1000, "link_lead": 1.0}
    description["untrained"] = ["context."]  # nothing reads it, since a new feature has weight zero
    shortcuts = {"is_only_listed": -20.0, "is_loose_match": -20.0, "whole_name_in_small_kb": 0.75}
    for scorer in ("mention_scorer", "chain_scorer"):
        description["untrained"].append(f"{scorer}.worth.0.")
        description["features"][f"{scorer}.shortcuts"] = {"inputs": dict.fromkeys(shortcuts, 1)}
        checkpoint["state_dict"] |= {
            f"{PREFIX}{scorer}.shortcuts.weight": torch.tensor(list(shortcuts.values())),
            f"{PREFIX}{scorer}.worth.3.weight": torch.zeros(1, 48),
            f"{PREFIX}{scorer}.worth.3.bias": torch.tensor([12.0]),
        }


_RENAMED_SINCE_1 = {
    "proposer.": "detector.proposer.",
    "mention_encoder.": "detector.mention_encoder.",
    "structure.": "detector.structure.",
    "antecedent_scorer.coarse_overlap": "antecedent_scorer.coarse_likeness.weight",
    "query_encoder.log_sharpness": "retriever.log_sharpness",
    "query_encoder.": "retriever.query_encoder.",
    **{
        f"{scorer}.{old}.": f"{scorer}.{new}."
        for scorer in ("mention_scorer", "chain_scorer")
        for old, new in (("view", "narrow"), ("expected", "suitable"), ("owner", "cluster"))
    },
}
_COLUMNS_IN_1 = {
    "found": """is_name is_base_name is_alias is_last_word is_initials log_count prior uniqueness log_matched_words
        matched_share covers_mention is_longest_match capitalised_share capitals_covered starts_name ends_name
        in_capitals inverse_rank""",
    "pooled": """best_vote log_best_vote log_votes mean_vote vote_share best_vote_without_nil borrowed_vote
        log_borrowed_vote best_vote_in_document log_chain_size""",
    "compared": """log_popularity log_aliases has_qualifier name_capitalised_share log_name_words name_similarity
        description_similarity description_fit name_in_cluster name_left_by_cluster cluster_in_name
        cluster_in_description name_in_document name_left_by_document description_in_document
        log_description_weight log_name_weight""",
    "placed": "same_speaker different_speaker is_nested is_side_by_side shares_head is_latest_with_head_word same_type",
    "likeness": "phrase_cosine name_cosine head_cosine same_entity different_entity",
    "sameness": "same_phrase same_name same_head_word",
}


def _from_format_1(checkpoint: dict[str, Any]) -> None:
    """It listed no features, tokenised word by word, and embedded entities with the document encoder's words."""
    description = checkpoint["joint"]
    description["format_version"] = 2
    description["features"] = _layouts_in_1(description["config"]["size"], description["labels"])
    description["encoder"]["word_by_word"] = True
    description["vocabulary"] = {"tokenizer": description["encoder"]["tokenizer"], "embeddings": None}

    state = {_renamed_since_1(name): value for name, value in checkpoint["state_dict"].items()}
    for optimizer in checkpoint.get("optimizer_states", ()):
        _name_parameters_of_1(optimizer, state, checkpoint)
    if description["config"]["fusion"] != "attention":  # every fusion had these weights, used or not
        state = {name: value for name, value in state.items() if not name.startswith(f"{PREFIX}fusion.")}
    checkpoint["state_dict"] = state


def _renamed_since_1(name: str) -> str:
    for old, new in _RENAMED_SINCE_1.items():
        if name.startswith(PREFIX + old):
            return PREFIX + new + name.removeprefix(PREFIX + old)
    return name


def _layouts_in_1(size: int, labels: dict[str, Any]) -> Layouts:
    def columns(*groups: str) -> Layout:
        return {name: 1 for group in groups for name in _COLUMNS_IN_1[group].split()}

    def tagged(types: list[str]) -> Layout:
        return {f"type:{type}": 1 for type in types}

    classes = {"kind:name": 1, "kind:nominal": 1, "kind:pronoun": 1} | tagged(labels["types"])
    distances = {"mention_distance": 16, "sentence_distance": 16}
    inputs = {
        "antecedent_scorer.coarse_likeness": columns("likeness"),
        "antecedent_scorer.roles": {"vector": size} | classes,
        "antecedent_scorer.pair": {"product": size} | columns("placed", "likeness", "sameness") | distances,
        "retriever.query_encoder.gate.0": {"context": 16, "shape": 6, "offset_from_head": 15},
        "fusion.attention.0": {"sureness": 1, "vector": size} | classes,
        "mention_scorer.pair": columns("found", "compared"),
        "chain_scorer.pair": columns("found", "pooled", "compared"),
    }
    for scorer in ("mention_scorer", "chain_scorer"):
        inputs |= {f"{scorer}.{layer}": {"vector": 24} | classes for layer in ("suitable", "cluster", "nil.0")}
    outputs = {
        "detector.mention_encoder.classify.3": {"mention": 1} | classes,
        "detector.structure.family": {type.partition(".")[0]: 1 for type in labels["types"]},
        "detector.structure.intended.3": {"none": 1} | tagged(labels["types"]),
        "detector.structure.component.3": {"none": 1} | tagged(labels["components"]),
    }
    layouts = {layer: {"inputs": layout} for layer, layout in inputs.items()}
    return layouts | {layer: {"outputs": layout} for layer, layout in outputs.items()}


def _name_parameters_of_1(
    optimizer: dict[str, Any], state: dict[str, torch.Tensor], checkpoint: dict[str, Any]
) -> None:
    """It numbered the trained parameters, in groups by learning rate and weight decay."""
    description, recipe = checkpoint["joint"], checkpoint["hyper_parameters"]["training"]
    with torch.device("meta"):
        encoder = Encoder.from_description(description["encoder"], description["config"]["window"])
    trained = {name for name, weights in encoder.named_parameters("encoder") if weights.requires_grad}
    groups: dict[tuple[float, float], list[str]] = {}
    for full_name, weights in state.items():
        name = full_name.removeprefix(PREFIX)
        if name in trained or not name.startswith("encoder."):
            is_linker = name.startswith(("retriever", "mention_scorer", "fusion", "chain_scorer"))
            rate = "encoder_lr" if name.startswith("encoder.transformer") else "linker_lr" if is_linker else "head_lr"
            groups.setdefault((recipe[rate], recipe["weight_decay"] * (weights.dim() > 1)), []).append(name)
    for group, names in zip(optimizer["param_groups"], groups.values(), strict=True):
        group["param_names"] = names
