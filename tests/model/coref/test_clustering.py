"""The chain decoder, on scores that are made to mislead it."""

from dataclasses import replace
from itertools import accumulate

import pytest
import torch

from joint import Document, Mention
from joint.document import KINDS
from joint.model.coref.antecedents import Antecedents
from joint.model.coref.clustering import ChainDecoder
from joint.model.coref.speakers import Speakers
from joint.model.coref.traits import NO_TRAITS, traits_of
from joint.model.mentions.groups import find_groups
from joint.model.mentions.mention_encoder import Mentions
from joint.model.retrieval.candidates import TopLinks
from joint.votes.alignment import kind_of


@pytest.fixture
def chains(linker):
    """Of the `[…]` in a text, if each is sure of the first mention, and less so of every other."""
    preprocess = replace(linker.network.preprocess, reads_speakers=True)

    def decode(marked, entities=None, score=3.0, are_hints=False, is_table=False):
        text, given = "", []
        for number, part in enumerate(marked.replace("]", "[").split("[")):
            given += [Mention(len(text), len(text) + len(part))] * (number % 2)
            text += part
        inputs, count = preprocess(Document(text, mentions=given), False), len(given)
        kinds = [KINDS.index(kind_of(mention)) for mention in given]
        spans, zeros = inputs.given_spans, torch.zeros(count)
        one_hot, never = torch.eye(3)[kinds], zeros > 0
        mentions = Mentions(spans, zeros.long(), zeros, zeros, one_hot, zeros, spans[:, 0], never, never, never)
        links = TopLinks(torch.tensor(entities or [-1] * count), zeros + bool(entities))
        speakers, everyone = Speakers.of(mentions, inputs, None), torch.arange(count)
        scores = torch.where(everyone < everyone[:, None], score - 2.0 * (everyone > 0), -1e4)
        antecedents = Antecedents(everyone.minimum(everyone[:, None]), scores, scores)
        return ChainDecoder()(
            antecedents, traits_of(mentions, links, speakers, inputs, are_hints, is_table), speakers
        ).chains.index.tolist()

    return decode


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Ida Berg] rowed; [she] met [Olav Berg], and [he] waved.", [0, 0, 1, 1]),
        ("[Ms Okoro] rang and [Mr Okoro] wrote.", [0, 1]),
        ("[Ms Okoro] rang and [he] wrote.", [0, 1]),
        ("Her [aunt] rang, her [uncle] wrote, and [he] waved.", [0, 1, 1]),
        ("Her [aunt] rang; the [nurse] wrote; [she] came.", [0, 0, 0]),
        ("[Ravi Shah] rang and [Ravi Menon] wrote.", [0, 1]),
        ("[Berth 7] is free and [Berth 9] is not.", [0, 1]),
        ("[Berg] rang; [Ida Berg] wrote; [Olav Berg] came.", [0, 0, 1]),
        ("[President Berg] rang; [Ida Berg] wrote; [I. Berg] came.", [0, 0, 0]),
        ("[Dan Berg] rang; [Daniel Berg] wrote.", [0, 0]),
        ("[Sam Berg] said that [they] would bring [their] dog.", [0, 0, 0]),
        ("[Mary Berg] said that [he] would come.", [0, 0]),  # a name tells no gender
        ("[Ida]: then [I] go\n[Olav]: and [I] stay\n[Ida]: fine by [me]", [0, 0, 1, 1, 0, 0]),
    ],
)
def test_a_chain_does_not_contradict_itself(chains, marked, expected):
    assert chains(marked) == expected


def test_common_nouns_that_are_sure_of_two_rows_stay_apart_only_in_a_table(chains):
    text = "The [erosion] caused the [leak]."
    assert (chains(text, [4, 5], is_table=True), chains(text, [4, 5])) == ([0, 1], [0, 0])


def test_sure_links_speak_for_and_against_a_merge(chains):
    text = "[Georgia] traded with [Georgia]."
    assert (chains(text, score=2.0), chains(text, [4, 5], score=2.0)) == ([0, 0], [0, 1])
    assert (chains(text, score=-1.0), chains(text, [4, 4], score=-1.0)) == ([0, 1], [0, 0])


@pytest.mark.parametrize(
    ("marked", "entities", "expected"),
    [
        ("[Ida Berg] rang and [Olav Holm] wrote.", [4, 5], [0, 1]),
        ("[Ida Berg] rang and [Ida Holm] wrote.", [4, -1], [0, 1]),
        ("[Ida Berg] rang and [Berg] wrote.", [4, 5], [0, 0]),  # the chain is to decide which is right
        ("[Richard Berg] rang and [Dick Berg] wrote.", [4, -1], [0, 0]),
    ],
)
def test_a_sure_name_never_shares_a_chain_with_another_name(chains, marked, entities, expected):
    assert chains(marked, entities, score=40.0) == expected
    assert chains(marked, entities, score=40.0, are_hints=True) == [0, 0]


def test_names_that_are_sure_of_two_rows_are_two_chains(chains):
    assert chains("[Ida Berg] rang and [Berg] wrote.", [4, 5], score=40.0, is_table=True) == [0, 1]


def test_a_mention_joins_the_chain_with_most_of_its_probability():
    index = torch.tensor([[0, 0, 0], [0, 1, 1], [0, 1, 2], [0, 1, 2]])
    scores = torch.tensor([[-1e4] * 3, [9, -1e4, -1e4], [-9, -9, -1e4], [2, 2, 2.3]])
    nobody = Speakers(*[torch.arange(4)] * 6)
    assert ChainDecoder()(Antecedents(index, scores, scores), [NO_TRAITS] * 4, nobody).chains.index.tolist() == [
        0,
        0,
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("words", "mentions", "expected"),
    [
        ("Ida and Olav", [[0, 0], [2, 2]], {(0, 2): 2}),
        ("both Ida and her son", [[1, 1], [3, 4], [3, 3]], {(0, 4): 2}),
        ("In May , Ida and Olav", [[1, 1], [3, 3], [5, 5]], {(3, 5): 2, (1, 5): 3}),
        ("I rang Ida , and Olav left", [[0, 0], [2, 2], [5, 5]], {}),
        ("/ Ida and Olav", [[0, 0], [1, 1], [3, 3]], {(1, 3): 2}),
        ("Ida and / Olav", [[0, 0], [2, 3]], {}),
        ("maps of Peru and Chile", [[0, 4], [2, 2], [4, 4]], {(2, 4): 2}),
    ],
)
def test_groups(words, mentions, expected):
    sentences = list(accumulate(word == "/" for word in words.split()))
    assert {span: len(members) for span, members in find_groups(mentions, words.split(), sentences).items()} == expected
