"""Print made-up entities as JSON Lines, to try a KB of English Wikipedia's size.

Each mixes the words of real ones, so that it lands among them in the index and competes for their mentions.
"""

import argparse
import json
import random

from joint.kb.importers.sources import read_entities


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", help="the real KB's files")
    parser.add_argument("--total", type=int, default=7_000_000, help="entities, the real ones included")
    options = parser.parse_args()
    real = [(entity.name.split(), entity.description) for entity in read_entities(options.sources)]
    pick = random.Random(0).choice
    for number in range(options.total - len(real)):
        (first, _), (last, description) = pick(real), pick(real)
        name = " ".join([first[0], *(last[1:] or last)])
        print(json.dumps({"id": f"made-up-{number}", "name": name, "description": description}))


if __name__ == "__main__":
    main()
