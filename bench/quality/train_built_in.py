"""Train the built-in model of `ensdep combine` on the validation parts of the CoNLL 2018 panel.

    python -m bench.quality.train_built_in --data DIR

DIR is the data folder, or a clone of github.com/pkolachi/depparse-conll-data. This needs torch,
and takes a few minutes on one core.
"""

import argparse
from pathlib import Path

from bench.quality.panel import data, training

OUTPUT = Path(__file__).parents[2] / "src" / "ensdep" / "ensemble" / "learned" / "built_in.json"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("-o", "--output", type=Path, default=OUTPUT, help="default: the package's")
    args = parser.parse_args()
    training.save(training.train(training.passages_of(args.data, data.TREEBANKS)), args.output)


if __name__ == "__main__":
    main()
