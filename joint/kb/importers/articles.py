"""Wikipedia as plain text, in the layout of the Hugging Face dataset `wikimedia/wikipedia`."""

import re
from contextlib import closing
from pathlib import Path
from typing import Any

from joint.errors import JointError
from joint.formats import files_in
from joint.formats.tables.rows import Rows, read_parquet
from joint.lang import LANGUAGES
from joint.text.segmentation import find_sentence_starts, find_words

HUB = "hf:"
URL_SAFE = "/:,()!*;@$"  # what Wikipedia leaves unescaped
_COLUMNS = ("id", "url", "title", "text")
_LONGEST_SENTENCE = 600
_ASIDE = re.compile(r"\s*\([^()]*\)")


def title_id(title: str) -> str:
    return title.replace(" ", "_")


def first_sentence(text: str, title: str) -> str:
    """Without what stands in brackets: pronunciations and dates would use up the tokens that the model reads."""
    paragraph = text.strip().partition("\n\n")[0][: 3 * _LONGEST_SENTENCE]
    paragraph = " ".join(_ASIDE.sub("", _ASIDE.sub("", paragraph)).split())
    words = find_words(paragraph)
    name = len(title.split()) + 1  # "Yahoo! Inc." ends no sentence
    second = next((start for start in find_sentence_starts(paragraph, words) if start > name), None)
    return (paragraph if second is None else paragraph[: words[second - 1][1]])[:_LONGEST_SENTENCE]


def is_disambiguation(title: str, sentence: str) -> bool:
    return any(title.endswith(own.disambiguation_title) or own.disambiguation.search(sentence) for own in LANGUAGES)


def has_layout(path: str) -> bool:
    with closing(read_parquet(path, ())) as rows:  # type: ignore[type-var]
        return any(set(row) == set(_COLUMNS) and "/wiki/" in str(row["url"]) for _, row in [next(rows, ("", {}))])


def read(source: str) -> Rows:
    """Read articles from a Parquet file, a folder of them, or `hf:NAME[:CONFIG]`."""
    for place, row in _hub_rows(source) if source.startswith(HUB) else _local_rows(Path(source)):
        if not isinstance(row.get("title"), str) or not isinstance(row.get("text"), str):
            raise JointError(f"{place}: an article needs `title` and `text`")
        sentence = first_sentence(row["text"], row["title"])
        if not is_disambiguation(row["title"], sentence):
            record: dict[str, Any] = {"id": title_id(row["title"]), "name": row["title"], "description": sentence}
            yield place, record | {"url": row.get("url")}


def _local_rows(path: Path) -> Rows:
    files = [file for file in files_in(path) if file.suffix.lower() == ".parquet"] if path.is_dir() else [path]
    if not files:
        raise JointError(f"{path}: is a folder, and holds no Parquet files of Wikipedia articles")
    for file in files:
        yield from read_parquet(file, ("title", "text"))


def _hub_rows(source: str) -> Rows:
    from datasets import load_dataset

    name, _, config = source.removeprefix(HUB).partition(":")
    try:
        for number, row in enumerate(load_dataset(name, config or None, split="train", streaming=True), 1):
            yield f"{source}: row {number}", row
    except Exception as error:  # the hub's client, its HTTP library and datasets share no base class
        raise JointError(f"{source}: cannot read the dataset ({str(error).splitlines()[0]})") from None
