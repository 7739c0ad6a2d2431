"""The vector space that entities and queries share.

Passing a million entities through the encoder would take hours, and again after every training run.
An entity's vector is instead a weighted mean of the encoder's frozen word embeddings, so a built KB
fits every checkpoint that started from the same encoder. Only the query side is trained.
"""

import hashlib
import json
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

NAME_SIZE, DESCRIPTION_SIZE = 128, 64
VECTOR_SIZE = NAME_SIZE + DESCRIPTION_SIZE
NAME_TOKENS, DESCRIPTION_TOKENS = 12, 36
_DESCRIPTION_SCALE = 0.4  # the index should cluster entities by name first


def quantize(embeddings: Tensor) -> tuple[Tensor, Tensor]:
    """Rows as int8, with a scale for each. Quantizing the product again gives the same result."""
    scales = (embeddings.float().abs().amax(1, keepdim=True) / 127).clamp(min=1e-6).half()
    return (embeddings.float() / scales.float()).round().clamp(-127, 127).to(torch.int8), scales


class TokenSpace:
    def __init__(self, tokenizer: Tokenizer, embeddings: Tensor) -> None:
        tokenizer.encode_special_tokens = True  # "[SEP]" in a name is text
        self.tokenizer = tokenizer
        self._codes, self._scales = quantize(embeddings.detach().cpu())
        self.padding = len(embeddings)
        """One past the vocabulary: a token of weight zero."""

    def save(self, folder: Path) -> None:
        """A KB keeps its space, so that it can be searched and changed with no checkpoint."""
        (folder / "tokenizer.json").write_text(self.tokenizer.to_str(), encoding="utf-8")
        np.savez(folder / "embeddings.npz", codes=self._codes.numpy(), scales=self._scales.numpy())

    @classmethod
    def load(cls, folder: Path) -> "TokenSpace":
        with np.load(folder / "embeddings.npz", allow_pickle=False) as stored:
            embeddings = torch.from_numpy(stored["codes"] * stored["scales"].astype(np.float32))
        return cls(Tokenizer.from_file(str(folder / "tokenizer.json")), embeddings)

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(self._codes.numpy().tobytes())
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
        """[vocabulary + 1, NAME_SIZE]: whitened principal components, scaled to each token's weight."""
        with torch.autocast("cpu", enabled=False):
            embeddings = self._codes.double() * self._scales.double()
            embeddings -= embeddings.mean(0)
            variances, axes = torch.linalg.eigh(embeddings.T @ embeddings)
            variances, axes = variances.flip(0)[:NAME_SIZE], axes.flip(1)[:, :NAME_SIZE]
            # An eigenvector's sign is arbitrary, and must not differ between machines.
            axes = axes * axes.gather(0, axes.abs().argmax(0, keepdim=True)).sign()
            whitened = F.normalize(embeddings @ axes / variances.clamp(min=1e-9).sqrt()).float()
        return F.pad(whitened, (0, NAME_SIZE - whitened.shape[1], 0, 1)) * self.weights[:, None]

    def tokenize(self, texts: list[str], width: int) -> np.ndarray:
        """[texts, width] token ids, padded. A leading space gives the tokens of running text."""
        tokens = np.full((len(texts), width), self.padding, dtype=np.int32)
        texts = [" " + text[: 20 * width] if text else "" for text in texts]
        for row, encoding in enumerate(self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)):
            ids = encoding.ids[:width]
            tokens[row, : len(ids)] = ids
        return tokens

    def embed(self, names: np.ndarray, descriptions: np.ndarray) -> np.ndarray:
        """[entities, VECTOR_SIZE] from the token ids of their names and descriptions."""
        name = F.embedding_bag(torch.from_numpy(names), self.vectors, mode="sum")
        description = F.embedding_bag(torch.from_numpy(descriptions), self.vectors, mode="sum")
        description = _DESCRIPTION_SCALE * F.normalize(description[:, :DESCRIPTION_SIZE])
        return torch.cat([F.normalize(name), description], 1).half().numpy()
