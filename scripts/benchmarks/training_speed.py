"""Training words a second, in this checkout and any others, taking turns on the same documents.

Each turn is one epoch with a seed of its own, without loading or validation. Other arguments go to `joint train`.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from pytorch_lightning import Callback, LightningModule, Trainer

SCRIPTS = Path(__file__).resolve().parent
MARK = "epoch seconds:"


class Stopwatch(Callback):
    def on_train_epoch_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.start = time.perf_counter()

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        torch.zeros(1, device=module.device).item()  # reading a value waits for the device
        module.print(MARK, time.perf_counter() - self.start)


def write_excerpt(corpus: str, least_words: int, path: Path) -> int:
    """Write the corpus's first documents, and return their number of words."""
    import joint  # not at the top, where another checkout imports this file for its Stopwatch
    from joint.text.segmentation import find_words

    documents, words = [], 0
    for document in joint.read(corpus):
        documents.append(document)
        words += len(document.words or find_words(document.text))
        if words >= least_words:
            break
    joint.write(documents, path)
    return words


def time_epoch(checkout: Path, data: Path, arguments: list[str]) -> float:
    trainer = {"max_epochs": 1, "limit_val_batches": 0, "callbacks": "training_speed.Stopwatch"}
    trainer |= dict.fromkeys(["logger", "enable_checkpointing", "enable_progress_bar"], "false")
    command = [sys.executable, "-P", "-m", "joint", "train", f"--data.train={data}", f"--data.dev={data}"]
    command += [f"--run_dir={data.parent / 'run'}", *(f"--trainer.{name}={value}" for name, value in trainer.items())]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (checkout, SCRIPTS)))}
    done = subprocess.run([*command, *arguments], env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return float(done.stdout.partition(MARK)[2].split()[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("corpus", help="a file, a folder or gum:train")
    parser.add_argument("--against", type=Path, action="append", default=[], metavar="CHECKOUT")
    parser.add_argument("--words", type=int, default=30_000)
    parser.add_argument("--turns", type=int, default=3)
    options, arguments = parser.parse_known_args()

    speeds: dict[Path, list[int]] = {checkout: [] for checkout in (*options.against, SCRIPTS.parents[1])}
    with TemporaryDirectory() as scratch:
        data = Path(scratch, "train.jsonl")
        words = write_excerpt(options.corpus, options.words, data)
        for turn in range(options.turns):
            for checkout, own in speeds.items():
                own.append(round(words / time_epoch(checkout, data, [f"--seed_everything={turn}", *arguments])))
    for checkout, own in speeds.items():
        print(f"{checkout}: {statistics.median(own):.0f} words a second, the median of {own}")


if __name__ == "__main__":
    main()
