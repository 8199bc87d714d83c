// The review page: it asks the questions in #data one at a time, and saves the answers as CoNLL-U.
// Text from the files enters the document only as text nodes.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const questions = data.questions;
const trees = questions.filter(({ column }) => column === "tree");
const treeOf = (question) => trees.find(({ sentence }) => sentence === question?.sentence);
// Where whole sentences are checked, the questions about their words only lead up to that.
const goals = trees.length ? trees : questions;
const editor = $("editor").elements;

const TAGS = { lemma: "lemma", upos: "UPOS", xpos: "XPOS", feats: "features" };
const RULES = {
  "rel-upos": "has a label that does not fit its UPOS",
  "leaf": "is a dependent that a function word may not have",
  "right-to-left": "has a label that needs the head to come first",
  "too-many-subjects": "is one of several subjects",
  "too-many-objects": "is one of several objects",
  "obl-should-be-nmod": "is obl under a nominal",
  "goeswith-gap": "is part of a goeswith with a gap",
  "punct-is-nonproj": "is punctuation with a non-projective arc",
  "punct-causes-nonproj": "is punctuation that makes another arc non-projective",
};
const SCROLLS = {
  ArrowLeft: [-200, 0],
  ArrowRight: [200, 0],
  ArrowUp: [0, -60],
  ArrowDown: [0, 60],
};
const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

// Sentences

