"""GUM's CoNLL F1 as the CRAC shared tasks report it: by their scorer, with head match and without singletons."""

import argparse
import logging
import statistics
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import udapi
from udapi.block.corefud.movehead import MoveHead

import joint
from joint.formats.corpora.gum import split_files
from joint.formats.corpora.sources import expand
from scripts.running import run


def write_gold(files: list[Path], path: Path) -> None:
    """GUM states no heads. CorefUD gets them from the parse in this way."""
    path.write_bytes(b"".join(file.read_bytes() for file in files))
    gold = udapi.Document(str(path))
    MoveHead().apply_on_document(gold)
    gold.meta["global.Entity"] = "GRP-etype-head"
    gold.store_conllu(str(path))


def score(scorer: Path, gold: Path, predicted: Path, match: str = "head") -> dict[str, float]:
    """Run the CRAC scorer, with the settings of its own command."""
    sys.path.append(str(scorer))
    evaluator, readers = import_module("scorer.eval.evaluator"), import_module("scorer.corefud.reader")
    reader = readers.CorefUDReader(match=match, keep_singletons=False, keep_zeros=True, zero_match_method="dependent")
    reader.get_coref_infos(str(gold), str(predicted))
    metrics = {"MUC": evaluator.muc, "B³": evaluator.b_cubed, "CEAF-e": evaluator.ceafe}
    scores = {name: evaluator.evaluate_documents(reader.doc_coref_infos, metric)[2] for name, metric in metrics.items()}
    return scores | {"CoNLL": statistics.mean(scores.values())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True)
    parser.add_argument("--checkpoint")
    parser.add_argument("--split", default="test")
    parser.add_argument("--scorer", default="$JOINT_DATA/corefud-scorer", help="a clone of ufal/corefud-scorer")
    options = parser.parse_args()
    logging.disable(logging.INFO)

    scorer, linker = expand(options.scorer), joint.Linker.load(options.checkpoint, options.kb)
    with TemporaryDirectory() as scratch:
        gold, predicted = Path(scratch, "gold.conllu"), Path(scratch, "predicted.conllu")
        write_gold(split_files(options.split), gold)
        joint.write(linker.pipe(document.unannotated() for document in joint.read(gold)), predicted)
        for match in ("head", "exact"):
            scores = score(scorer, gold, predicted, match)
            print(f"{match} match:", ", ".join(f"{name} {100 * f1:.1f}" for name, f1 in scores.items()))


if __name__ == "__main__":
    run(main)
