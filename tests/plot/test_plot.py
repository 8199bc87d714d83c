import io
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from ensdep import InputError

matplotlib = pytest.importorskip("matplotlib", reason="the plot extra is not installed")

from ensdep import plot  # noqa: E402

# What matplotlib would otherwise read as mathtext, drop from a legend, or write as broken XML.
AWKWARD = [r"$\nonsense{$", "_<b>&", "a\x1b[31m\nb\udcff"]
LITERAL = [r"$\nonsense{$", "_<b>&", r"a\x1b[31m\nb\udcff"]
SCORES = [0.9, 0.8, 0.7]
PICTURES = {
    "best_to_worst": lambda n, **k: plot.best_to_worst(n, SCORES, SCORES, **k),
    "selection_curves": lambda n, **k: plot.selection_curves(dict.fromkeys(n, SCORES), **k),
    "accuracy_by_pos": lambda n, **k: plot.accuracy_by_pos(n, n, [SCORES] * 3, **k),
    "agreement": lambda n, **k: plot.agreement(n, [SCORES] * 3, **k),
    "latency": lambda n, **k: plot.latency([1, 2, 3], {n[0]: dict.fromkeys(n, SCORES)}, **k),
    "sentence_votes": lambda n, **k: plot.sentence_votes(
        [0, 1, 1], [[0, 1, 2]] * 3, forms=n, labels=n, names=n, **k
    ),
}


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("picture", PICTURES)
def test_text_stays_text(picture):
    svg = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        PICTURES[picture](AWKWARD, title="$5 or $6").savefig(svg, format="svg")
    texts = {element.text for element in ElementTree.fromstring(svg.getvalue()).iter()}
    assert {*LITERAL, "$5 or $6"} <= texts


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("picture", PICTURES)
def test_long_names_stay_inside_the_picture(picture):
    figure = PICTURES[picture]([f"{'folder/' * 40}{i}/test.conllu" for i in range(3)])
    figure.draw_without_rendering()
    drawn = figure.get_tightbbox()
    assert min(drawn.min) >= -0.02
    assert (drawn.max <= figure.get_size_inches() + 0.02).all()


def test_best_to_worst_draws_means_in_percent():
    figure = plot.best_to_worst(["a", "b"], [[0.9, 0.5], [0.7, 0.5]], {"x": [0.8, 0.85]})
    together, alone = figure.axes
    assert together.lines[0].get_ydata() == pytest.approx([80, 85])
    assert together.lines[1].get_ydata() == pytest.approx([80, 80])
    assert alone.lines[0].get_ydata() == pytest.approx([80, 50])
    assert alone.collections[0].get_segments()[0][:, 1] == pytest.approx([70, 90])


def test_selection_curves_use_the_sizes():
    (line,) = plot.selection_curves({"a": [0.5, 0.6]}, sizes=[3, 5]).axes[0].lines
    assert line.get_xydata().tolist() == [[3, 50], [5, 60]]


def test_accuracy_by_pos_has_a_row_a_parser():
    (axes,) = plot.accuracy_by_pos(
        ["N", "V", "X"], ["a", "b"], [SCORES, [0.1, 0.2, np.nan]], counts=[1200, 5, 0]
    ).axes
    np.testing.assert_allclose(axes.lines[1].get_ydata(), [10, 20, np.nan])
    assert axes.get_xticklabels()[0].get_text() == "N\n1,200"


def test_agreement_leaves_its_input_alone():
    matrix = np.array([[1, 0.25], [0.75, 1]])
    cells = {
        t.get_position(): t.get_text() for t in plot.agreement(["a", "b"], matrix).axes[0].texts
    }
    assert cells == {(1, 0): "25", (0, 1): "75"}
    assert matrix[0, 0] == 1
    assert not plot.agreement(["alone"], [[1]]).axes[0].texts


def test_latency_keeps_a_name_in_one_colour():
    first, second = plot.latency([5], {"x": {"a": [1], "b": [2]}, "y": {"b": [[3], [4]]}}).axes
    assert first.lines[0].get_color() != first.lines[1].get_color() == second.lines[0].get_color()
    assert second.lines[0].get_ydata() == [3]


def test_sentence_votes_puts_winners_above_and_losers_below():
    votes = [[2, 0, 2], [2, 0, 1], [1, -1, 1]]
    (axes,) = plot.sentence_votes([2, 0, 1], votes, weights=[5, 3, 2], gold=[2, 0, 2]).axes
    arcs = sorted((t.get_position()[1] > 0, t.get_text(), t.get_color()) for t in axes.texts[4:])
    key = axes.get_legend()
    meaning = {h.get_color(): t.get_text() for h, t in zip(key.get_lines(), key.texts, strict=True)}
    assert [(above, text, meaning[color]) for above, text, color in arcs] == [
        (False, "50%", "outvoted, right"),
        (True, "50%", "chosen, wrong"),
        (True, "80%", "chosen"),
        (True, "80%", "chosen"),
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.best_to_worst(["a"], [67.9], [0.6]), "fractions between 0 and 1, got 67.9"),
        (lambda: plot.best_to_worst(["a"], [0.5, 0.6], [0.6]), r"individual: .* \(1,\)"),
        (lambda: plot.selection_curves({}), "1 to 256, got 0"),
        (lambda: plot.selection_curves({"a": [[0.5], [0.5, 0.6]]}), "rectangular"),
        (lambda: plot.agreement("ab", np.eye(2)), "one string"),
        (lambda: plot.agreement(["a"] * 257, np.eye(257)), "got 257"),
        (lambda: plot.latency([1], {"x": {"a": [0]}}), "positive seconds"),
        (lambda: plot.sentence_votes([0, 3], [[0, 1]]), "word 2 has head 3"),
        (lambda: plot.sentence_votes([0, 1], [[0, 1]], forms=["a"]), "forms: expected 2"),
        (lambda: plot.sentence_votes([0], [[0]], weights=[0]), "weights"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("ending", "magic"), [("PNG", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_save_is_reproducible(tmp_path, ending, magic):
    paths = [tmp_path / f"{name}.{ending}" for name in "ab"]
    for path in paths:
        plot.save(plot.selection_curves({"a": SCORES}), path)
    assert paths[0].read_bytes().startswith(magic)
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_save_refuses_an_unknown_ending(tmp_path):
    with pytest.raises(InputError, match=r"\.png, \.svg or \.pdf"):
        plot.save(plot.selection_curves({"a": SCORES}), tmp_path / "picture.txt")
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_says_how_to_get_it():
    code = "import sys; sys.modules['matplotlib'] = None; import ensdep.plot"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install matplotlib" in result.stderr
