import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, islice
from unittest.mock import Mock

import pytest
import torch

from joint import Document, JointError, formats
from joint.inference.batching import in_batches
from joint.inference.runtime.threads import start_on_cores
from joint.paths import SAMPLE

AHEAD, BATCH, BOOK = 12_000, 4000, 300_000


@pytest.fixture(autouse=True)
def two_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def doing(finish):
    return lambda batch: lambda: finish(batch)


def test_two_cores_give_what_one_thread_gives(linker):
    texts = [document.text for document in formats.read(SAMPLE / "dev.jsonl")]
    texts = [" ".join(texts[first:] + texts[:first]) for first in range(5)]
    assert sum(map(len, texts)) > 3 * BATCH
    together, apart = (
        [[(m.span, m.chain, m.entity) for m in document.mentions] for document in documents]
        for documents in (linker.pipe(texts, batch_characters=AHEAD), map(linker, texts))
    )
    assert together == apart


def test_short_batches_are_begun_ahead_and_a_long_one_has_all_to_itself():
    steps = []

    def begin(batch):
        steps.append(f"begin {batch[0].id}")
        return lambda: steps.append(f"finish {batch[0].id} on {torch.get_num_threads()}") or batch

    documents = (Document("a" * length, id) for id, length in enumerate([BATCH, BATCH, BATCH, BOOK, BATCH]))
    list(in_batches(begin, documents, AHEAD, on_cpu=True))
    assert ", ".join(steps) == (
        "begin 0, begin 1, begin 2, finish 0 on 1, begin 3, finish 1 on 1, finish 2 on 1, finish 3 on 2, "
        "begin 4, finish 4 on 2"
    )


def test_the_programs_own_threads_keep_their_cores():
    def cores_while_finishing():
        documents = [Document("a" * BATCH)] * 2
        return list(in_batches(doing(lambda _: [torch.get_num_threads()]), documents, AHEAD, on_cpu=True))

    assert cores_while_finishing() == [1, 2]
    with ThreadPoolExecutor() as later:
        assert later.submit(cores_while_finishing).result() == [2, 2]
    assert torch.get_num_threads() == 2


def test_the_caller_does_the_work_that_no_other_core_has_taken():
    is_taken, may_end = threading.Event(), threading.Event()
    occupied = start_on_cores(lambda _: is_taken.set() or may_end.wait(60), [None])
    is_taken.wait(60)
    assert start_on_cores(lambda job: (job, threading.get_ident()), "ab")() == [
        (job, threading.get_ident()) for job in "ab"
    ]
    may_end.set()
    assert occupied() == [True]


@pytest.mark.parametrize("stage", ["begin", "finish"])
@pytest.mark.parametrize(
    ("fail", "reason"),
    [
        (lambda: torch.empty(2**55), "memory ran out at its 4 characters"),
        (lambda: bytearray(2**55), "memory ran out"),
        (Mock(side_effect=torch.OutOfMemoryError("CUDA")), "memory ran out"),
        (lambda: [][0], "IndexError: list index"),
    ],
)
def test_a_document_that_fails_is_named_and_the_others_go_on(stage, fail, reason):
    def step(name, batch):
        if name == stage and any(document.id == 2 for document in batch):
            fail()
        return batch

    documents = [Document("Rome", id) for id in range(4)]
    outcomes = list(in_batches(lambda batch: partial(step, "finish", step("begin", batch)), documents, None, True))
    assert f"the document 2 cannot be linked: {reason}" in str(outcomes.pop(2))
    assert [document.id for document in outcomes] == [0, 1, 3]


def test_a_fault_that_spares_no_document_stops_the_job():
    with pytest.raises(JointError, match=r"illegal memory access.*the job stops"):
        list(in_batches(Mock(side_effect=RuntimeError("illegal memory access")), [Document("Rome")], None, False))


def test_work_that_nobody_will_ask_for_is_dropped():
    may_end, done = threading.Event(), []
    occupied = start_on_cores(may_end.wait, [60])
    start_on_cores(done.append, ["dropped"])
    has_run = threading.Event()
    later = start_on_cores(lambda _: has_run.set(), [None])
    may_end.set()
    assert has_run.wait(60) and occupied() and later() and not done


def test_a_stream_is_read_little_ahead_and_stops_at_an_error():
    def link(batch):
        if batch[0].id == 1:
            raise JointError("the second fails")
        return batch

    ids = count()
    linked = in_batches(doing(link), (Document("a" * BATCH, id) for id in ids), AHEAD, on_cpu=True)
    assert (next(linked).id, next(ids)) == (0, AHEAD // BATCH)
    with pytest.raises(JointError, match="the second fails"):
        next(linked)


@pytest.mark.parametrize("read", [1, 3, 9])
def test_what_was_read_comes_out_before_the_readers_error(read):
    def documents():
        yield from (Document("a" * (BATCH // 2), id) for id in range(read))
        raise OSError("the source is gone")

    linked = in_batches(doing(list), documents(), AHEAD, on_cpu=True)
    assert [document.id for document in islice(linked, read)] == list(range(read))
    with pytest.raises(OSError, match="is gone"):
        next(linked)
