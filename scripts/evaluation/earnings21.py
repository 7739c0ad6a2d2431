"""What speech recognition costs in names found: WER and slot error rate on the Earnings-21 calls in a folder."""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from joint import Document, JointError, Linker, formats
from joint.formats.corpora.grid import WordJoiner
from joint.quaero.pairing import Costs
from joint.quaero.projection import Speech, project, word_errors
from joint.quaero.scoring import score_slots
from joint.quaero.slots import slots_of
from scripts.running import run

TYPES = {"PERSON": "person", "ORG": "organization", "GPE": "place", "LOC": "place", "FAC": "place"}
MANUAL, CONTROL = "manual", "manual, no case or punctuation"


def transcripts(reference: Document, folder: Path) -> dict[str, Document]:
    control = WordJoiner()
    for start, end in Speech(reference).spans:
        control.add(reference.text[start:end].lower())
    found = {MANUAL: reference.unannotated(), CONTROL: Document(control.text, words=control.words)}
    for path in sorted(folder.glob(f"{reference.id}.*")):
        system = path.name.split(".")[1]
        if system not in ("ref", "wer_tag"):
            (heard,) = formats.read(path)
            # Capitals throughout say no more than none, and would look like acronyms.
            found[system] = replace(heard, text=heard.text.lower()) if heard.text.isupper() else heard
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--checkpoint")
    options = parser.parse_args()

    linker, totals = Linker.load(options.checkpoint), defaultdict[str, np.ndarray](lambda: np.zeros(4))
    for path in sorted(options.folder.glob("*.ref.nlp")):
        (reference,) = formats.read(path)
        reference.mentions = [replace(m, type=TYPES[m.type]) for m in reference.mentions if m.type in TYPES]
        for system, heard in transcripts(reference, options.folder).items():
            found = linker(heard.text)
            found.mentions = [m for m in found.mentions if m.kind == "name" and m.type in TYPES.values()]
            scores = score_slots(slots_of(project(reference, heard)), slots_of(found), Costs())
            totals[system] += [*word_errors(reference, heard), scores["cost"], scores["references"]]
    if not totals:
        raise JointError(f"{options.folder}: holds no .ref.nlp file")
    rates = {system: 100 * total[::2] / total[1::2] for system, total in totals.items()}
    print(f"{totals[MANUAL][3]:.0f} reference names\n\n| Transcript | WER | SER | Loss |\n|---|---|---|---|")
    for system, (wer, ser) in rates.items():
        print(f"| {system} | {wer:.1f} | {ser:.1f} | {ser - rates[MANUAL][1]:+.1f} |")


if __name__ == "__main__":
    run(main)
