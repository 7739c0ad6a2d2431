from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest
import torch

from joint import Document, JointError, formats
from joint.inference.batching import in_batches
from joint.paths import SAMPLE

AHEAD, BATCH, BOOK = 12_000, 4000, 100_000


@pytest.fixture(autouse=True)
def two_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def cores_for(*lengths):
    documents = (Document("a" * length) for length in lengths)
    return list(in_batches(lambda batch: [torch.get_num_threads()] * len(batch), documents, AHEAD, on_cpu=True))


def test_workers_give_what_one_thread_gives(linker):
    texts = [document.text for document in formats.read(SAMPLE / "dev.jsonl")]
    texts = [" ".join(texts[first:] + texts[:first]) for first in range(5)]
    assert sum(map(len, texts)) > 3 * BATCH
    together, apart = (
        [[(m.span, m.chain, m.entity) for m in document.mentions] for document in documents]
        for documents in (linker.pipe(texts, batch_characters=AHEAD), map(linker, texts))
    )
    assert together == apart


def test_short_batches_share_the_cores_and_a_long_or_lone_one_has_them_all():
    assert cores_for(BATCH, BATCH, BATCH, BATCH, BOOK, BOOK, BATCH) == [1, 1, 1, 1, 2, 2, 2]


def test_the_programs_own_threads_keep_their_cores():
    cores_for(BATCH, BATCH)
    with ThreadPoolExecutor() as later:
        assert later.submit(cores_for, BATCH, BATCH).result() == [2, 2]
    assert torch.get_num_threads() == 2


def test_a_stream_is_read_little_ahead_and_stops_at_an_error():
    def link(batch):
        if batch[0].id == 1:
            raise JointError("the second fails")
        return batch

    ids = count()
    linked = in_batches(link, (Document("a" * BATCH, id) for id in ids), AHEAD, on_cpu=True)
    assert (next(linked).id, next(ids)) == (0, AHEAD // BATCH)
    with pytest.raises(JointError, match="the second fails"):
        next(linked)


@pytest.mark.parametrize("read", [1, 3, 9])
def test_what_was_read_comes_out_before_the_readers_error(read):
    def documents():
        yield from (Document("a" * (BATCH // 2), id) for id in range(read))
        raise OSError("the source is gone")

    linked = in_batches(list, documents(), AHEAD, on_cpu=True)
    assert [document.id for document in islice(linked, read)] == list(range(read))
    with pytest.raises(OSError, match="is gone"):
        next(linked)
