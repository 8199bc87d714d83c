"""Small files, and random segmentations of one text, for the corpus and metrics tests."""

import io

import ensdep


def conllu(*sentences):
    """CoNLL-U from sentences like ``"can't=2 ca/0/root n't/1"``.

    A word is FORM/HEAD[/DEPREL[/UPOS]], and ``FORM=n`` is a token of the next n words.
    """
    lines = []
    for sentence in sentences:
        n_words = 0
        for item in sentence.split(" "):
            if "=" in item:
                form, size = item.split("=")
                lines.append(f"{n_words + 1}-{n_words + int(size)}\t{form}" + "\t_" * 8)
                continue
            n_words += 1
            form, head, *rest = item.split("/")
            label, tag = [*rest, *["root" if head == "0" else "dep", "X"][len(rest) :]]
            lines.append(f"{n_words}\t{form}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t_")
        lines.append("")
    return "".join(line + "\n" for line in lines)


def load(data, name=None, **options):
    file = io.BytesIO(data.encode() if isinstance(data, str) else data)
    if name:
        file.name = name
    return ensdep.read(file, **options)


def parse(*sentences, name=None):
    return load(conllu(*sentences), name)


def written(corpus, **options):
    file = io.BytesIO()
    corpus.write(file, **options)
    return file.getvalue().decode()


def columns(corpus):
    return [heads.tolist() for heads in corpus]


def random_tree(random, n_words):
    order = random.sample(range(1, n_words + 1), n_words)
    heads = {word: random.choice(order[:i]) if i else 0 for i, word in enumerate(order)}
    return [heads[word] for word in range(1, n_words + 1)]


def random_segmentation(random, text, multiword=0.25):
    """CoNLL-U that cuts ``text`` into tokens and sentences at random, with random trees."""
    sentences = []
    while text:
        tokens = []
        while text and (not tokens or random.random() < 0.7):
            size = random.choice([1, 1, 1, 2, 3])
            form, text = text[:size], text[size:]
            n_parts = random.randint(2, 3) if random.random() < multiword else 0
            parts = random.choices(["a", "A", "b", "é", "É", "ab", "a\u00a0b"], k=n_parts)
            tokens.append((form if size < 3 else "\u00a0".join(form), parts))
        heads = iter(random_tree(random, sum(len(parts) or 1 for _, parts in tokens)))
        items = []
        for form, parts in tokens:
            items += [f"{form}={len(parts)}"] if parts else []
            for word in parts or [form]:
                items.append(f"{word}/{next(heads)}/{random.choice(['obj', 'obj:x', 'det'])}")
        sentences.append(" ".join(items))
    return conllu(*sentences)
