"""What each sort of corpus teaches of chains and quotations."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from joint import Document, Mention, Quote
from joint.document import KINDS, Layer
from joint.model.antecedents import Antecedents
from joint.model.labels import Labels
from joint.training.batches import BatchBuilder
from joint.training.chain_losses import Referents, coreference_loss, other_names
from joint.training.config import TrainingConfig
from joint.training.layouts import as_transcript, with_closed_spaces
from joint.training.targets import NO_SPEAKER, NO_SPEECH, NONE

WHOLE, PARTIAL = frozenset({Layer.CHAINS, Layer.SINGLETONS}), frozenset({Layer.CHAINS, Layer.PARTIAL})
TEXT = "Ida , a pilot , met Eva and Una . She left"
SPANS = torch.tensor([[0, 0], [2, 3], [6, 6], [8, 8], [10, 10]])  # "Una" is found, but not marked
MARKED = [(0, 3, 0, "name"), (6, 13, 1, "nominal"), (20, 23, 2, "name"), (34, 37, 0, "pronoun")]


@pytest.fixture
def batch_of(linker):
    preprocess = replace(linker.network.preprocess, reads_speakers=True)
    labels = Labels(coverage="all", has_chains=True, has_discourse=True)
    return lambda document: BatchBuilder(preprocess, labels, [linker.store], TrainingConfig(raw_text=0))([document], 0)


@pytest.mark.parametrize(
    ("layers", "unmarked", "kind", "signs"),
    [
        (WHOLE, "Una", "nominal", [-1, 1, 1, 1]),
        (PARTIAL, "Una", "nominal", [-1, 0, 1, 0]),
        (PARTIAL, "Una", "name", [-1, 0, 1, 1]),
        (PARTIAL, "Ida", "name", [-1, 0, 1, 0]),
    ],
)
def test_a_partial_corpus_speaks_only_against_its_own_mentions_and_other_names(batch_of, layers, unmarked, kind, signs):
    mentions = [Mention(start, end, chain=chain, kind=kind) for start, end, chain, kind in MARKED]
    batch = batch_of(Document(TEXT.replace("Una", unmarked), mentions=mentions, layers=layers))
    found = SimpleNamespace(spans=SPANS, heads=SPANS[:, 1], document=torch.zeros(5, dtype=torch.long))
    found.kinds = torch.eye(len(KINDS))[[KINDS.index(own) for own in ("name", "nominal", "name", kind, "pronoun")]]
    everyone, scores = torch.arange(5), torch.zeros(5, 4, requires_grad=True)
    possible = scores.masked_fill(everyone[:4] >= everyone[:, None], -1e4)
    antecedents = Antecedents(everyone[:4].minimum(everyone[:, None]), possible, possible)
    joins = SimpleNamespace(scores=torch.zeros(5, 1), options=torch.zeros(5, 1, dtype=torch.long))
    linking, referents = SimpleNamespace(antecedents=antecedents, joins=joins), Referents.of(found, batch.targets)
    coreference_loss(linking, referents, other_names(antecedents.index, found, batch.inputs, batch.targets)).backward()
    assert scores.grad[4].sign().tolist() == signs
    assert batch.inputs.finds_mentions.all() and batch.targets.teaches_mentions.tolist() == [layers == WHOLE]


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
