"""Tables 1, 2 and 4, and ensembles that the paper does not have. All scores are on the test set."""

import numpy as np

import ensdep

from .report import Row, row
from .wsj import FIVE, NAMES, POOL_25, POOL_30, SIX, TITLES, Wsj

# Each architecture's column in a run, with the paper's UAS and F1 and their spreads.
_INDIVIDUALS = (
    (3, (53.0, 4.5), (50.4, 4.2)),
    (5, (48.1, 3.6), (52.0, 1.8)),
    (4, (51.0, 3.4), (53.6, 0.9)),
    (2, (62.4, 0.6), (63.4, 0.5)),
    (1, (64.3, 0.2), (64.9, 0.3)),
)
# UAS and spread at k = 3, 4 and 5, and overall.
_TABLE_2 = {
    "none": ((64.0, 0.9), (65.6, 1.3), (65.9, 0.7), (65.2, 1.3)),
    "kuncheva": ((65.0, 0.4), (67.7, 0.5), (66.1, 0.6), (66.3, 1.2)),
    "society_entropy": ((67.1, 0.3), (66.9, 0.3), (67.2, 0.3), (67.1, 0.4)),
    "validation": ((66.6, 0.8), (66.6, 0.4), (67.7, 0.5), (67.0, 0.8)),
}


def _alone(wsj: Wsj, column: int) -> list[float]:
    return [wsj.test.individual_uas[run[column]] for run in SIX]


def _unweighted(wsj: Wsj, runs: list[list[int]]) -> list[float]:
    return [wsj.test.vote_uas(run) for run in runs]


def _weighted(wsj: Wsj, runs: list[list[int]], scheme: str = "accuracy") -> list[float]:
    return [wsj.test.uas(wsj.weighted(run, scheme)) for run in runs]


def _selected(wsj: Wsj, title: str, pool: list[int], k: int, method: str, paper: float) -> Row:
    members, alpha = wsj.select(pool, k, method)
    note = "" if alpha is None else f"alpha = {alpha:g}"
    return row(title, wsj.test.vote_uas(members), paper, note=note)


def members_of_row_11(wsj: Wsj) -> list[str]:
    return [NAMES[parser] for parser in wsj.select(POOL_25, 5, "society_entropy")[0]]


def table_1(wsj: Wsj) -> list[Row]:
    test = wsj.test
    cim = [
        test.uas(ensdep.aggregate(test.of(run), "cim_threshold", decoder="word")) for run in FIVE
    ]
    alpha_of_five = wsj.select(POOL_30, 5, "society_entropy")[1]
    tuned_on_five = wsj.select(POOL_30, 6, "society_entropy", alpha_of_five)[0]
    return [
        *(
            row(f"{number} {TITLES[column]}", _alone(wsj, column), *uas)
            for number, (column, uas, _) in enumerate(_INDIVIDUALS, 1)
        ),
        row("6 CIM", cim, 58.8, 0.7),
        row("7 five, unweighted", _unweighted(wsj, FIVE), 65.7, 0.9),
        row("8 five, weighted", _weighted(wsj, FIVE), 66.6, 0.4),
        _selected(wsj, "9 5 of 25, no diversity", POOL_25, 5, "none", 63.8),
        _selected(wsj, "10 5 of 25, Kuncheva", POOL_25, 5, "kuncheva", 65.8),
        _selected(wsj, "11 5 of 25, society entropy", POOL_25, 5, "society_entropy", 67.3),
        _selected(wsj, "12 5 of 25, ensemble validation", POOL_25, 5, "validation", 67.8),
        row(f"13 {TITLES[0]}", _alone(wsj, 0), 67.9, 0.1),
        row("14 six, unweighted", _unweighted(wsj, SIX), 67.9, 0.3),
        row("15 six, weighted", _weighted(wsj, SIX), 68.4, 0.4),
        _selected(wsj, "16 6 of 30, society entropy", POOL_30, 6, "society_entropy", 68.8),
        row(
            "16 the same, alpha tuned at k = 5",
            test.vote_uas(tuned_on_five),
            68.8,
            note=f"alpha = {alpha_of_five:g}",
        ),
        _selected(wsj, "17 6 of 30, ensemble validation", POOL_30, 6, "validation", 68.4),
    ]


