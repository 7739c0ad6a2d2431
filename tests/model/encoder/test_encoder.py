"""Every family of encoders reads its own tokens, in windows that it has room for."""

import json
import pickle
from itertools import pairwise
from random import Random
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, SentencePieceUnigramTokenizer, Tokenizer
from tokenizers.processors import TemplateProcessing
from transformers import AutoConfig, AutoModel, BertModel

from joint import Document, JointError, Mention
from joint.checkpoints.checkpoint import load_network, read, restore
from joint.inference.runtime import int8
from joint.inference.runtime.precision import lower_precision
from joint.inputs.preprocessing import Preprocessor
from joint.inputs.windows import NO_WORD, WindowCutter
from joint.model.encoder.bert import Bert
from joint.model.encoder.word_encoder import Encoder
from joint.paths import RELEASED_CHECKPOINT, SAMPLE

TEXTS = [json.loads(line)["text"] for line in (SAMPLE / "train.jsonl").read_text("utf-8").splitlines()]
SCHEMES = {"wordpiece": BertWordPieceTokenizer, "bytes": ByteLevelBPETokenizer, "pieces": SentencePieceUnigramTokenizer}
SPECIAL = ["<s>", "<pad>", "</s>", "[UNK]"]
FAMILIES = ["bert", "roberta", "xlm-roberta", "mpnet", "deberta", "deberta-v2", "electra", "modernbert"]


@pytest.fixture(scope="module", params=SCHEMES)
def tokenizer(request):
    trained = SCHEMES[request.param]()
    unknown = {"unk_token": "[UNK]"} if request.param == "pieces" else {}
    trained.train_from_iterator(TEXTS, vocab_size=600, special_tokens=SPECIAL, show_progress=False, **unknown)
    trained.post_processor = TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    return Tokenizer.from_str(trained.to_str())


def windows_of(document, tokenizer, window=512, jitter=None):
    return Preprocessor(WindowCutter(tokenizer, window, word_by_word=False), tokenizer)(document, True, jitter).windows


def test_the_tokens_are_those_of_the_running_text(tokenizer):
    text = "Curie's lab (in Paris) didn't close, so Mr. Jones re-opened it."
    assert windows_of(Document(text), tokenizer).tokens.tolist() == tokenizer.encode(text).ids
    inside_a_word = Document(text, mentions=[Mention(0, 3)])
    assert windows_of(inside_a_word, tokenizer).tokens.tolist() == tokenizer.encode(text).ids


def test_context_is_read_twice_and_each_word_keeps_its_own_tokens(tokenizer):
    document = Document(" ".join(["The river runs by the city's port."] * 30))
    plain, wide = (
        Preprocessor(WindowCutter(tokenizer, 64, False, context), tokenizer)(document, True).windows
        for context in (0, 9)
    )
    assert wide.tokens[wide.part_token].equal(plain.tokens[plain.part_token]) and max(wide.sizes) <= 64
    for before, after in pairwise(wide.token_word.split(wide.sizes)):
        assert before[-19:-1].equal(after[1:19])


def test_each_word_has_the_tokens_that_spell_it(tokenizer):
    text = "the river, and the city's port."
    windows, words = (
        windows_of(Document(text), tokenizer),
        ["the", "river", ",", "and", "the", "city", "'s", "port", "."],
    )
    for number, word in enumerate(words):
        tokens = windows.tokens[windows.part_token[windows.part_word == number]]
        spelt = tokenizer.decode(tokens.tolist()).replace("##", "").replace(" ", "")
        assert word in spelt and len(spelt) <= len(word) + 1


@given(
    st.lists(
        st.sampled_from(["a", " ", "\u0301", "\u200b", "👩‍👧", "\n", "n't", "x" * 150, "東", "\ud83d"]), max_size=30
    )
)
def test_no_word_is_left_without_a_token(tokenizer, parts):
    text = "".join(parts) + "\u0301"
    document = Document(text, words=[(at, at + 1) for at in range(len(text)) if not text[at].isspace()])
    windows = windows_of(document, tokenizer, window=32)
    assert windows.part_word.unique().tolist() == list(range(len(document.words)))
    assert (windows.token_word[windows.part_token] != NO_WORD).all()


