"""Nearest entities by inner product, with a FAISS index that suits the KB's size."""

import math
from collections.abc import Callable
from pathlib import Path

import faiss
import numpy as np
import torch
from torch import Tensor

EXACT_UP_TO = 20_000
_BYTES_UP_TO = 2_000_000
_MOST_LISTS = 4096  # training them takes time with the square of this
_PROBES = 16
_BLOCK = 65_536


def write_index(vectors: np.ndarray, path: Path) -> None:
    """Exact search for a small KB; for a larger one, inverted lists with 8 bits a dimension, or else 2."""
    count, size = vectors.shape
    index: faiss.Index
    if count <= EXACT_UP_TO:
        index = faiss.IndexFlatIP(size)
    else:
        lists = min(2 ** round(math.log2(4 * math.sqrt(count))), count // 40, _MOST_LISTS)
        codes = "SQ8" if count <= _BYTES_UP_TO else f"PQ{size // 2}x4fs"
        index = faiss.index_factory(size, f"IVF{lists},{codes}", faiss.METRIC_INNER_PRODUCT)
        sample = np.random.default_rng(0).choice(count, min(count, 64 * lists), replace=False)
        index.train(vectors[np.sort(sample)].astype(np.float32))
    for start in range(0, count, _BLOCK):
        index.add(vectors[start : start + _BLOCK].astype(np.float32))
    path.write_bytes(faiss.serialize_index(index).data)  # FAISS's own writer can miss a full disk


def _nearest_lists(index: faiss.IndexIVF, queries: Tensor) -> tuple[np.ndarray, np.ndarray]:
    """The lists to probe, and their scores. FAISS would find them with a BLAS that is slow on some CPUs."""
    centroids = torch.from_numpy(index.quantizer.reconstruct_n(0, index.nlist))
    with torch.autocast("cpu", enabled=False):
        blocks = [(block @ centroids.T).topk(index.nprobe) for block in queries.split(512)]
    scores, lists = map(torch.cat, zip(*blocks, strict=True))
    return lists.numpy(), scores.numpy()


class VectorIndex:
    def __init__(self, path: Path, vectors: np.ndarray) -> None:
        self._index = faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC)
        if isinstance(self._index, faiss.IndexIVF):
            self._index.nprobe = _PROBES
        self._vectors = vectors
        self._on_gpu: dict[torch.device, faiss.Index | Tensor] = {}

    @property
    def kind(self) -> str:
        return "exact" if isinstance(self._index, faiss.IndexFlat) else "approximate"

    def search(self, queries: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """[queries, count] scores and rows, -1 where there are too few. It runs on the queries' device."""
        queries, count = queries.detach().float(), min(count, len(self._vectors))
        if not len(queries) or not count:
            nothing = queries.new_empty(len(queries), count)
            return nothing, nothing.long()
        index = self._gpu_index(queries.device) if queries.is_cuda else self._index
        if isinstance(index, Tensor):
            with torch.autocast("cuda", enabled=False):
                blocks = [(block.half() @ index.T).topk(count) for block in queries.split(256)]
            return torch.cat([best.values for best in blocks]).float(), torch.cat([best.indices for best in blocks])
        on_host = queries.cpu()
        if isinstance(index, faiss.IndexIVF):
            search: Callable = index.search_preassigned  # FAISS's stubs give the C++ signature, not the wrapper's
            scores, rows = search(on_host.numpy(), count, *_nearest_lists(index, on_host))
        else:
            scores, rows = index.search(on_host.numpy(), count)
        return torch.from_numpy(scores).to(queries.device), torch.from_numpy(rows).to(queries.device)

    def _gpu_index(self, device: torch.device) -> "faiss.Index | Tensor":
        if device not in self._on_gpu:
            if faiss.get_num_gpus() and not isinstance(self._index, faiss.IndexIVFFastScan):
                resources = faiss.StandardGpuResources()
                self._on_gpu[device] = faiss.index_cpu_to_gpu(resources, device.index, self._index)
            else:  # FAISS cannot move it, but an exact product on the GPU still beats an approximate search off it
                self._on_gpu[device] = torch.tensor(self._vectors, device=device)
        return self._on_gpu[device]
