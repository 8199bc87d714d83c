"""The counterparts of the paper's Tables 1 to 7, and direct tests of its claims, as Markdown."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import ensdep
from bench.papers.parsers import UDPIPE
from bench.papers.parsers.command import markdown
from ensdep.cli.output import percent

from .panels import Outputs, Panel, blind_ensemble

CONTEXTS = {
    "pos": "POS",
    "label": "label",
    "arc_length": "arc length",
    "sentence_length": "sentence length",
}
SCHEMES = {"uniform": "unweighted", **CONTEXTS, "meta": "meta-classifier"}
DECODERS = {"word": "word by word", "eisner": "Eisner", "attardi": "Attardi", "mst": "MST"}
SMALLEST = 3
LEVEL = 0.05

# The paper's best scheme, which it uses from Table 4 on. Taking it over spares us a choice.
_SCHEME = "pos"


def _scores(parse: ensdep.Corpus, gold: ensdep.Corpus) -> list[str]:
    scores = ensdep.evaluate(parse, gold)
    return [percent(scores.las), percent(scores.uas)]


def ranked(systems: Mapping[str, ensdep.Corpus], gold: ensdep.Corpus) -> str:
    """Systems by falling LAS. A star marks a score that differs significantly from the next."""
    names = Outputs(systems, gold).ranking()
    rows = [[name, *_scores(systems[name], gold)] for name in names]
    for row, upper, lower in zip(rows, names, names[1:], strict=False):
        for column, metric in enumerate(("las", "uas"), 1):
            test = ensdep.compare(systems[upper], systems[lower], gold, metric=metric)
            row[column] += r"\*" if test.p_value < LEVEL else ""
    return markdown(["system", "LAS", "UAS"], rows)


def base_parsers(panel: Panel) -> str:
    """Table 1."""
    rows = [
        [
            name,
            percent(ensdep.evaluate(panel.dev.parses[name], panel.dev.gold).las),
            *_scores(panel.test.parses[name], panel.test.gold),
        ]
        for name in panel.members
    ]
    return markdown(["parser", "validation LAS", "LAS", "UAS"], rows)


def weighting(panel: Panel) -> str:
    """Table 2, with a column for the meta-classifier."""
    rows = []
    for size in range(SMALLEST, len(panel.members) + 1):
        parses = (panel.ensemble("word", scheme, panel.members[:size]) for scheme in SCHEMES)
        rows.append([size, *(" / ".join(_scores(parse, panel.test.gold)) for parse in parses)])
    return markdown(["parsers", *SCHEMES.values()], rows)


def minorities(panel: Panel) -> str:
    """Table 3."""
    gold = panel.dev.gold
    found = ensdep.analyze(panel.dev.of(panel.members), gold, labelled=True).minority
    assert found is not None
    useful = [found[context].useful for context in ("pos", "pos_pair", "sentence_length")]
    rows = [
        *zip(panel.members, *useful, strict=True),
        ["all, % of words", *(percent(counts.sum() / len(gold.heads)) for counts in useful)],
    ]
    return markdown(["parser", "POS(m)", "POS(m) × POS(h)", "length(s)"], rows)


def ill_formed(panel: Panel) -> str:
    """Table 4, with the share of gold trees that Eisner's algorithm cannot give."""
    shares = ensdep.count_faults(panel.ensemble("word", _SCHEME)).shares()
    row = [shares[fault] for fault in ("no_root", "many_roots", "cycle", "not_tree")]
    row.append(ensdep.count_faults(panel.test.gold).shares()["non_projective"])
    header = ["zero roots", "multiple roots", "cycles", "total", "non-projective in gold"]
    return markdown(header, [[percent(share) for share in row]], n_left=0)


def reparsing(panel: Panel) -> str:
    """Table 5, with exact non-projective decoding added."""
    systems = {title: panel.ensemble(decoder, _SCHEME) for decoder, title in DECODERS.items()}
    return ranked(systems, panel.test.gold)


def runtime_ensembles(panel: Panel) -> dict[str, ensdep.Corpus]:
    """The paper's four: cubic time from any parsers, and linear time from transition-based ones."""
    linear = [name for name in panel.members if name in UDPIPE]
    return {
        "Eisner, all": panel.ensemble("eisner", _SCHEME),
        "Eisner, best three": panel.ensemble("eisner", _SCHEME, panel.members[:SMALLEST]),
        "Attardi, all UDPipe": panel.ensemble("attardi", _SCHEME, linear),
        "Attardi, best three UDPipe": panel.ensemble("attardi", _SCHEME, linear[:SMALLEST]),
    }


def against_the_best(submissions: Outputs) -> str:
    """Table 7. The paper's ensemble is of lesser parsers, so one of ours omits the best two."""
    first, second, *rest = submissions.ranking()
    systems = {f"#1 {first}": submissions.parses[first], f"#2 {second}": submissions.parses[second]}
    for group, names in (("all", [first, second, *rest]), (f"the other {len(rest)}", rest)):
        for decoder in ("eisner", "attardi"):
            parse = blind_ensemble(submissions.of(sorted(names)), decoder)
            systems[f"{DECODERS[decoder]}, {group}"] = parse
    gold, best = submissions.gold, submissions.parses[first]
    rows = []
    for name in Outputs(systems, gold).ranking():
        parse = systems[name]
        margin = "" if parse is best else difference(parse, best, gold)
        rows.append([name, *_scores(parse, gold), margin])
    return markdown(["system", "LAS", "UAS", "LAS − #1"], rows)


def difference(a: ensdep.Corpus, b: ensdep.Corpus, gold: ensdep.Corpus) -> str:
    """A's LAS minus B's, with the p-value of Bikel's two-sided test."""
    test = ensdep.compare(a, b, gold, metric="las")
    p_value = "< 0.001" if test.p_value < 0.001 else f"= {test.p_value:.3f}"
    return f"{100 * test.difference:+.2f} (p {p_value})"


def contrasts(panel: Panel) -> Iterator[tuple[str, str]]:
    """The comparisons that the paper's conclusions rest on."""
    gold = panel.test.gold
    plain = panel.ensemble("word")
    three = panel.ensemble("word", members=panel.members[:SMALLEST])
    yield "unweighted − best parser", difference(plain, panel.test.parses[panel.members[0]], gold)
    yield "all parsers − best three", difference(plain, three, gold)
    for scheme, title in list(SCHEMES.items())[1:]:
        yield f"{title} − unweighted", difference(panel.ensemble("word", scheme), plain, gold)
    parses = {decoder: panel.ensemble(decoder, _SCHEME) for decoder in DECODERS}
    for a, b in (
        ("eisner", "word"),
        ("attardi", "word"),
        ("attardi", "eisner"),
        ("attardi", "mst"),
    ):
        yield f"{DECODERS[a]} − {DECODERS[b]}", difference(parses[a], parses[b], gold)
