import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

from joint import Linker
from joint.cli import main
from joint.paths import BUNDLED_CHECKPOINTS, SAMPLE

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    """The workers inherit these settings. Each gets one core, and reuses its memory, which saves page faults."""
    if config.getoption("numprocesses", None):
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**28))
        os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**29))


def pytest_collection_modifyitems(items):
    """Files with slow tests go first, so that no worker is left with one at the end."""
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow_files)


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """Keep the tests out of the user's cache and wandb account."""
    with pytest.MonkeyPatch.context() as patch:
        home = tmp_path_factory.mktemp("home")
        for name in ("WANDB_API_KEY", "WANDB_MODE", "WANDB_IDENTITY_TOKEN_FILE"):
            patch.delenv(name, raising=False)
        patch.setenv("NETRC", str(home / "netrc"))
        for name in ("WANDB_DATA_DIR", "WANDB_CACHE_DIR"):
            patch.setenv(name, str(home / name.lower()))
        base = tmp_path_factory.getbasetemp()
        shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base  # so the default KB is built once
        patch.setenv("JOINT_CACHE", str(shared / "joint-cache"))
        yield


@pytest.fixture(autouse=True)
def without_downloads(request, monkeypatch):
    """French text would go to the French model, whose encoder is on the hub."""
    if not request.node.get_closest_marker("slow"):
        monkeypatch.delitem(BUNDLED_CHECKPOINTS, "french")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("JOINT_DATA"):
        pytest.skip("needs the reference data: set JOINT_DATA")
    return Path(os.environ["JOINT_DATA"])


@pytest.fixture(scope="session")
def linker():
    return Linker.load(kb="sample")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A random one-layer BERT over the sample's words, so that no test downloads a model."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast, set_seed

    tokenizer = Tokenizer(models.WordLevel(unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    lines = [line for name in ("train", "kb") for line in (SAMPLE / f"{name}.jsonl").read_text("utf-8").splitlines()]
    tokenizer.train_from_iterator(lines, trainers.WordLevelTrainer(special_tokens=["[PAD]", "[UNK]", "[CLS]", "[SEP]"]))
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    folder = tmp_path_factory.mktemp("encoder")
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    set_seed(0)
    shape = {"hidden_size": 48, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=tokenizer.get_vocab_size(), **shape)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny(tiny_encoder):
    """Arguments that make training quick."""
    model = ["--model.encoder", str(tiny_encoder), "--model.size", "48", "--model.window", "48"]
    model += ["--model.entity_words", str(tiny_encoder)]
    return [*model, "--training.encoder_lr", "3e-3", "--training.head_lr", "5e-3", "--trainer.precision", "32"]


@pytest.fixture
def joint(capsys):
    """Run the command line in this process; give its exit status, output and messages."""

    def run(*arguments):
        capsys.readouterr()
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


@pytest.fixture
def write_lines(tmp_path):
    def write(name, records):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / name

    return write