@pytest.mark.parametrize("jitter", [None, Random(0)])
@pytest.mark.parametrize("text", ["Some words here. " * 400, "word " * 900, "A" + " b" * 230 + ". Then more. " * 90])
def test_windows_cover_every_token(tokenizer, text, jitter):
    windows = windows_of(Document(text), tokenizer, 256, jitter)
    own = tokenizer.encode(text.strip(), add_special_tokens=False).ids
    assert windows.tokens[windows.token_word != NO_WORD].tolist() == own
    assert all((part[0], part[-1]) == (0, 2) and 2 < len(part) <= 256 for part in windows.tokens.split(windows.sizes))


def test_special_tokens_in_a_text_stay_text_in_a_worker(linker):
    preprocess = pickle.loads(pickle.dumps(linker.network.preprocess))
    separator = preprocess.cut_windows.closing[0]
    assert preprocess(Document("[SEP]", words=[(0, 5)]), True).windows.tokens.tolist().count(separator) == 1


def encoder_of(family, linker, window):
    shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = AutoConfig.for_model(family, **shape, vocab_size=30522, max_position_embeddings=66, pad_token_id=1)
    return Encoder(AutoModel.from_config(config), linker.network.preprocess.entity_tokenizer, window)


@pytest.mark.parametrize("family", FAMILIES)
def test_an_encoder_trains_in_bf16_on_its_widest_window(family, linker):
    encoder = encoder_of(family, linker, window=66)
    if family != "mpnet":  # which transformers cannot do it for
        encoder.recompute_activations()
    inputs = Preprocessor(encoder.cut_windows, encoder.cut_windows.tokenizer)(Document("word " * 200), True)
    assert max(inputs.windows.sizes) == encoder.window >= 64
    with torch.autocast("cpu", torch.bfloat16):
        words = encoder(inputs)
    words[:, 0].sum().backward()
    assert words.isfinite().all() and encoder.shape.weight.grad.any()
    with pytest.raises(JointError, match="from 16 to 66"):
        encoder_of(family, linker, window=67)


@pytest.mark.parametrize("family", FAMILIES)
@torch.inference_mode()
def test_an_encoder_in_int8_is_close_to_the_original(family, linker):
    torch.manual_seed(0)
    encoder = encoder_of(family, linker, window=32).eval()
    for name, weights in encoder.transformer.named_parameters():  # fresh ones leave the embeddings all but unchanged
        if "embeddings" not in name:
            weights.add_(0.2 * torch.randn_like(weights))
    inputs = Preprocessor(encoder.cut_windows, encoder.cut_windows.tokenizer)(Document(TEXTS[0]), True)
    exact = encoder(inputs)
    encoder.stand_in = int8.window_reader(encoder.transformer)
    assert 0 < (encoder(inputs) - exact).norm() / exact.norm() < 0.03


@torch.inference_mode()
def test_our_bert_is_that_of_transformers():
    ours, theirs = load_network(RELEASED_CHECKPOINT), restore(read(RELEASED_CHECKPOINT)).eval()
    assert type(ours.encoder.transformer) is Bert and type(theirs.encoder.transformer) is BertModel
    inputs = ours.preprocess(Document(" ".join(TEXTS[:9])), True)
    torch.testing.assert_close(ours.encoder(inputs), theirs.encoder(inputs), atol=1e-4, rtol=0)


def test_deberta_v1_refuses_to_predict_in_bf16(linker):
    with pytest.raises(JointError, match="overflows in bf16"):
        lower_precision(SimpleNamespace(encoder=encoder_of("deberta", linker, 32), device=torch.device("cpu")), "bf16")