def paired_t_test(a: list[float], b: list[float]) -> tuple[float, float]:
    """Student's t over five runs, and its two-sided p in closed form for 4 degrees of freedom."""
    gains = np.subtract(a, b)
    assert len(gains) == 5
    t = float(gains.mean() / gains.std(ddof=1) * np.sqrt(5))
    x = abs(t) / np.sqrt(t * t + 4)
    return t, float(1 - x * (3 - x * x) / 2)


def t_tests(wsj: Wsj) -> list[dict[str, object]]:
    """Table 1's stars: an ensemble against its best individual, run by run."""
    tests = []
    for title, ensemble, column, level in (
        ("7 five, unweighted", _unweighted(wsj, FIVE), 1, 0.02),
        ("8 five, weighted", _weighted(wsj, FIVE), 1, 0.0001),
        ("14 six, unweighted", _unweighted(wsj, SIX), 0, None),
        ("15 six, weighted", _weighted(wsj, SIX), 0, 0.08),
    ):
        t, p = paired_t_test(ensemble, _alone(wsj, column))
        tests.append(
            {
                "title": title,
                "against": TITLES[column],
                "paper_p_below": level,
                "t": t,
                "p": p,
                # A row without a star does not reach the paper's weakest level.
                "matches": t > 0 and p < level if level else p >= 0.08,
            }
        )
    return tests


def table_2(wsj: Wsj, seed: int) -> list[Row]:
    """The paper's 30 pools of 15 are not published, so these are drawn anew."""
    random = np.random.default_rng(seed)
    pools = [sorted(random.choice(POOL_25, 15, replace=False).tolist()) for _ in range(30)]
    rows = []
    for method, paper in _TABLE_2.items():
        alpha = wsj.select(POOL_25, 5, method)[1]
        chosen = [wsj.select(pool, 5, method, alpha)[0] for pool in pools]
        scores = [[wsj.test.vote_uas(members[:k]) for members in chosen] for k in (3, 4, 5)]
        columns = *scores, [score for column in scores for score in column]
        for note, column, quoted in zip(
            ("k = 3", "k = 4", "k = 5", "overall"), columns, paper, strict=True
        ):
            rows.append(row(method, column, *quoted, note=note))
    return rows


def table_4(wsj: Wsj) -> list[Row]:
    test = wsj.test
    systems = [
        (TITLES[column], [test.parses[run[column]] for run in SIX], uas, f1)
        for column, uas, f1 in _INDIVIDUALS
    ]
    for title, decoder, scheme, uas, f1 in (
        ("F1-based", "dpst", "uniform", (59.2, 2.1), (64.5, 0.9)),
        ("UAS-based", "eisner", "uniform", (65.7, 0.9), (63.1, 0.5)),
        ("F1-based, weighted", "dpst", "accuracy", (62.0, 1.6), (66.6, 0.8)),
        ("UAS-based, weighted", "eisner", "accuracy", (66.6, 0.4), (63.7, 0.4)),
    ):
        systems.append((title, [wsj.weighted(run, scheme, decoder) for run in FIVE], uas, f1))
    rows = []
    for number, (title, parses, uas, f1) in enumerate(systems, 1):
        scores = [ensdep.evaluate(parse, test.gold) for parse in parses]
        rows.append(row(f"{number} {title}", [each.uas for each in scores], *uas, note="UAS"))
        rows.append(row(f"{number} {title}", [each.f1 for each in scores], *f1, note="F1"))
    return rows


def beyond(wsj: Wsj) -> list[Row]:
    validation, test = wsj.validation, wsj.test
    rows = []
    for title, runs in (
        ("five", FIVE),
        ("six", SIX),
        ("pool of 25", [POOL_25]),
        ("pool of 30", [POOL_30]),
    ):
        models = [ensdep.fit(validation.of(run), validation.gold) for run in runs]
        fitted = [model.aggregate(test.of(run)) for model, run in zip(models, runs, strict=True)]
        blind = [ensdep.aggregate(test.of(run), "agreement", decoder="eisner") for run in runs]
        rows += [
            row(title, _unweighted(wsj, runs), note="unweighted"),
            row(title, [*map(test.uas, blind)], note="agreement weights, no gold"),
            row(title, _weighted(wsj, runs, "log_odds"), note="log-odds weights"),
            row(title, [*map(test.uas, fitted)], note="fit"),
        ]
    return rows
