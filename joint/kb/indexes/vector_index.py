"""Nearest entities by inner product, with a FAISS index that suits the KB's size."""

import threading
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from joint.kb.indexes.faiss_process import new_index

_PROBES = 16
_ON_GPU = threading.Lock()  # FAISS's indexes there serve one thread at a time


def write_index(vector_file: Path, size: int, path: Path) -> None:
    new_index().write(vector_file, size, path, torch.get_num_threads())


class VectorIndex:
    def __init__(self, path: Path, vectors: np.ndarray) -> None:
        self._index, self._vectors = new_index(), vectors
        self._centroids = self._index.open(path)
        self._on_gpu: dict[torch.device, Any] = {}

    @property
    def kind(self) -> str:
        return "exact" if self._centroids is None else "approximate"

    def search(self, queries: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """[queries, count] scores and rows, -1 where there are too few. It runs on the queries' device."""
        queries, count = queries.detach().float(), min(count, len(self._vectors))
        if not len(queries) or not count:
            nothing = queries.new_empty(len(queries), count)
            return nothing, nothing.long()
        if queries.is_cuda:
            with _ON_GPU:
                return self._search_on_gpu(queries, count)
        on_host = queries.cpu()
        scores, rows = self._index.search(on_host.numpy(), count, self._nearest_lists(on_host), torch.get_num_threads())
        return torch.from_numpy(scores).to(queries.device), torch.from_numpy(rows).to(queries.device)

    def _nearest_lists(self, queries: Tensor) -> tuple[np.ndarray, np.ndarray] | None:
        """Their scores and numbers. FAISS would find them with a BLAS that is slow on some CPUs."""
        if self._centroids is None:
            return None
        centroids = torch.from_numpy(self._centroids)
        with torch.autocast("cpu", enabled=False):
            blocks = [(block @ centroids.T).topk(_PROBES) for block in queries.split(512)]
        scores, lists = map(torch.cat, zip(*blocks, strict=True))
        return scores.numpy(), lists.numpy()

    def _search_on_gpu(self, queries: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """Where FAISS cannot, an exact product on the GPU still beats an approximate search off it."""
        device = queries.device
        if device not in self._on_gpu:
            moved = self._index.on_gpu(device.index, _PROBES)
            self._on_gpu[device] = torch.tensor(self._vectors, device=device) if moved is None else moved
        index = self._on_gpu[device]
        if not isinstance(index, Tensor):
            scores, rows = index.search(queries.cpu().numpy(), count)
            return torch.from_numpy(scores).to(device), torch.from_numpy(rows).to(device)
        return _search_exactly(queries, index, count)


class ExactIndex:
    """Exact search in a few vectors, which are quicker to multiply than to index."""

    kind = "exact"

    def __init__(self, vectors: np.ndarray) -> None:
        self._vectors = vectors

    def search(self, queries: Tensor, count: int) -> tuple[Tensor, Tensor]:
        vectors = torch.from_numpy(self._vectors).to(queries.device, torch.float32)
        return _search_exactly(queries.detach(), vectors, min(count, len(vectors)))


def _search_exactly(queries: Tensor, vectors: Tensor, count: int) -> tuple[Tensor, Tensor]:
    with torch.autocast(queries.device.type, enabled=False):
        blocks = [(block.to(vectors.dtype) @ vectors.T).topk(count) for block in queries.split(256)]
    return torch.cat([best.values for best in blocks]).float(), torch.cat([best.indices for best in blocks])
