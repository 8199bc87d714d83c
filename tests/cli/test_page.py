"""The review page in a real browser, from the parsers' files through the keys to the result."""

import shutil
from pathlib import Path

import pytest

import ensdep

FILES = ["parser_a.conllu", "parser_b.conllu", "parser_c.conllu"]
LAPTOP = {"width": 1366, "height": 650}  # 768, less the browser's own bars


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, cli):
    """Open the page that a command writes. It may raise no error and load nothing."""
    context, events = browser.new_context(viewport=LAPTOP, offline=True), []
    context.on("weberror", lambda event: events.append(event.error))
    context.on("console", lambda message: events.append(message.text))
    context.on("request", lambda to: to.url.endswith("/page.html") or events.append(to.url))

    def open_page(options, files=FILES):
        cli(f"review {options} -o page.html", *files)
        page = context.new_page()
        page.goto(Path("page.html").resolve().as_uri())
        return page

    yield open_page
    context.close()
    assert events == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def enter(page, head, label):
    """Fill in the open form."""
    page.keyboard.type(f"{head}\n{label}\n")


def saved(page):
    """The rows of each sentence in the file that the page saves."""
    with page.expect_download() as download:
        press(page, "d")
    assert download.value.suggested_filename == "answers.conllu"
    download.value.save_as("answers.conllu")
    sentences = Path("answers.conllu").read_text("utf-8").split("\n\n")[:-1]
    return [[line.split("\t") for line in s.split("\n") if line[0] != "#"] for s in sentences]


def write_parsers(*parsers):
    """Files of one sentence, from each parser's ``(form, head, label)`` and maybe MISC."""
    for number, words in enumerate(parsers):
        lines = (
            f"{i}\t{form}\t_\t_\t_\t_\t{head}\t{label}\t_\t{misc[0] if misc else '_'}\n"
            for i, (form, head, label, *misc) in enumerate(words, 1)
        )
        Path(f"{number}.conllu").write_text("".join(lines) + "\n", "utf-8")
    return [f"{number}.conllu" for number in range(len(parsers))]


def chain(forms, changes=(), misc="_"):
    """Each word depends on the one before it, but for some ``{word: (head, label)}``."""
    arcs = {i: (i - 1, "dep" if i > 1 else "root") for i in range(1, len(forms) + 1)}
    arcs.update(changes)
    return [(form, *arcs[i], misc) for i, form in enumerate(forms, 1)]


def test_right_answers_reach_the_combined_parse(visit, cli):
    page, gold = visit("--words 12"), ensdep.read("gold.conllu")
    right, wins = {}, [0, 0, 0]
    for _ in range(12):
        assert "parser_" not in page.inner_text("body")
        sentence = gold.comment("text").tolist().index(page.inner_text("#sentence").strip())
        word = gold.offsets[sentence] + int(page.inner_text(".word.asked small").split()[0]) - 1
        right[word] = head, label = arc(gold, word)
        wins = [
            n + (arc(ensdep.read(f), word) == (head, label))
            for n, f in zip(wins, FILES, strict=True)
        ]
        target = f"{gold.forms(sentence)[head - 1]} {head}" if head else "the sentence"
        options = page.locator("#options button").all_text_contents()
        if keys := [each[0] for each in options if each[1:] == f"{label} of {target}"]:
            press(page, *keys)
        else:
            press(page, "a")
            enter(page, head, label)
    assert page.inner_text("#outcome") == "12 of 12 answered."
    press(page, "t")
    expected = [f"{name} right in {n} of 12" for name, n in zip(FILES, wins, strict=True)]
    assert page.locator("#tally li").all_inner_texts() == expected

    rows = [row for sentence in saved(page) for row in sentence]
    assert sum(cell != "_" for row in rows for cell in row[2:]) == 2 * 12
    cli("combine --corrected answers.conllu -o best.conllu", *FILES)
    assert {word: arc(ensdep.read("best.conllu"), word) for word in right} == right
    assert any(arc(ensdep.combine(FILES), word) != right[word] for word in right)


def arc(corpus, word):
    return int(corpus.heads[word]), corpus.label_names[corpus.labels[word]]


def test_answers_survive_a_reload_and_a_closed_tab(visit):
    page = visit("--words 5")
    press(page, "1", "s", "2", "1", "b", "c")
    before = saved(page)
    page.reload()
    assert (page.inner_text("#place"), page.inner_text("#count")) == (
        "Question 4",
        "2 of 5 answered",
    )
    page.close()
    page = visit("--words 5")
    assert saved(page) == before
    press(page, "s", "s", "r")
    assert page.inner_text("#place") == "Question 2"
    assert visit("--words 6").inner_text("#count") == "0 of 6 answered"


def test_two_tabs_lose_no_answer(visit):
    one, other = visit("--words 5"), visit("--words 5")
    press(one, "1")
    other.locator("#count", has_text="1 of 5").wait_for()
    press(other, "s", "1")
    one.locator("#count", has_text="2 of 5").wait_for()


def test_clicks_answer_too(visit):
    page = visit(
        "--words 2", write_parsers(chain("abcd"), chain("abcd", {3: (1, "obj"), 4: (1, "obl")}))
    )
    page.click(".label.proposed:has-text('obj')")
    page.click(".word:has-text('b') >> nth=0")
    page.keyboard.type("nmod\n")
    assert [row[6:8] for row in saved(page)[0][2:]] == [["1", "obj"], ["2", "nmod"]]


