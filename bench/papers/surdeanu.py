"""Rerun Surdeanu and Manning's (2010) study of parser ensembles on open data.

    python -m bench.papers.surdeanu --treebank UD_Afrikaans-AfriBooms --conll18 af_afribooms en_ewt

Prints the counterparts of their Tables 1 to 7 as Markdown. The first run trains the parsers,
which takes about half an hour.
"""

from __future__ import annotations

import importlib.util
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

import ensdep
from bench.papers.parsers import UDPIPE, Pool, SetupError, command
from bench.papers.study import panels, tables

# As in the paper: six transition-based parsers and a first-order projective one.
MEMBERS = (*UDPIPE, "perceptron")

_PER_PANEL = {
    "Table 1: the parsers": tables.base_parsers,
    "Table 2: word-by-word voting of the best parsers, by weighting (LAS / UAS)": tables.weighting,
    "Table 3: minority votes in contexts where over half are right (validation)": tables.minorities,
    "Table 4: % of sentences that word-by-word voting leaves ill-formed": tables.ill_formed,
    "Table 5: re-parsing": tables.reparsing,
}


def report(pool: Pool, submissions: Mapping[str, panels.Outputs]) -> Iterator[str]:
    submitted = [panels.submitted_panel(name, each) for name, each in submissions.items()]
    trained = panels.trained_panel(pool, MEMBERS)
    groups = [trained, *submitted]
    yield "# Surdeanu and Manning (2010) on open data\n"
    yield (
        f"`trained` is our own parsers on {pool.treebank.name}; the other panels are CoNLL 2018 "
        f"submissions. A star marks a score that differs from the next (p < {tables.LEVEL}).\n"
    )
    yield command.markdown(
        ["panel", "parsers", "validation words", "test words"],
        [[p.name, len(p.members), len(p.dev.gold.heads), len(p.test.gold.heads)] for p in groups],
    )
    for title, table in _PER_PANEL.items():
        yield f"## {title}\n"
        for panel in groups:
            yield f"{panel.name}:\n\n{table(panel)}"

    gold = trained.test.gold
    stacked, biaffine = pool.output("stacked", "test"), pool.output("biaffine", "test")
    ensembles = tables.runtime_ensembles(trained)
    yield "## Table 6: stacking against voting\n"
    yield tables.ranked({**ensembles, "stacked perceptron": stacked}, gold)

    yield "## Table 7: against the best systems\n"
    largest = {name: ensembles[name] for name in ("Eisner, all", "Attardi, all UDPipe")}
    yield f"{trained.name}:\n\n{tables.ranked({**largest, 'biaffine': biaffine}, gold)}"
    for name, outputs in submissions.items():
        yield f"{name}, the whole test set from raw text:\n\n{tables.against_the_best(outputs)}"

    yield "## The claims, as differences in LAS\n"
    columns = [dict(tables.contrasts(panel)) for panel in groups]
    for name, parse in ensembles.items():
        columns[0][f"{name} − stacked"] = tables.difference(parse, stacked, gold)
    yield command.markdown(
        ["", *(panel.name for panel in groups)],
        [[claim, *(column.get(claim, "") for column in columns)] for claim in columns[0]],
    )


def main() -> None:
    options = command.options(__doc__)
    options.add_argument(
        "--conll18",
        type=Path,
        nargs="*",
        metavar="DIR",
        help="folders with gold.conllu and the submissions for one test set each; name none to "
        "leave them out (default: af_afribooms and en_ewt in $ENSDEP_DATA/conll18)",
    )
    args = options.parse_args()
    pool = command.open_pool(args.treebank, args.cache)
    folders = args.conll18
    if folders is None:
        data = command.in_data("conll18")
        if data is None:
            raise SetupError(f"no submissions: with --conll18, {panels.HOW_TO_GET}")
        folders = [data / "af_afribooms", data / "en_ewt"]
    names = ensdep.corpus.short_names([str(folder.resolve()) for folder in folders])
    submissions = dict(zip(names, map(panels.read_submissions, folders), strict=True))
    pool.check()
    if importlib.util.find_spec("sklearn") is None:
        raise SetupError("the meta-classifier needs scikit-learn: run pip install '.[bench]'")

    # Table 4 counts the ill-formed outputs that word-by-word voting would warn of.
    warnings.filterwarnings("ignore", "voting word by word", ensdep.InputWarning)
    for section in report(pool, submissions):
        print(section, flush=True)


if __name__ == "__main__":
    command.run(main)
