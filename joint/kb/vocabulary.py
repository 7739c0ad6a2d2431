"""Tokens with frozen word embeddings: the terms in which a text is compared with a KB."""

import hashlib
import json
from functools import cached_property
from io import BytesIO
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

TOKEN_VECTOR_SIZE = 128
_BLOCK = 512  # rows, which stay in the cache; a whole table at once takes several times as long


def quantize(embeddings: Tensor) -> tuple[Tensor, Tensor]:
    """Rows as int8, with a scale for each. Quantizing the product again gives the same result."""
    codes, scales = [], []
    for block in embeddings.float().split(_BLOCK):
        scales.append((block.abs().amax(1, keepdim=True) / 127).clamp(min=1e-6).half())
        codes.append((block / scales[-1].float()).round_().clamp_(-127, 127).to(torch.int8))
    return torch.cat(codes), torch.cat(scales)


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer, embeddings: Tensor) -> None:
        tokenizer.encode_special_tokens = True  # "[SEP]" in a name is text
        self.tokenizer = tokenizer
        self.codes, self.scales = quantize(embeddings.detach().cpu())
        self.padding = len(embeddings)
        """One past the vocabulary: a token of weight zero."""
        self._on_device: dict[torch.device, tuple[Tensor, Tensor]] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_on_device": {}}  # a loader's worker must not touch the GPU

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self.tokenizer.encode_special_tokens = True  # pickling forgets it

    def save(self, folder: Path) -> None:
        """A KB keeps its vocabulary, so that it can be searched and changed with no checkpoint."""
        (folder / "tokenizer.json").write_text(self.tokenizer.to_str(), encoding="utf-8")
        np.savez(folder / "embeddings.npz", codes=self.codes.numpy(), scales=self.scales.numpy())

    @staticmethod
    def map_files(folder: Path) -> list[np.ndarray]:
        """What `load` takes."""
        return [np.memmap(folder / name, mode="r") for name in ("tokenizer.json", "embeddings.npz")]

    @classmethod
    def load(cls, tokenizer_file: np.ndarray, embeddings_file: np.ndarray) -> "Vocabulary":
        with np.load(BytesIO(embeddings_file.data), allow_pickle=False) as stored:
            embeddings = torch.from_numpy(stored["codes"] * stored["scales"].astype(np.float32))
        return cls(Tokenizer.from_buffer(tokenizer_file.tobytes()), embeddings)

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(self.codes.numpy().tobytes())
        digest.update(json.dumps(sorted(self.tokenizer.get_vocab().items())).encode())
        return digest.hexdigest()[:16]

    @cached_property
    def weights(self) -> Tensor:
        """An IDF for each token. Vocabularies list frequent words first, so by Zipf's law it is log(rank)."""
        ids = [[token] for token in range(self.padding)]
        pieces = [piece.strip().removeprefix("##") for piece in self.tokenizer.decode_batch(ids)] + [""]
        is_word = torch.tensor([piece.isalnum() for piece in pieces])
        is_ranked = is_word & torch.tensor([len(piece) > 1 for piece in pieces])  # alphabets are sorted
        rank = is_ranked.cumsum(0)
        return torch.where(is_ranked, rank.log1p() / rank[-1].log1p(), 0.4 * is_word)

    @cached_property
    def vectors(self) -> Tensor:
        """[vocabulary + 1, TOKEN_VECTOR_SIZE]: whitened principal components, scaled to each token's weight."""
        with torch.autocast("cpu", enabled=False):
            embeddings = self.codes.float().mul_(self.scales)
            embeddings -= embeddings.mean(0)
            # In NumPy, since `torch.set_float32_matmul_precision` must not turn the axes that KBs are stored along.
            blocks = (block.numpy() for block in embeddings.split(_BLOCK))
            scatter = sum((block.T @ block).astype(np.float64) for block in blocks)
            variances, axes = torch.linalg.eigh(torch.as_tensor(scatter))
            variances, axes = variances.flip(0)[:TOKEN_VECTOR_SIZE], axes.flip(1)[:, :TOKEN_VECTOR_SIZE]
            # An eigenvector's sign is arbitrary, and must not differ between machines.
            axes = axes * axes.gather(0, axes.abs().argmax(0, keepdim=True)).sign()
            whitened = embeddings @ (axes / variances.clamp(min=1e-9).sqrt()).float()
        whitened = F.pad(F.normalize(whitened, out=whitened), (0, TOKEN_VECTOR_SIZE - whitened.shape[1], 0, 1))
        return whitened.mul_(self.weights[:, None])

    def weights_of(self, tokens: Tensor) -> Tensor:
        return self._tables(tokens.device)[0].index_select(0, tokens.flatten()).view(tokens.shape)

    def vectors_of(self, tokens: Tensor) -> Tensor:
        return F.embedding(tokens, self._tables(tokens.device)[1])

    def sum_of(self, tokens: Tensor) -> Tensor:
        """[rows, TOKEN_VECTOR_SIZE] from [rows, tokens]."""
        return F.embedding_bag(tokens, self._tables(tokens.device)[1], mode="sum")

    def _tables(self, device: torch.device) -> tuple[Tensor, Tensor]:
        if device not in self._on_device:
            self._on_device[device] = self.weights.to(device), self.vectors.to(device)
        return self._on_device[device]

    def tokenize(self, texts: list[str], width: int) -> np.ndarray:
        """[texts, width] token ids, padded. A leading space gives the tokens of running text."""
        tokens = np.full((len(texts), width), self.padding, dtype=np.int32)
        texts = [" " + text[: 20 * width] if text else "" for text in texts]
        for row, encoding in enumerate(self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)):
            ids = encoding.ids[:width]
            tokens[row, : len(ids)] = ids
        return tokens
