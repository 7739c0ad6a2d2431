"""Train a model. The same as `joint train`; see `python train.py --help`."""

import sys

from joint.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
