"""All that calls FAISS. It imports no PyTorch, so that it can run in a process of its own."""

import math
from functools import cache
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from joint.kb.arrays import mapped

EXACT_UP_TO = 20_000
_BYTES_UP_TO = 2_000_000
_MOST_LISTS = 4096  # training them takes time with the square of this
_BLOCK = 65_536

Found = tuple[np.ndarray, np.ndarray]
"""[queries, count] scores and rows."""


@cache
def _gpu_resources() -> Any:
    """All indexes share them, since each set reserves up to 1.5 GB of scratch memory on every GPU that it serves."""
    return faiss.StandardGpuResources()


class FaissIndex:
    """Python opens its files. FAISS would miss a full disk and, on Windows, any path that is not ASCII."""

    _index: Any  # FAISS's stubs give the C++ signatures, not the wrappers'

    def write(self, vector_file: Path, size: int, path: Path, threads: int) -> None:
        """Exact search for a small KB; for a larger one, inverted lists with 8 bits a dimension, or else 2."""
        faiss.omp_set_num_threads(threads)
        vectors = mapped(vector_file, np.dtype((np.float16, (size,))))
        count = len(vectors)
        if count <= EXACT_UP_TO:
            self._index = faiss.IndexFlatIP(size)
        else:
            lists = min(2 ** round(math.log2(4 * math.sqrt(count))), count // 40, _MOST_LISTS)
            codes = "SQ8" if count <= _BYTES_UP_TO else f"PQ{size // 2}x4fs"
            self._index = faiss.index_factory(size, f"IVF{lists},{codes}", faiss.METRIC_INNER_PRODUCT)
            sample = np.random.default_rng(0).choice(count, min(count, 64 * lists), replace=False)
            self._index.train(vectors[np.sort(sample)].astype(np.float32))
        for start in range(0, count, _BLOCK):
            self._index.add(vectors[start : start + _BLOCK].astype(np.float32))
        path.write_bytes(faiss.serialize_index(self._index).data)

    def open(self, path: Path) -> np.ndarray | None:
        """Return the centroids of its lists, unless it is exact."""
        self._mapped = np.memmap(path, np.uint8, "r")
        reader = faiss.ZeroCopyIOReader(faiss.swig_ptr(self._mapped), len(self._mapped))  # type: ignore[attr-defined]
        self._index = faiss.read_index(reader)
        if isinstance(self._index, faiss.IndexIVF):
            return self._index.quantizer.reconstruct_n(0, self._index.nlist)
        return None

    def search(self, queries: np.ndarray, count: int, probed: Found | None, threads: int) -> Found:
        """`probed` are the lists to look in."""
        faiss.omp_set_num_threads(threads)
        if probed is None:
            return self._index.search(queries, count)
        scores, lists = probed
        self._index.nprobe = lists.shape[1]
        return self._index.search_preassigned(queries, count, lists, scores)

    def on_gpu(self, number: int, probes: int) -> Any:
        """A copy there, or None if this build of FAISS cannot make one."""
        if not faiss.get_num_gpus() or isinstance(self._index, faiss.IndexIVFFastScan):
            return None
        if isinstance(self._index, faiss.IndexIVF):
            self._index.nprobe = probes
        return faiss.index_cpu_to_gpu(_gpu_resources(), number, self._index)

    def describe_build(self) -> tuple[str, str, int]:
        """FAISS's version, what it was compiled for, and the GPUs that it sees."""
        return faiss.__version__, faiss.get_compile_options().strip(), faiss.get_num_gpus()
