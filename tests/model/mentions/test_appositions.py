from dataclasses import dataclass, replace

import pytest
import torch

from joint import Document
from joint.document import KINDS
from joint.lang import ENGLISH, FRENCH
from joint.model.mentions.appositions import headed_by_names


@dataclass
class Read:
    spans: torch.Tensor
    heads: torch.Tensor
    kinds: torch.Tensor


def head_and_kind(phrase, first_guess, linker, is_person=True, language=ENGLISH):
    inputs = linker.network.preprocess(Document(f"we met {phrase}"), finds_mentions=True)
    spans, heads = torch.tensor([[2, len(inputs) - 1]]), torch.tensor([inputs.words.index(first_guess)])
    nominal = torch.tensor([[float(kind == "nominal") for kind in KINDS]])
    read = headed_by_names(Read(spans, heads, nominal), torch.tensor([is_person]), replace(inputs, language=language))
    return inputs.words[read.heads[0]], KINDS[read.kinds[0].argmax()]


@pytest.mark.parametrize(
    ("phrase", "job"),
    [
        ("club president Mary Berg", "president"),
        ("the painter Mary Berg, who left", "painter"),
        ("the painter Mary Berg of Oslo", "painter"),
        ("her friend Mary's", "friend"),
        ("Sales Director Mary Berg", "Director"),
    ],
)
def test_the_name_after_a_job_is_the_head(phrase, job, linker):
    assert head_and_kind(phrase, job, linker) == ("Mary", "name")


@pytest.mark.parametrize(
    ("phrase", "head"),
    [
        ("the man Ida Berg married", "man"),
        ("the woman Ida's brother married", "woman"),
        ("envoys Ida Berg and Olav Holm", "envoys"),
        ("Olav and Ida", "and"),
        ("the mayor of Oslo", "mayor"),
        ("Director Global Sales", "Director"),
        ("ida.berg@acme.example", "ida"),
        ("Una Ida Berg", "Una"),
    ],
)
def test_any_other_head_stays(phrase, head, linker):
    assert head_and_kind(phrase, head, linker) == (head, "nominal")


def test_only_people_have_jobs(linker):
    assert head_and_kind("the chair Ida", "chair", linker, is_person=False) == ("chair", "nominal")


def test_in_french_the_name_may_be_a_partys(linker):
    assert head_and_kind("le candidat Horizons", "candidat", linker, language=FRENCH) == ("candidat", "nominal")
