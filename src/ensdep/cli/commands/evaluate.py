"""Score parses against gold.

UAS, LAS and CLAS are those of the CoNLL 2018 shared task, also where tokens and sentence breaks
differ from gold's. F1 is over phrases: each word with its descendants.
"""

import argparse

from ...corpus import short_names
from ...corpus.notices import IllFormed
from ...metrics import evaluate
from .. import options
from ..output import print_json
from ..score_table import print_scores, score_records


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    options.add_gold(parser, required=True)
    options.add_scoring(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    gold = options.read_gold(args)
    systems = options.read_files(args)
    names = short_names([system.name for system in systems])
    scores = [evaluate(system, gold, **options.scoring(args)) for system in systems]
    ill_formed = IllFormed()
    for name, system in zip(names, systems, strict=True):
        ill_formed.add(name, system)
    if gold not in systems:
        ill_formed.add(str(gold.name), gold)
    ill_formed.warn("the heads are scored")
    if args.json:
        print_json({"systems": score_records(names, scores), "signature": scores[0].signature})
    else:
        print_scores(names, scores)
