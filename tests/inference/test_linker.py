import json
import pickle
import socket

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from joint import JointError, Linker
from joint.checkpoints.checkpoint import read
from joint.inference.strategies import STRATEGIES
from joint.paths import RELEASED_CHECKPOINT
from joint.training.module import JointModule

CURIE = "Marie Curie was born in Warsaw. She won the Nobel Prize twice, and her notebooks are still radioactive."
AWKWARD = [
    "Paris",
    "she",
    "Jose\u0301",
    "👩‍👩‍👧",
    "\r\n",
    "\t",
    "\xa0",
    " ",
    "“",
    "’s",
    ".",
    "\u200b",
    "[SEP]",
    "\ud83d",
    "東京",
]


def links(document):
    return {mention.text: mention.entity for mention in document.mentions}


def test_a_chain_shares_its_link(linker):
    found = links(linker(CURIE))
    assert found["Marie Curie"] == found["She"] == found["her"] == "Marie_Curie"
    assert (found["Warsaw"], found["her notebooks"]) == ("Warsaw", None)


def test_the_threshold_decides_between_a_link_and_nil():
    (curie, *_) = Linker.load(kb="sample", threshold=1)(CURIE).chains
    assert (curie.entity, curie.candidates[0].entity) == (None, "Marie_Curie")


def test_alone_a_pronoun_has_no_link(linker):
    found = links(linker(CURIE, strategy="independent"))
    assert (found["Marie Curie"], found["She"]) == ("Marie_Curie", None)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("text", ["", " \r\n", "\u200b", "..."])
def test_no_words_give_no_mentions(linker, text, strategy):
    document = linker(text, strategy=strategy)
    assert (document.text, document.mentions, document.chains) == (text, [], [])


@given(st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=12).map("".join))
def test_offsets_hold_after_any_text(linker, noise):
    document = linker(f"{noise}\r\n\r\n{CURIE}")
    start = len(noise) + 4 + CURIE.index("Warsaw")
    assert (start, start + 6, "Warsaw") in [(m.start, m.end, m.text) for m in document.mentions]


@given(st.data())
def test_given_mentions_come_back_as_given(linker, draws):
    text = draws.draw(st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=8).map("".join))
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(lambda pair: tuple(sorted(pair)))
    spans = [span for span in draws.draw(st.lists(offsets, max_size=5)) if text[slice(*span)].strip()]
    assert [mention.span for mention in linker(text, mentions=spans).mentions] == spans


def test_a_name_is_one_chain_across_a_long_document(linker):
    document = linker(f"{CURIE} " + "Rain fell on the fields and the roads in the valley. " * 400 + CURIE)
    assert len(document.mentions) > 1300
    first, last = (mention for mention in document.mentions if mention.text == "Marie Curie")
    assert (first.chain, last.entity) == (last.chain, "Marie_Curie")


def test_lists_and_streams(linker):
    def endless():
        while True:
            yield CURIE

    assert linker([CURIE, ""]) == [next(linker.pipe(endless())), linker("")]


def test_checkpoints_load_without_a_network(monkeypatch, linker):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was opened"))
    module = JointModule.load_from_checkpoint(RELEASED_CHECKPOINT, weights_only=True)
    torch.testing.assert_close(module.network.state_dict(), Linker.load(precision="fp32").network.state_dict())
    assert RELEASED_CHECKPOINT.stat().st_size <= 40e6


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    (tmp_path / "trap.ckpt").write_bytes(pickle.dumps(Trap(), protocol=2))
    with pytest.raises(JointError, match="not a readable checkpoint"):
        Linker.load(tmp_path / "trap.ckpt")
    assert not (tmp_path / "sprung").exists()


def test_a_checkpoint_cannot_name_code_to_fetch(tmp_path, monkeypatch):
    """The activation makes it an encoder that transformers has to build."""
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was opened"))
    checkpoint = read(RELEASED_CHECKPOINT)
    encoder = checkpoint["joint"]["encoder"]
    settings = dict.fromkeys(["attn_implementation", "_attn_implementation_internal"], "no-such-kernel")
    encoder["config"] = json.dumps(json.loads(encoder["config"]) | settings | {"hidden_act": "relu"})
    torch.save(checkpoint, tmp_path / "kernel.ckpt")
    assert Linker.load(tmp_path / "kernel.ckpt").network.encoder.transformer.config._attn_implementation == "sdpa"


def test_a_found_mentions_score_counts_the_doubt_about_its_span(linker):
    found = linker("Curie, of Warsaw, Poland, won prizes for work on radium with Pierre in Paris labs that year")
    given = linker(found.text, mentions=[mention.span for mention in found.mentions])
    assert all(m.score == given.chains[m.chain].score for m in given.mentions)
    shares = [m.score / found.chains[m.chain].score for m in found.mentions]
    assert 0.5 <= min(shares) < 0.99 and max(shares) <= 1


@pytest.mark.parametrize("mentions", [(0, 5), ["Curie"], [(0, 5, "PER")], [(0.0, 5.0)], [{"start": 0, "end": 5}]])
def test_mentions_that_are_no_offsets_are_refused(linker, mentions):
    with pytest.raises(JointError, match="pairs of whole numbers"):
        linker("Curie left.", mentions=mentions)