def test_text_stays_text(visit):
    forms = [
        "</script><script>alert(1)</script>",
        "<!--",
        "$data&amp;",
        "\"\\u0041\u2028'",
        "<img src=x>",
    ]
    label = "<b>\"a'|$script"
    page = visit("--words 1", write_parsers(chain(forms), chain(forms, {5: (1, label)})))
    assert page.locator(".word > bdi").all_text_contents() == forms
    assert page.text_content("#options button") == f"1{label} of {forms[0]} 1"
    press(page, "1")
    (rows,) = saved(page)
    assert [row[1] for row in rows] == forms and rows[4][6:8] == ["1", label]


def test_answers_always_allow_a_tree(visit, cli):
    files = write_parsers(chain("abc"), chain("abc", {2: (3, "dep"), 3: (1, "dep")}))
    page = visit("--words 2", files)
    press(page, "2", "2")
    assert "the answer for b is cleared" in page.inner_text("#notice")
    assert [row[6] for row in saved(page)[0]] == ["_", "_", "2"]
    cli("combine --corrected answers.conllu", *files)


def test_a_whole_sentence_counts_once_it_is_confirmed(visit, cli):
    files = write_parsers(chain("abcd"), chain("abcd", {4: (1, "obj")}))
    page = visit("--top 1", files)
    press(page, "e")
    assert page.inner_text("#prompt") == "Is the whole tree right?"
    press(page, "b", "1", "a")
    page.keyboard.type("2\n")
    enter(page, 3, "det")
    assert "no tree" in page.inner_text("#errors") and page.is_disabled("#options button")
    assert [row[6] for row in saved(page)[0]] == ["_", "3", "_", "1"]
    press(page, "a")
    page.keyboard.type("3\n")
    enter(page, 1, "nsubj")
    press(page, "1")
    assert page.inner_text("#outcome") == "1 of 1 confirmed."
    assert [row[6] for row in saved(page)[0]] == ["0", "3", "1", "1"]
    cli("combine --corrected answers.conllu --confidence -o best.conllu", *files)
    best = ensdep.read("best.conllu")
    assert best.heads.tolist() == [0, 3, 1, 1] and best.confidence.min() == 1


def test_a_lemma_inside_a_multiword_token(visit, cli):
    text = "1-2\tal{0}\n1\ta\ta\tADP\t_\t_\t0\troot\t_\t_\n2\tel\t{1}\tDET\t_\t_\t1\tdet\t_\t_\n\n"
    for lemma in "el", "él":
        Path(f"{len(lemma.encode())}.conllu").write_text(text.format("\t_" * 8, lemma), "utf-8")
    page = visit("--words 1 --ask lemma", files := ["2.conllu", "3.conllu"])
    assert page.inner_text("#sentence .asked") == "al"
    press(page, "a")
    page.keyboard.type("_\n")
    assert page.is_visible("#editor")
    press(page, "Backspace")
    page.keyboard.type("ello\n")
    assert [row[:3] for row in saved(page)[0]] == [
        ["1-2", "al", "_"],
        ["1", "a", "_"],
        ["2", "el", "ello"],
    ]
    assert "2\tel\tello\tDET\t_\t_\t1\tdet" in cli("combine --corrected answers.conllu", *files).out


def test_right_to_left_text_runs_leftward_and_its_keyboard_works(visit):
    forms = ["IBM", "קנתה", "חברה", "קטנה"]
    page = visit("--words 1", write_parsers(chain(forms), chain(forms, {4: (2, "obj")})))
    places = [word.bounding_box()["x"] for word in page.locator(".word").all()]
    assert places == sorted(places, reverse=True)
    page.dispatch_event("body", "keydown", {"key": "ד", "code": "KeyS"})
    assert page.is_visible("#end")


def test_text_without_spaces_gets_none(visit):
    forms, misc = ["猫", "が", "魚", "を", "食べる"], "SpaceAfter=No"
    files = write_parsers(chain(forms, misc=misc), chain(forms, {3: (1, "obj")}, misc))
    assert visit("--words 1", files).text_content("#sentence") == "".join(forms)


def test_a_hundred_words_fit_a_laptop(visit):
    forms = [f"word{n}" for n in range(100)]
    parsers = [chain(forms, {100: (head, "conj")}) for head in (1, 50, 99)]
    page = visit("--words 1", write_parsers(*parsers))
    needed = page.locator(".asked, .head, .label.proposed, #options button, #skip").all()
    assert len(needed) == 2 + 6 + 3 + 3 + 1
    for box in (each.bounding_box() for each in needed):
        assert 0 <= box["x"] <= LAPTOP["width"] - box["width"]
        assert 0 <= box["y"] <= LAPTOP["height"] - box["height"]
    press(page, "w")
    assert page.locator(".word:visible").count() == 100


def test_a_sentence_that_breaks_a_rule_of_ud_comes_first(visit):
    line = "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\tConfidence={}\n".format
    doubtful = line(1, "Dogs", "NOUN", 2, "nsubj", 0.1) + line(2, "bark", "VERB", 0, "root", 0.1)
    invalid = line(1, "Cats", "NOUN", 2, "det", 0.9) + line(2, "purr", "VERB", 0, "root", 0.9)
    Path("parse.conllu").write_text(f"{doubtful}\n{invalid}\n")
    assert ensdep.review("parse.conllu").sentences.tolist() == [0, 1]
    page = visit("--top 1", ["parse.conllu"])
    assert page.inner_text(".word.invalid > bdi") == "Cats"
    assert "word 1 has a label that does not fit its UPOS" in page.inner_text("#errors")
