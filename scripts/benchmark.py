"""Words a second from raw text to links, against the least that a two-model pipeline must do.

The baseline is a bare fp32 forward pass of distilroberta-base (F-coref's encoder) and then of
roberta-base (ReFinED's), in 256-token windows. The text is GUM test. Loading is not timed.
"""

import argparse
import json
import resource
import sys
import time

import torch
from transformers import AutoModel, AutoTokenizer

from joint import JointError, Linker
from joint.formats.corpora import read_gold

BASELINE = ("distilbert/distilroberta-base", "FacebookAI/roberta-base")
WINDOW = 256
WARM_UP = "This sentence, which is in no corpus, wakes the libraries up in Paris."


def time_linker(linker: Linker, texts: list[str]) -> float:
    linker(WARM_UP)
    start = time.perf_counter()
    linker(texts)
    return time.perf_counter() - start


@torch.inference_mode()
def time_encoder(name: str, texts: list[str], device: str) -> float:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(name, dtype=torch.float32, add_pooling_layer=False).to(device).eval()
    batches = []
    for text in texts:  # full windows go together and the last alone, so that the baseline pays for no padding
        *full, last = tokenizer(text, max_length=WINDOW, truncation=True, return_overflowing_tokens=True).input_ids
        batches += [torch.tensor(windows, device=device) for windows in (full, [last]) if windows]
    model(**tokenizer(WARM_UP, return_tensors="pt").to(device))
    start = time.perf_counter()
    for batch in batches:
        model(batch).last_hidden_state[0, 0, 0].item()  # reading a value waits for the device
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True)
    parser.add_argument("--checkpoint")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    documents = list(read_gold(["gum:test"]))
    texts, words = [d.text for d in documents], sum(len(d.words or ()) for d in documents)
    seconds = time_linker(Linker.load(options.checkpoint, options.kb, options.device), texts)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    baseline_seconds = sum(time_encoder(name, texts, options.device) for name in BASELINE)
    result = {
        "words": words,
        "threads": torch.get_num_threads(),
        "words_per_second": round(words / seconds),
        "baseline_words_per_second": round(words / baseline_seconds),
        "speedup": round(baseline_seconds / seconds, 2),
        "peak_memory_gb": round(peak / 1e9, 2),
    }
    print(json.dumps(result) if options.json else "\n".join(f"{name}: {value}" for name, value in result.items()))


if __name__ == "__main__":
    try:
        main()
    except JointError as error:
        sys.exit(str(error))
