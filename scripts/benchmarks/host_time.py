"""The CPU time that the process which drives a GPU spends outside kernels, and the ceiling that it puts on linking.

It needs no GPU. A simulator gives torch a `cuda` device, and counts the time of each kernel, which is subtracted.
"""

import argparse
import os
import sys
import time
from importlib import import_module
from statistics import median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simulator", help="a folder with the built `simcuda`")
    parser.add_argument("--kb", default="wikipedia")
    parser.add_argument("--corpus", default="gum:test")
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"  # idle threads spin, which would count as work
    sys.path.append(options.simulator)
    simulator = import_module("simcuda")  # before torch

    import joint
    from joint.text.segmentation import find_words

    texts = [document.text for document in joint.read(options.corpus)]
    linker, seconds = joint.Linker.load(kb=options.kb, device="cuda", precision="fp32"), []
    linker("This wakes the libraries up in Paris.")
    for turn in range(options.turns):
        own = texts[turn :: options.turns]  # other texts each time, so that no cache helps
        simulator.stats()
        start = time.process_time()
        linker(own)
        in_kernels = sum(own_seconds for _, own_seconds in simulator.stats().values())
        seconds.append((time.process_time() - start - in_kernels) / sum(len(find_words(text)) for text in own))
    each = ", ".join(f"{1e6 * value:.0f}" for value in seconds)
    print(f"Microseconds a word outside kernels: {each}. The ceiling is {1 / median(seconds):,.0f} words a second.")


if __name__ == "__main__":
    main()
