import shutil
from copy import deepcopy

import pytest
import torch
from safetensors.torch import load_file

from joint import JointError, Linker
from joint.checkpoints.checkpoint import load_network, read
from joint.training.cli import train
from joint.training.int8_products import multiply_in_int8

TEXT = "Marie Curie left Warsaw. She never returned."


@pytest.fixture(scope="module")
def run(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "adapted"
    quick = ["--trainer.logger=false", "--trainer.limit_val_batches=1", "--data.workers=0", "--trainer.max_steps=6"]
    train([*tiny, *quick, "--model.lora_rank=2", "--trainer.val_check_interval=6", f"--run_dir={folder}"])
    return folder


@pytest.mark.parametrize("name", ["model.ckpt", "last.ckpt"])
def test_a_checkpoint_holds_only_the_update(run, name):
    weights = {name: value for name, value in read(run / name)["state_dict"].items() if ".transformer." in name}
    assert all(".lora_" in name for name in weights)
    assert all(value.any() for value in weights.values()) and len(weights) == 12  # two for each of six layers


def test_merging_the_update_changes_nothing(run):
    apart, merged = (
        load_network(run / "model.ckpt"),
        Linker.load(run / "model.ckpt", "sample", precision="fp32").network,
    )
    inputs = apart.preprocess(Linker.load(kb="sample")(TEXT).unannotated(), True)
    torch.testing.assert_close(merged.encoder(inputs), apart.encoder(inputs), atol=1e-4, rtol=1e-4)
    assert not any("lora" in name for name in merged.state_dict())


def test_products_in_int8_give_nearly_the_same_vectors_and_gradients(run):
    exact = load_network(run / "model.ckpt").encoder.transformer
    rounded = deepcopy(exact)
    multiply_in_int8(rounded)
    tokens, goal = torch.arange(4, 44)[None], torch.randn(40, 48, generator=torch.Generator().manual_seed(0))

    def vectors_and_gradients(transformer):
        updates = [weight.requires_grad_() for name, weight in transformer.named_parameters() if "lora_" in name]
        vectors = transformer(tokens).last_hidden_state
        return vectors, torch.cat([each.flatten() for each in torch.autograd.grad((vectors * goal).sum(), updates)])

    for wanted, found in zip(vectors_and_gradients(exact), vectors_and_gradients(rounded), strict=True):
        assert 0 < (found - wanted).norm() < 0.05 * wanted.norm()


def test_the_run_resumes_and_can_go_on_frozen(run, tmp_path):
    train([f"--resume={run}", "--trainer.max_steps=8"])
    assert read(run / "last.ckpt")["global_step"] == 8
    frozen = ["--training.freeze_mentions=true", "--training.int8_encoder=true", "--trainer.max_steps=2"]
    quick = ["--trainer.logger=false", "--trainer.limit_val_batches=0", "--data.workers=0"]
    train([f"--training.start_from={run / 'last.ckpt'}", *frozen, *quick, f"--run_dir={tmp_path}"])
    before, after = (load_network(folder / "last.ckpt").encoder.state_dict() for folder in (run, tmp_path))
    torch.testing.assert_close(after, before, atol=0, rtol=0)


def test_an_encoder_that_cannot_be_fetched_is_named(run, tmp_path):
    checkpoint = read(run / "model.ckpt")
    checkpoint["joint"]["encoder"]["adapted"]["name"] = str(tmp_path / "moved")
    torch.save(checkpoint, tmp_path / "model.ckpt")
    with pytest.raises(JointError, match=r"cannot load the encoder .*moved"):
        Linker.load(tmp_path / "model.ckpt", "sample")


def test_an_encoder_with_only_a_pickle_of_its_weights_loads_again(tiny, tiny_encoder, tmp_path):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    torch.save(load_file(encoder / "model.safetensors"), encoder / "pytorch_model.bin")
    (encoder / "model.safetensors").unlink()
    quick = ["--trainer.logger=false", "--trainer.limit_val_batches=0", "--data.workers=0", "--trainer.max_steps=1"]
    train([*tiny, *quick, f"--model.encoder={encoder}", "--model.lora_rank=2", f"--run_dir={tmp_path}"])
    assert load_network(tmp_path / "model.ckpt").encoder.adapted.name == str(encoder)

    torch.save({"weights": RunsCode(tmp_path / "ran")}, encoder / "pytorch_model.bin")
    with pytest.raises(JointError):
        load_network(tmp_path / "model.ckpt")
    assert not (tmp_path / "ran").exists()


class RunsCode:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")