/** The CoNLL-U of a sentence as its comments, its words, and its tokens with their words. */
function parse(conllu) {
  const comments = [], words = [], tokens = [];
  for (const line of conllu.split("\n")) {
    const [id, form, lemma, upos, xpos, feats, head, label, , misc = ""] = line.split("\t");
    if (line.startsWith("#")) comments.push(line);
    if (!/^\d+(-\d+)?$/.test(id)) continue;
    const [first, last = first] = id.split("-").map(Number);
    if (first > (tokens.at(-1)?.last ?? 0)) {
      const space = misc.split("|").includes("SpaceAfter=No") ? "" : " ";
      tokens.push({ first, last, form, space });
    }
    if (first !== last) continue;
    words.push({ id: first, form, lemma, upos, xpos, feats, arc: [Number(head), label] });
  }
  // A right-to-left sentence may well open with a Latin name, so the majority decides.
  const letters = words.map((word) => word.form).join("").match(/\p{L}/gu) ?? [];
  const backward = letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length;
  const opensDocument = comments.some((line) => /^#\s*newdoc\b/.test(line));
  return {
    comments,
    words,
    tokens,
    opensDocument,
    dir: 2 * backward > letters.length ? "rtl" : "ltr",
  };
}

const sentenceAt = (index) => parse(data.sentences[index] ?? "");

/** A sentence's words with the answers in place of the combined values. */
function answeredWords(sentence) {
  return sentenceAt(sentence).words.map((word) => {
    for (const column of ["arc", ...Object.keys(TAGS)]) {
      word[column] = answerTo({ sentence, word: word.id, column }) ?? word[column];
    }
    return word;
  });
}

/** The words that keep these heads from being a tree: a cycle, or several roots. */
function treeFault(heads) {
  for (const start of heads.keys()) {
    const path = [];
    for (let id = start; heads.has(id); id = heads.get(id)) {
      if (path.includes(id)) return path.slice(path.indexOf(id));
      path.push(id);
    }
  }
  const roots = [...heads.keys()].filter((id) => heads.get(id) === 0);
  return data.singleRoot && roots.length > 1 ? roots : [];
}

// Answers. Each is kept under its cell: sentence, word and column. The column "tree" of word 0
// says that the whole tree is right.

let state = { answers: {}, at: 0, isSaved: true };
let isEditing = false, isUnfolded = false;

const keyOf = ({ sentence, word, column }) => `${sentence} ${word} ${column}`;
const answerTo = (cell) => state.answers[keyOf(cell)];
const isOpen = (question) => answerTo(question) === undefined;
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function withStorage(action) {
  try {
    action(localStorage, `ensdep review ${data.id}`);
  } catch {
    $("no-storage").hidden = false;
  }
}

const load = () => withStorage((storage, key) => state = JSON.parse(storage.getItem(key)) ?? state);
const store = () => withStorage((storage, key) => storage.setItem(key, JSON.stringify(state)));

/** Set a cell, or clear it with undefined. Returns a notice if that undid another answer. */
function setAnswer(cell, value) {
  const { sentence } = cell;
  if (cell.column !== "tree" && !isSame(answerTo(cell), value)) {
    delete state.answers[keyOf({ sentence, word: 0, column: "tree" })];
  }
  state.answers[keyOf(cell)] = value;
  state.isSaved = false;

  // `combine` refuses answers that allow no tree, so the newer one wins here.
  const arcOf = (word) => ({ sentence, word, column: "arc" });
  const { words } = sentenceAt(sentence);
  const answered = words.filter(({ id }) => answerTo(arcOf(id)));
  const fault = treeFault(new Map(answered.map(({ id }) => [id, answerTo(arcOf(id))[0]])));
  const undone = fault.find((id) => id !== cell.word);
  if (!undone) return [];
  delete state.answers[keyOf(arcOf(undone))];
  return [
    "No tree has both arcs, so the answer for ",
    bold(words[undone - 1].form),
    " is cleared.",
  ];
}

/** The sentences that have answers, with `_` in every other cell. */
function answersFile() {
  const given = Object.keys(state.answers).filter((key) => state.answers[key] !== undefined);
  const sentences = [...new Set(given.map((key) => parseInt(key)))].sort((a, b) => a - b);
  return sentences.map((sentence) => {
    const { comments, tokens } = sentenceAt(sentence), words = answeredWords(sentence);
    const has = (word, column) => !isOpen({ sentence, word, column });
    const lines = tokens.flatMap(({ first, last, form }) => [
      ...(first < last ? [`${first}-${last}\t${form}${"\t_".repeat(8)}`] : []),
      ...words.slice(first - 1, last).map((word) => {
        const tags = Object.keys(TAGS).map((column) => has(word.id, column) ? word[column] : "_");
        const arc = has(0, "tree") || has(word.id, "arc") ? word.arc : ["_", "_"];
        return [word.id, word.form, ...tags, ...arc, "_", "_"].join("\t");
      }),
    ]);
    const names = comments.filter((line) => /^#\s*(sent_id|text)\s*=/.test(line));
    return [...names, "# review_status = answered", ...lines, "", ""].join("\n");
  }).join("");
}

/** For each parser, its proposals that were right and those that were judged, as LAS counts. */
function tally() {
  const scored = (value) => Array.isArray(value) ? [value[0], value[1].split(":")[0]] : value;
  const counts = data.parsers.map((name) => ({ name, right: 0, judged: 0 }));
  for (const question of questions.filter((each) => !isOpen(each))) {
    for (const { value, parsers } of question.options) {
      for (const parser of parsers) {
        counts[parser].judged += 1;
        counts[parser].right += isSame(scored(value), scored(answerTo(question)));
      }
    }
  }
  return counts;
}

// Drawing

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const isolated = (text) => element("bdi", {}, text);
const bold = (text) => element("b", {}, isolated(text));
const keycap = (key) => key ? element("kbd", {}, key) : "";

function drawText(paragraph, { tokens, dir }, classOf = () => "") {
  paragraph.dir = dir;
  paragraph.replaceChildren(...tokens.flatMap(({ first, last, form, space }) => [
    // A stray direction mark must not turn the rest of the line around.
    element(
      /\p{Bidi_Control}/u.test(form) ? "bdi" : "span",
      { className: classOf(first, last) },
      form,
    ),
    space,
  ]));
}

/** From the shortest arc to the longest, and last those from ROOT. */
function byLength(arcs) {
  const length = ({ head, from, to }) => head ? Math.abs(from - to) : Number.MAX_VALUE;
  return arcs.sort((a, b) => length(a) - length(b));
}

/** Put each arc one level above the shorter ones that it overlaps. Returns the highest level. */
function stack(arcs) {
  byLength(arcs).forEach((arc, index) => {
    const under = arcs.slice(0, index).filter((each) =>
      each.left < arc.right && arc.left < each.right
    );
    arc.level = 1 + Math.max(0, ...under.map((each) => each.level));
  });
  return Math.max(0, ...arcs.map((arc) => arc.level));
}

/** An arrow from x = `from` to x = `to`, which leaves the words at y = `base` and turns at `turn`. */
function arrow(from, to, base, turn, className) {
  const dy = Math.sign(turn - base), r = Math.min(8, Math.abs(to - from) / 2);
  const dx = r * Math.sign(to - from), bend = turn - dy * r;
  const start = from === to
    ? `M${to} ${turn}`
    : `M${from} ${base}V${bend}Q${from} ${turn} ${from + dx} ${turn}H${
      to - dx
    }Q${to} ${turn} ${to} ${bend}`;
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  path.setAttribute("d", `${start}V${base}m-3.5 ${6 * dy}l3.5 ${-6 * dy}l3.5 ${6 * dy}`);
  path.setAttribute("class", className);
  return path;
}

/** Fold away the words furthest from those in `focus`, until the row fits. True if any went. */
function fold(row, boxes, focus) {
  const margins = ({ style }) =>
    (parseFloat(style.marginInlineStart) || 0) + (parseFloat(style.marginInlineEnd) || 0);
  const widths = boxes.map((box) => box.offsetWidth + margins(box) + 6),
    room = $("figure").clientWidth - 48;
  const distances = boxes.map((_, i) => Math.min(...focus.map((id) => Math.abs(id - 1 - i))));
  const opensFold = (i, reach) => distances[i] > reach && !(distances[i - 1] > reach);
  const width = (reach) =>
    widths.reduce(
      (sum, own, i) => sum + (distances[i] <= reach ? own : 80 * opensFold(i, reach)),
      0,
    );
  let reach = Math.max(...distances);
  while (reach > 0 && width(reach) > room) reach -= 1;
  boxes.forEach((box, i) => {
    if (opensFold(i, reach)) {
      const size = [...distances, 0].slice(i).findIndex((each) => each <= reach);
      const count = element("small", { dir: "ltr" }, size > 1 ? `${size} words` : "1 word");
      const properties = { className: "fold", tabIndex: -1, onclick: toggleFolds };
      row.insertBefore(element("button", properties, "…", count), box);
    }
    box.hidden = distances[i] > reach;
  });
  return boxes.some((box) => box.hidden);
}

/** The words in a row, with the `proposed` arcs above them and the rest of the tree below. */
function drawTree(question, words, dir, proposed, classOf) {
  const figure = $("figure"), isWhole = question.column === "tree";
  const boxes = words.map(({ id, form, upos, arc }) =>
    element(
      "button",
      { className: `word ${classOf(id, id)}`, title: form, tabIndex: -1, onclick: () => pick(id) },
      isolated(form),
      element("small", { dir: "ltr" }, upos === "_" ? id : `${id} ${upos}`),
      element("span", { className: "room", ariaHidden: true }, arc[1].slice(0, 20)),
    )
  );
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const row = element("div", { className: "words" }, svg, ...boxes);
  figure.dir = dir;
  figure.replaceChildren(row);
  // An arc to the next word needs room for its label.
  for (
    const { word, head, label } of proposed.filter((arc) =>
      arc.head && Math.abs(arc.head - arc.word) === 1
    )
  ) {
    const { style } = boxes[word - 1], side = head < word ? "marginInlineStart" : "marginInlineEnd";
    style[side] = `${
      Math.max(parseFloat(style[side]) || 0, 10 + 9 * Math.min(label.length, 20))
    }px`;
  }
  const focus = [question.word, ...proposed.map(({ head }) => head)].filter(Boolean);
  const isFolded = !isWhole && !isUnfolded && !isEditing && fold(row, boxes, focus);
  $("unfold").hidden = isWhole || isEditing || !(isFolded || isUnfolded);
  $("unfold").lastChild.textContent = isFolded ? "Show all words" : "Fold distant words";

  const middle = (id) => boxes[id - 1].offsetLeft + boxes[id - 1].offsetWidth / 2;
  const placed = (arcs) =>
    arcs.filter(({ word, head }) =>
      [word, head || word].every((id) => boxes[id - 1]?.hidden === false)
    )
      .map((arc) => {
        const to = middle(arc.word), head = middle(arc.head || arc.word);
        const from = head + 7 * Math.sign(to - head);
        const slack = arc.head ? 1 : 20;
        return {
          ...arc,
          from,
          to,
          left: Math.min(from, to) - slack,
          right: Math.max(from, to) + slack,
        };
      });
  const replaced = new Set(proposed.map(({ word }) => word));
  const tree = placed(
    words.filter(({ id }) => !replaced.has(id))
      .map(({ id, arc: [head, label] }) => ({ word: id, head, label })),
  );
  const rivals = placed(proposed);
  // Arcs to one word would hide one another, so each has a level and a landing place of its own.
  byLength(rivals).forEach((arc, index) => {
    const outward = (rivals.length - 1 - index) * Math.min(10, 30 / rivals.length);
    arc.level = index + 1;
    arc.to += Math.sign(arc.from - arc.to) * outward;
  });

  const depth = stack(tree), height = boxes.find((box) => !box.hidden).offsetHeight;
  const rivalsHeight = 30 * rivals.length + 20;
  const room = figure.clientHeight - height - rivalsHeight - 20;
  const step = Math.max(15, Math.min(24, room / depth)), treeHeight = step * depth + 16;
  // With nothing to choose, the tree stands above its words as usual.
  const isAbove = !rivals.length, top = isAbove ? treeHeight : rivalsHeight;
  row.style.paddingBlock = `${top}px ${isAbove ? 10 : treeHeight}px`;

  const draw = ({ from, to, head }, base, turn, className, label) => {
    svg.append(arrow(head ? from : to, to, base, turn, className));
    // The middle of a long arc may be off the screen, so its label stays near the dependent.
    const offset = head ? Math.max(-200, Math.min(200, (from - to) / 2)) : 0;
    Object.assign(label.style, { left: `${to + offset}px`, top: `${turn}px` });
    row.append(label);
  };
  for (const arc of tree) {
    const [base, sign] = isAbove ? [top - 2, -1] : [top + height + 2, 1];
    const label = element("bdi", { className: "label" }, arc.label === "_" ? "" : arc.label);
    draw(arc, base, base + sign * (step * arc.level + 2), "", label);
  }
  for (const arc of rivals) {
    const properties = {
      className: "label proposed",
      dir: "ltr",
      tabIndex: -1,
      onclick: arc.choose,
    };
    const label = element("button", properties, keycap(arc.key), isolated(arc.label));
    draw(arc, top - 3, top - 3 - 30 * arc.level, "proposed", label);
  }
  boxes[(proposed[0]?.word ?? (question.word || 1)) - 1]?.scrollIntoView({
    block: "nearest",
    inline: "center",
  });
  if (isEditing) {
    boxes[proposed[0]?.head - 1]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

// The page

function describe(value, words) {
  if (!Array.isArray(value)) return [bold(value)];
  const [head, label] = value;
  if (head === 0) return [bold(label === "_" ? "root" : label), " of the sentence"];
  const relation = label === "_" ? "dependent" : bold(label);
  return [relation, " of ", bold(words[head - 1].form), " ", element("small", {}, head)];
}

/** The proposals, and any answer that is none of them. */
function optionsOf(question, words) {
  if (question.column === "tree") return [{ value: true, text: ["The whole tree is right"] }];
  const values = question.options.map(({ value }) => value), answer = answerTo(question);
  if (answer && !values.some((value) => isSame(value, answer))) values.push(answer);
  return values.map((value) => ({ value, text: describe(value, words) }));
}

function showQuestion(question) {
  const { sentence, column } = question, isWhole = column === "tree";
  const own = sentenceAt(sentence),
    next = sentenceAt(sentence + 1),
    words = answeredWords(sentence);
  const word = isEditing ? Number(editor.word.value) : question.word;
  const options = optionsOf(question, words).map((option, index) => ({
    ...option,
    key: index < 9 ? String(index + 1) : "",
    choose: () => answer(question, option.value),
  }));
  const fault = isWhole ? treeFault(new Map(words.map(({ id, arc }) => [id, arc[0]]))) : [];
  // The validator saw the combined tree, so its word on an answered cell is out of date.
  const errors = (data.errors[sentence] ?? [])
    .filter(([id]) => (isWhole || id === word) && isOpen({ sentence, word: id, column: "arc" }));

  const form = word ? bold(words[word - 1].form) : "";
  $("prompt").replaceChildren(
    ...(!word
      ? ["Is the whole tree right?"]
      : column in TAGS
      ? [`Which ${TAGS[column]} for `, form, "?"]
      : ["Where does ", form, " attach?"]),
  );
  const broken = errors.map(([id, rule]) => `word ${id} ${RULES[rule] ?? `breaks ${rule}`}`);
  $("errors").textContent = fault.length
    ? `This is no tree: change the head of word ${fault.join(" or ")}.`
    : broken.length
    ? `Invalid UD: ${broken.join("; ")}.`
    : "";
  $("question").className = isWhole ? "whole" : "";
  $("options").replaceChildren(...options.map(({ value, text, key, choose }) => {
    const ariaPressed = isSame(value, answerTo(question));
    const properties = { onclick: choose, ariaPressed, disabled: fault.length > 0 };
    const button = element("button", properties, keycap(key), ...text);
    button.dataset.key = key;
    return button;
  }));
  $("other").lastChild.textContent = isWhole
    ? "Change a word"
    : column === "arc"
    ? "Another head or label"
    : "Another value";

  let proposed = [];
  if (isEditing && !(column in TAGS)) {
    proposed = [{ word, head: Number(editor.head.value), label: editor.value.value }];
  } else if (column === "arc") {
    proposed = options.map(({ value: [head, label], key, choose }) => ({
      word,
      head,
      label,
      key,
      choose,
    }));
  }
  const classOf = (first, last) => {
    const holds = (id) => first <= id && id <= last;
    if (holds(word)) return "asked";
    if (proposed.some(({ head }) => holds(head))) return "head";
    return fault.some(holds) || errors.some(([id]) => holds(id)) ? "invalid" : "";
  };
  drawText($("before"), own.opensDocument ? parse("") : sentenceAt(sentence - 1));
  drawText($("sentence"), own, classOf);
  drawText($("after"), next.opensDocument ? parse("") : next);
  const isTooLong = $("sentence").offsetHeight > $("text").clientHeight;
  const spot = (isTooLong && $("sentence").querySelector(".asked")) || $("sentence");
  $("text").scrollTop = spot.offsetTop + (spot.offsetHeight - $("text").clientHeight) / 2;
  drawTree(question, words, own.dir, proposed, classOf);
}

function show() {
  const question = questions[state.at], total = goals.length, nOpen = goals.filter(isOpen).length;
  const count = `${total - nOpen} of ${total} ${trees.length ? "confirmed" : "answered"}`;
  const place = trees.length
    ? `Sentence ${trees.indexOf(treeOf(question)) + 1}`
    : `Question ${state.at + 1}`;
  $("place").textContent = question ? place : "The end";
  $("count").textContent = count + (state.isSaved ? "" : ", not yet saved to a file");
  Object.assign($("progress"), { max: total || 1, value: total - nOpen });
  $("outcome").textContent = total ? `${count}.` : "There is nothing to ask.";
  $("tally").replaceChildren(
    ...tally().map(({ name, right, judged }) =>
      element("li", {}, bold(name), ` right in ${right} of ${judged}`)
    ),
  );

  $("question").hidden =
    $("skip").hidden =
    $("other").hidden =
    $("unfold").hidden =
      !question;
  $("end").hidden = Boolean(question);
  $("to-tree").hidden = !(question?.word && trees.length);
  $("resume").hidden = !nOpen;
  $("back").disabled = state.at === 0;
  $("save").disabled = Object.values(state.answers).every((value) => value === undefined);
  $("clear").hidden = !question || isOpen(question);
  $("skip").lastChild.textContent = $("clear").hidden ? "Skip" : "Next";
  $("options").hidden = isEditing;
  $("editor").hidden = !isEditing;
  if (question) showQuestion(question);
}

function go(at, notice = []) {
  isUnfolded &&= at === state.at;
  isEditing = false;
  state.at = at;
  // Or the keys would go on into a field that is no longer shown.
  if ($("editor").contains(document.activeElement)) document.activeElement.blur();
  $("notice").replaceChildren(...notice);
  store();
  show();
}

function answer(question, value) {
  go(state.at + 1, setAnswer(question, value));
}

function toggleFolds() {
  isUnfolded = !isUnfolded;
  show();
}

/** Open the form for a value that no parser proposed. */
function edit(id) {
  const { sentence, column, word } = questions[state.at], words = answeredWords(sentence);
  const isArc = !(column in TAGS), values = data.values[isArc ? "arc" : column];
  const choice = (each) => new Option(`${each.id} ${each.form}`, each.id);
  editor.word.replaceChildren(...words.map(choice));
  editor.word.value = id;
  editor.head.replaceChildren(
    new Option("0 ROOT", 0),
    ...words.filter((each) => each.id !== id).map(choice),
  );
  const present = isArc ? words[id - 1].arc : [0, words[id - 1][column]];
  editor.head.value = present[0];
  editor.value.value = present[1] === "_" ? "" : present[1];
  editor.value.required = !isArc || values.length > 0;
  // No cell may hold a tab or mean "not answered", and only a lemma may hold a space.
  editor.value.pattern = column === "lemma" ? "(?!_$)\\S+( \\S+)*" : "(?!_$)\\S+";
  editor.word.parentNode.hidden = word > 0;
  editor.head.parentNode.hidden = !isArc;
  $("column").textContent = isArc ? "Label" : "Value";
  $("values").replaceChildren(...values.map((value) => new Option(value)));
  isEditing = true;
  show();
  (!word ? editor.word : isArc ? editor.head : editor.value).focus();
}

/** A click on a word: it is the word to change, or else the head of that one. */
function pick(id) {
  const { column, word } = questions[state.at];
  if (column in TAGS) return;
  if (!isEditing) edit(word || id);
  if (id === Number(editor.word.value)) return;
  editor.head.value = id;
  changeHead();
  editor.value.focus();
}

function changeHead() {
  if (editor.head.value === "0" && data.values.arc.includes("root")) editor.value.value = "root";
  else if (editor.value.value === "root") editor.value.value = "";
  show();
}

function save() {
  const href = URL.createObjectURL(new Blob([answersFile()], { type: "application/octet-stream" }));
  element("a", { href, download: "answers.conllu" }).click();
  state.isSaved = true;
  store();
  show();
}

function onKey(event) {
  // On a Hebrew, Russian or French keyboard, a key counts by its place.
  const key = /^[a-z\d]$/i.test(event.key) ? event.key : /^(?:Key|Digit)(.)$/.exec(event.code)?.[1];
  if ((event.ctrlKey || event.metaKey) && key === "s") {
    event.preventDefault();
    $("save").click();
  } else if (event.key === "Escape") {
    go(state.at);
  } else if (isEditing || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  } else if (event.key in SCROLLS && document.activeElement !== $("text")) {
    event.preventDefault();
    $("figure").scrollBy(...SCROLLS[event.key]);
  } else if (key && !event.repeat) {
    event.preventDefault();
    const button = document.querySelector(`[data-key="${key.toLowerCase()}"]`);
    if (button?.offsetParent) button.click();
  }
}

$("back").onclick = () => go(state.at - 1);
$("skip").onclick = () => go(state.at + 1);
$("resume").onclick = () => go(questions.indexOf(goals.find(isOpen)));
$("to-tree").onclick = () => go(questions.indexOf(treeOf(questions[state.at])));
$("cancel").onclick = () => go(state.at);
$("clear").onclick = () => go(state.at, setAnswer(questions[state.at], undefined));
$("other").onclick = () => edit(questions[state.at].word || 1);
$("unfold").onclick = toggleFolds;
$("save").onclick = save;
$("show-tally").onclick = () => {
  $("tally").hidden = !$("tally").hidden;
  $("show-tally").ariaExpanded = !$("tally").hidden;
  show();
};
editor.word.onchange = () => edit(Number(editor.word.value));
editor.head.onchange = changeHead;
editor.value.oninput = show;
editor.value.onfocus = () => editor.value.select();
// Not every browser submits a form on Enter in a list.
editor.word.onkeydown = editor.head.onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  (event.target === editor.word ? editor.head : editor.value).focus();
};
$("editor").onsubmit = (event) => {
  event.preventDefault();
  const question = questions[state.at], text = editor.value.value;
  const value = question.column in TAGS ? text : [Number(editor.head.value), text || "_"];
  if (question.word) answer(question, value);
  else {go(
      state.at,
      setAnswer({ ...question, word: Number(editor.word.value), column: "arc" }, value),
    );}
};
addEventListener("keydown", onKey);
addEventListener("resize", show);
// Another tab with this page has stored an answer, which this one must not overwrite.
addEventListener("storage", () => {
  const { at } = state;
  load();
  state.at = at;
  show();
});
addEventListener("beforeunload", (event) => {
  if (!state.isSaved && !$("no-storage").hidden) event.preventDefault();
});

load();
go(state.at);
