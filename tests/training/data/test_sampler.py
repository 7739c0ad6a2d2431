from hypothesis import given
from hypothesis import strategies as st

from joint.training.data.sampler import StepSampler, default_budget

LENGTHS = st.lists(st.integers(1, 60), min_size=1, max_size=40)


@given(LENGTHS, st.none() | st.integers(0, 100), st.none() | st.integers(1, 5), st.integers(1, 4), st.integers(0, 3))
def test_processes_take_as_many_steps_and_see_each_document_once(lengths, tokens, documents, processes, epoch):
    samplers = [StepSampler(lengths, tokens, documents, processes, rank, seed=0) for rank in range(processes)]
    promised = len(samplers[0])
    for sampler in samplers:
        sampler.set_epoch(epoch)
    assert {len(list(sampler)) for sampler in samplers} == {promised}
    steps = [step for sampler in samplers for step in sampler]
    assert sorted(index for step in steps for index in step.documents) == list(range(len(lengths)))
    assert len({step.seed for step in steps}) == len(steps)
    for step in steps:
        assert documents is None or len(step.documents) <= documents
        assert tokens is None or len(step.documents) == 1 or sum(lengths[at] for at in step.documents) <= tokens


def test_a_batch_holds_documents_of_like_length_and_epochs_differ():
    sampler = StepSampler([10, 100] * 50, 200, None, processes=1, rank=0, seed=0)
    first = [step.documents for step in sampler]
    assert sum(len({index % 2 for index in documents}) > 1 for documents in first) <= 1 and len(first) == 28
    sampler.set_epoch(1)
    assert sorted(first) != sorted(step.documents for step in sampler)


def test_the_processes_of_a_step_get_like_sizes_from_several_corpora():
    lengths = [10] * 800 + [100] * 80 + [400] * 40
    steps = zip(*(StepSampler(lengths, 100, None, 8, rank, seed=0) for rank in range(8)), strict=True)
    lengths_in_steps = [{lengths[at] for own in step for at in own.documents} for step in steps]
    assert lengths_in_steps.count({400}) == 5 and lengths_in_steps.count({10, 100}) >= 18


def test_a_step_has_documents_of_one_group():
    steps = list(StepSampler([10, 11, 12] * 40, 50, None, 1, 0, seed=0, groups=[1, 0] * 60))
    assert all(len({index % 2 for index in step.documents}) == 1 for step in steps)
    assert sorted(index for step in steps for index in step.documents) == list(range(120))


def test_a_resumed_epoch_has_the_steps_that_were_left():
    unbroken, resumed = (StepSampler(range(1, 30), 40, None, 2, 1, seed=5) for _ in range(2))
    unbroken.set_epoch(3)
    resumed.resume(epoch=3, steps_done=2)
    assert list(resumed) == list(unbroken)[2:]
    resumed.set_epoch(4)
    assert len(list(resumed)) == len(unbroken)


def test_a_small_corpus_keeps_its_steps():
    assert default_budget([50] * 64, 1) < 50 and default_budget([250] * 40_000, 8) == 4096
