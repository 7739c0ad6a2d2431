"""Words a second from raw text to links, beside other checkouts and the least that a two-model pipeline must do.

The baseline is a bare forward pass of distilroberta-base (F-coref's encoder) and then of roberta-base (ReFinED's),
in 256-token windows. The text is GUM test. The rivals take turns, each time in a new process. Loading is not timed.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import torch

import joint  # a turn imports it from the checkout that is being timed

CHECKOUT = Path(__file__).resolve().parents[2]
BASELINE = ("distilbert/distilroberta-base", "FacebookAI/roberta-base")
WINDOW = 256
SENTENCE = "Marie Curie was born in Warsaw, and she won the Nobel Prize twice."


def time_linker(texts: list[str], checkpoint: str | None, kb: str, device: str) -> dict[str, float]:
    linker = joint.Linker.load(checkpoint, kb, device)
    one_sentence = statistics.median(seconds_for(linker, SENTENCE) for _ in range(21))
    return {"seconds": seconds_for(linker, texts), "warm_sentence_ms": 1000 * one_sentence}


@torch.inference_mode()
def time_baseline(texts: list[str], precision: str, device: str) -> dict[str, float]:
    return {"seconds": sum(time_encoder(name, texts, precision, device) for name in BASELINE)}


def time_encoder(name: str, texts: list[str], precision: str, device: str) -> float:
    from transformers import AutoModel, AutoTokenizer

    from joint.inference.runtime.int8 import window_reader

    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(name, dtype=torch.float32, add_pooling_layer=False).to(device).eval()
    cut = tokenizer(texts, max_length=WINDOW, truncation=True, return_overflowing_tokens=True).input_ids
    if precision == "int8":  # as our own encoder is run
        embed, read = model.get_input_embeddings(), window_reader(model)
        tokens, sizes = torch.tensor([token for window in cut for token in window]), list(map(len, cut))
        return seconds_for(lambda: read(embed(tokens), sizes)())

    # Full windows go together and the others alone, so that the baseline pays for no padding.
    batches = [*torch.tensor([window for window in cut if len(window) == WINDOW], device=device).split(4)]
    batches += [torch.tensor([window], device=device) for window in cut if len(window) < WINDOW]
    model(batches[-1])
    return seconds_for(lambda: [model(batch)[0][0, 0, 0].item() for batch in batches])  # `item` waits for the device


def seconds_for(function: Any, *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def run_in(checkout: Path, arguments: list[str], text: str) -> str:
    paths = filter(None, [str(checkout.resolve()), os.environ.get("PYTHONPATH")])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    done = subprocess.run(
        [sys.executable, "-P", *arguments], input=text, env=environment, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def take_turn(checkout: Path, settings: dict[str, Any], texts: list[str]) -> dict[str, float]:
    figures = json.loads(run_in(checkout, [__file__, "--turn"], json.dumps(settings | {"texts": texts})))
    if "kb" in settings:
        command = ["-m", "joint", "predict", "-", *(f"--{name}={value}" for name, value in settings.items() if value)]
        figures["cold_sentence_seconds"] = seconds_for(run_in, checkout, command, SENTENCE)
    return figures


def answer_turn() -> None:
    settings = json.load(sys.stdin)
    figures = time_linker(**settings) if "kb" in settings else time_baseline(**settings)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps(figures | {"peak_memory_gb": peak / 1e9}))


def rivals(options: argparse.Namespace) -> dict[str, tuple[Path, dict[str, Any]]]:
    own = {"checkpoint": options.checkpoint, "kb": options.kb, "device": options.device}
    chosen = {"this checkout": (CHECKOUT, own)}
    for checkout, kb in options.against:
        chosen[checkout] = Path(checkout), own | {"checkpoint": None, "kb": kb}
    if not options.linkers_only:
        chosen["accurate"] = CHECKOUT, own | {"checkpoint": "accurate"}
        for precision in ("fp32", "int8") if options.device == "cpu" else ("fp32",):
            chosen[f"baseline in {precision}"] = CHECKOUT, {"precision": precision, "device": options.device}
    return chosen


def summary(turns: list[dict[str, float]], words: int) -> dict[str, Any]:
    speeds = [round(words / turn.pop("seconds")) for turn in turns]
    medians = {name: round(statistics.median(turn[name] for turn in turns), 2) for name in turns[0]}
    return {"words_per_second": round(statistics.median(speeds)), "each_turn": speeds, **medians}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True)
    parser.add_argument("--checkpoint")
    parser.add_argument("--device", default="cpu")
    help = "another checkout, with a KB that it can open; may be repeated"
    parser.add_argument("--against", nargs=2, action="append", default=[], metavar=("CHECKOUT", "KB"), help=help)
    parser.add_argument("--linkers-only", action="store_true", help="leave out the accurate model and the baseline")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    documents = list(joint.read("gum:test"))
    texts, words = [d.text for d in documents], sum(len(d.words or ()) for d in documents)
    turns: dict[str, list[dict[str, float]]] = {}
    for _ in range(options.turns):
        for name, (checkout, settings) in rivals(options).items():
            turns.setdefault(name, []).append(take_turn(checkout, settings, texts))
    results = {name: summary(own, words) for name, own in turns.items()}
    print(json.dumps(results) if options.json else "\n".join(f"{name}: {row}" for name, row in results.items()))


if __name__ == "__main__":
    try:
        answer_turn() if sys.argv[1:] == ["--turn"] else main()
    except joint.JointError as error:
        sys.exit(str(error))
