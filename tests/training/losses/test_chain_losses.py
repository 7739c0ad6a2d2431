"""What each sort of corpus teaches of chains and quotations."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from joint import Document, Mention, Quote
from joint.document import KINDS, Layer
from joint.model.coref.antecedents import Antecedents
from joint.model.labels import Labels
from joint.training.augment.layouts import as_transcript, with_closed_spaces
from joint.training.config import TrainingConfig
from joint.training.data.batches import BatchBuilder
from joint.training.data.targets import NO_SPEAKER, NO_SPEECH, NONE
from joint.training.losses.chains import Referents, coreference_loss, surely_apart

WHOLE, PARTIAL = frozenset({Layer.CHAINS, Layer.SINGLETONS}), frozenset({Layer.CHAINS, Layer.PARTIAL})
TEXT = "Ida , a pilot , met Eva and Una . She left"
SPANS = torch.tensor([[0, 0], [2, 3], [6, 6], [8, 8], [10, 10]])  # "Una" is found, but not marked
MARKED = [(0, 3, 0, "name"), (6, 13, 1, "nominal"), (20, 23, 2, "name"), (34, 37, 0, "pronoun")]


@pytest.fixture
def batch_of(linker):
    preprocess = replace(linker.network.preprocess, reads_speakers=True)
    labels = Labels(coverage="all", has_chains=True, has_discourse=True)
    build = BatchBuilder(linker.network, [linker.store], TrainingConfig(raw_text=0))
    build.preprocess, build.labels = preprocess, labels
    return lambda document: build([document], 0)


def gradient_signs(batch, kind="nominal", type=0):
    """[mentions, antecedents] of the scores, given the kind and the type that the unmarked mention is found to have."""
    kinds = torch.eye(len(KINDS))[[KINDS.index(own) for own in ("name", "nominal", "name", kind, "pronoun")]]
    everyone, scores = torch.arange(5), torch.zeros(5, 4, requires_grad=True)
    found = SimpleNamespace(spans=SPANS, heads=SPANS[:, 1].clone(), document=0 * everyone)
    found.kinds, found.types = kinds, torch.eye(2)[[0, 0, 0, type, 0]]
    possible = scores.masked_fill(everyone[:4] >= everyone[:, None], -1e4)
    antecedents = Antecedents(everyone[:4].minimum(everyone[:, None]), possible, possible)
    is_apart = surely_apart(antecedents.index, found, batch.inputs, batch.targets)
    coreference_loss(antecedents, Referents.of(found, batch.targets), is_apart).backward()
    return scores.grad.sign().tolist()


def marked(layers, text=TEXT):
    mentions = [Mention(start, end, chain=chain, kind=kind) for start, end, chain, kind in MARKED]
    return Document(text, mentions=mentions, layers=layers)


@pytest.mark.parametrize(("layers", "signs"), [(WHOLE, [-1, 1, 1, 1]), (PARTIAL, [-1, 0, 1, 0])])
def test_a_partial_corpus_says_nothing_of_unmarked_mentions_or_lone_descriptions(batch_of, layers, signs):
    batch = batch_of(marked(layers))
    assert gradient_signs(batch)[4] == signs
    assert batch.inputs.finds_mentions.all() and batch.targets.teaches_mentions.tolist() == [layers == WHOLE]


def test_a_teachers_doubt_is_no_evidence_against_a_pair(batch_of):
    document = marked(WHOLE)
    document.mentions[1].extra["doubtful"] = True
    assert gradient_signs(batch_of(document))[4] == [-1, 0, 1, 1]


def test_a_first_mention_is_not_drawn_to_an_unknown_one(batch_of):
    assert gradient_signs(batch_of(marked(PARTIAL)))[2] == [1, 0, 0, 0]


@pytest.mark.parametrize(("name", "sign"), [("Una", 1), ("Ida", 0)])
def test_an_unmarked_name_is_someone_else_unless_it_shares_a_word(batch_of, name, sign):
    assert gradient_signs(batch_of(marked(PARTIAL, TEXT.replace("Una", name))), kind="name")[4][3] == sign


def test_an_unmarked_mention_is_apart_from_those_of_another_type(batch_of):
    signs = gradient_signs(batch_of(marked(PARTIAL)), type=1)
    assert signs[3] == [1, 1, 1, 0] and signs[4][3] == 1


def test_a_quotations_speaker_is_marked_or_follows_from_its_first_person(batch_of):
    text = 'Ida read "Dune". "I liked it," she said. "Hush."'
    mentions = [Mention(0, 3, chain=7), Mention(18, 19, chain=7), Mention(31, 34, chain=7)]
    unmarked = Document(text, mentions=mentions, layers=WHOLE)
    marked = replace(unmarked, quotes=[Quote(17, 30, 7), Quote(41, 48)])
    assert batch_of(unmarked).targets.quote_speakers.tolist() == [NONE, 0, NONE]
    assert batch_of(marked).targets.quote_speakers.tolist() == [NO_SPEECH, 0, NO_SPEAKER]


def test_a_speakers_label_is_in_the_chain_of_their_first_person():
    spoken = {"sentences": [(0, 6), (7, 12)], "speakers": ["Ida", "Eva"]}
    transcript = as_transcript(Document("I row. Good.", mentions=[Mention(0, 1, chain=4, entity="E")], **spoken))
    assert [(m.text, m.chain, m.entity) for m in transcript.mentions] == [
        ("I", 4, "E"),
        ("Ida", 4, "E"),
        ("Eva", 6, None),
    ]


def test_spaces_close_as_people_type():
    text = '" I do n\'t , " said Ida ( twice ) . ' + "So it was . " * 5
    closed = with_closed_spaces(Document(text, mentions=[Mention(20, 23, "Ida")], quotes=[Quote(0, 14)]))
    assert closed.text.startswith('"I don\'t," said Ida (twice). So it was.')
    assert (closed.mentions[0].text, closed.text[slice(*closed.quotes[0].span)]) == ("Ida", '"I don\'t,"')


def test_single_marks_are_closed_around_a_marked_quote():
    text = "She said , ' Come in . ' The Bergs ' dog came . " + "So it was . " * 5
    closed = with_closed_spaces(Document(text, quotes=[Quote(11, 24)]))
    assert closed.text.startswith("She said, 'Come in.' The Bergs' dog came.")
