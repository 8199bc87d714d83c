"""Train the built-in model of `ensdep combine`.

    python -m bench.quality.train_built_in --data DIR

This needs torch, several GB of memory and half an hour on one core. --cache keeps the examples, and
the four models that each lack a fold of the languages. Empty it after any change.
"""

import argparse
from pathlib import Path

from bench.quality.pools import data, training
from ensdep.ensemble.learned.scorer import BUILT_IN


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--cache", type=Path, default=Path("build/built-in"), metavar="DIR")
    parser.add_argument(
        "-o", "--output", type=Path, default=BUILT_IN, help="default: the package's"
    )
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    *held_out, whole = training.train(args.data, args.cache)
    for fold, model in enumerate(held_out):
        training.save(model, data.model_path(args.cache, fold))
    training.save(whole, args.output)


if __name__ == "__main__":
    main()
