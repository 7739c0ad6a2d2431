"""The chain decoder, on scores that are made to mislead it."""

from dataclasses import replace
from random import Random
from types import SimpleNamespace

import pytest
import torch

from joint import Document, Mention
from joint.document import KINDS
from joint.model.coref.antecedents import Antecedents
from joint.model.coref.attribution import FIRST_MENTION, UNNAMED, Attribution
from joint.model.coref.chain_state import PART_IN_TURNS, ChainState
from joint.model.coref.clustering import ChainDecoder
from joint.model.coref.dialogue import Role
from joint.model.coref.items import Items
from joint.model.coref.memory import NO_ITEM, Readings, Scorer, states_after
from joint.model.coref.reviewed_mentions import UNCHECKED
from joint.model.coref.speakers import Speakers
from joint.model.coref.traits import agreement, traits_of
from joint.model.mentions.mention_encoder import Mentions, class_layout
from joint.model.retrieval.candidates import TopLinks
from joint.votes.alignment import kind_of

SIZE = 8


@pytest.fixture
def read(linker):
    """The `[…]` in a text. Each is sure of the first mention, and less so of every other; no quotation has a tag."""
    preprocess = replace(linker.network.preprocess, reads_speakers=True)

    def read(marked, entities=None, score=3.0, are_hints=False, is_table=False, are_people=True):
        text, given = "", []
        for number, part in enumerate(marked.replace("]", "[").split("[")):
            given += [Mention(len(text), len(text) + len(part))] * (number % 2)
            text += part
        inputs, count = preprocess(Document(text, mentions=given), False), len(given)
        kinds = torch.eye(3)[[KINDS.index(kind_of(mention)) for mention in given]]
        spans, zeros, everyone = inputs.given_spans, torch.zeros(count), torch.arange(count)
        vectors = torch.randn(count, SIZE, generator=torch.Generator().manual_seed(0))
        never = [zeros > 0] * 3
        mentions = Mentions(spans, zeros.long(), vectors, zeros, kinds, vectors[:, :0], spans[:, 0], *never)
        links = TopLinks(torch.tensor(entities or [-1] * count), zeros + bool(entities))
        scores = torch.where(everyone < everyone[:, None], score - 2.0 * (everyone > 0), -1e4)
        antecedents = Antecedents(everyone.minimum(everyone[:, None]), scores, scores)

        quotations, options = len(inputs.voices.quotations), Attribution.nothing(mentions).index.shape[1]
        unnamed = torch.full([quotations, FIRST_MENTION + options], -1e4).index_fill(1, torch.tensor(UNNAMED), 0)
        attribution = Attribution(torch.zeros(quotations, options, dtype=torch.long), unnamed)
        speakers = Speakers.of(mentions, inputs)
        is_person = torch.full([count], are_people)
        traits = traits_of(mentions, is_person, links, speakers, inputs, are_hints, is_table)
        items = Items.of(mentions, is_person, antecedents, attribution, speakers, traits, inputs)
        return SimpleNamespace(mentions=mentions, items=items, traits=traits)

    return read


def decode(decoder, text):
    return decoder(text.mentions, text.items, text.traits, torch.full([len(text.traits)], UNCHECKED))


@pytest.fixture
def chains(read):
    untrained = ChainDecoder(SIZE, class_layout([]), 0)
    return lambda *arguments, **options: decode(untrained, read(*arguments, **options)).chains.index.tolist()


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Ms Okoro] rang and [Mr Okoro] wrote.", {"other_gender", "part_of_name"}),
        ("[Ms Okoro] rang and [he] wrote.", {"other_gender"}),
        ("Her [aunt] rang and [he] waved.", {"other_gender"}),
        ("The [nurse] wrote and [she] came.", set()),
        ("[Mary Berg] said that [he] would come.", set()),  # a name tells no gender
        ("[She] said that [it] would come.", {"person_and_thing"}),
        ("[Ravi Shah] rang and [Ravi Menon] wrote.", {"rival_names"}),
        ("[Ida Berg] rang and [Olav Berg] wrote.", {"other_first_name"}),
        ("[Berth 7] is free and [Berth 9] is not.", {"other_numeral"}),
        ("[President Berg] rang; [Ida Berg] wrote.", {"part_of_name", "lacks_start_of_name"}),
        ("[Dan Berg] rang; [Daniel Berg] wrote.", {"same_name"}),
        ("[Vik Pumps Ltd] rang; [Vik Pumps] wrote.", {"same_name"}),
        ("[Bank of Peru] rang; [Bank of Chile] wrote.", {"rival_names"}),
        ("[Ida] rang; [Olav] wrote.", {"unrelated_names"}),
    ],
)
def test_how_two_mentions_agree(read, marked, expected):
    earlier, later = read(marked).traits
    assert {name for name, holds in agreement(later, earlier)._asdict().items() if holds} == expected


def test_an_i_follows_the_label_of_its_turn(chains):
    assert chains("[Ida]: then [I] go\n[Olav]: and [I] stay\n[Ida]: fine by [me]", score=-9) == [0, 0, 1, 1, 0, 0]


@pytest.mark.parametrize(("pause", "expected"), [(10, [0, 1, 0, 0]), (2000, [0, 1, 0, 2])])
def test_a_narrator_is_one_person_until_a_long_pause(chains, pause, expected):
    text = f'Then [I] left. "Wait for [me]!" It woke [my] dog. {"Rain. " * pause}So [I] stayed.'
    assert chains(text, score=-9) == expected


def test_common_nouns_that_are_sure_of_two_rows_stay_apart_only_in_a_table(chains):
    text = "The [erosion] caused the [leak]."
    assert (chains(text, [4, 5], is_table=True), chains(text, [4, 5])) == ([0, 1], [0, 0])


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


@pytest.mark.parametrize(
    ("other", "options", "expected"),
    [
        ("Olav Holm", {"is_table": True}, [0, 1]),
        ("Olav", {"is_table": True}, [0, 0]),  # it may be a nickname
        ("Olav Holm", {"is_table": True, "are_people": False}, [0, 0]),
        ("Olav Holm", {}, [0, 0]),
    ],
)
def test_a_person_in_a_table_is_no_outsider_with_another_full_name(chains, other, options, expected):
    assert chains(f"[Ida Berg] rang and [{other}] wrote.", [4, -1], score=40.0, **options) == expected


def test_a_mention_joins_the_chain_with_most_of_its_probability(read):
    text = read("[a] [b] [c] [d]")
    text.items.edges = torch.tensor([[0, 0, 0], [0, 0, 0], [0, 0, 0], [2, 0, 1]])
    text.items.weights = torch.tensor([[0, 0, 0], [0.99, 0, 0], [0, 0, 0], [0.4, 0.3, 0.3]])
    text.items.features.is_new = 1 - text.items.weights.sum(1)
    assert decode(ChainDecoder(SIZE, class_layout([]), 0), text).chains.index.tolist() == [0, 0, 1, 0]


DIALOGUE = '"Are [you] cold, [Ida]?"\n\n"[I] am," said [she], "and so are [you]."\n\n"Then come in."'


def test_a_tag_ends_no_turn_and_a_you_waits_for_the_answer(read):
    items = read(DIALOGUE).items
    assert (items.turn - items.turn[0]).tolist() == [0, 0, 1, 1, 1, 0, 1, 1, 2]
    assert items.role[:5].tolist() == [Role.IS_ADDRESSED, Role.IS_CALLED, Role.SPEAKS, Role.NONE, Role.IS_ADDRESSED]
    place = items.order.argsort().tolist()
    assert place[5] < place[6] < place[0] and place[6] < place[2] and place[8] < place[4]


def test_a_chain_remembers_its_part_in_the_latest_turns(read):
    text = read("[Ida]")
    chain, [item] = ChainState(), text.items.rows(text.traits, torch.tensor([UNCHECKED]))
    for turn, role in ((3, Role.SPEAKS), (10, Role.SPEAKS), (12, Role.SPEAKS), (11, Role.IS_ADDRESSED)):
        chain.add(item._replace(turn=turn, role=role))
    part = {name for name, holds in zip(PART_IN_TURNS, chain.part_in_turns(11), strict=True) if holds}
    assert part == {"speaks:+1", "is_addressed:+0", "speaks:-1"}
    assert not any(chain.part_in_turns(10**9))


@pytest.mark.parametrize("seed", range(5))
def test_states_by_doubling_are_those_of_one_item_at_a_time(seed):
    random, generator = Random(seed), torch.Generator().manual_seed(seed)
    count = random.randint(1, 70)
    kept, written = torch.rand(2, count, 3, generator=generator).pow(0.1)
    previous, latest, expected = [NO_ITEM] * count, {}, torch.zeros(count + 1, 3)
    for item in random.sample(range(count), count):
        chain = random.randrange(2)
        previous[item], latest[chain] = latest.get(chain, NO_ITEM), item
        expected[item] = written[item] + kept[item] * expected[previous[item]]
    torch.testing.assert_close(states_after(Readings(None, None, kept, written), torch.tensor(previous)), expected)


def test_the_gradient_is_that_of_the_scores_that_placed_the_items(read, monkeypatch):
    torch.manual_seed(0)
    decoder, text = ChainDecoder(SIZE, class_layout([]), 0), read(DIALOGUE)
    torch.nn.init.normal_(decoder.memory.correction.weight, std=0.1)
    corrections, score = [], Scorer.__call__
    monkeypatch.setattr(Scorer, "__call__", lambda *arguments: corrections.append(score(*arguments)) or corrections[-1])
    choices = decode(decoder, text).choices
    *on_the_host, recomputed = corrections
    scored = [item for item in text.items.order.tolist() if choices.latest[item, 1] != NO_ITEM]
    assert len(scored) > 4
    for item, own in zip(scored, on_the_host, strict=True):
        torch.testing.assert_close(recomputed[item, : len(own)], torch.from_numpy(own))
