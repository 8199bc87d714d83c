"""Train a small biaffine parser, and export it to ONNX with its decoder inside.

    python examples/onnx/export.py examples/sample/gold.conllu FOLDER [--projective]

FOLDER gets parser.onnx, the sentences as word numbers in words.txt, and torch's trees in heads.txt.
"""

import argparse
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

import ensdep
from ensdep.autograd import tree_crf_loss

PADDING, ROOT = 0, 1


class Parser(nn.Module):
    """From word numbers [batch, L+1], with ROOT first and padding last, to each word's head."""

    def __init__(self, n_words: int, projective: bool, size: int = 64) -> None:
        super().__init__()
        self.projective = projective
        self.embed = nn.Embedding(n_words, size, padding_idx=PADDING)
        self.context = nn.Conv1d(size, size, 5, padding=2)
        self.dependent, self.head = nn.Linear(size, size), nn.Linear(size, size)
        self.biaffine = nn.Linear(size, size)  # Its bias scores each head by itself.

    def scores(self, words: Tensor) -> Tensor:
        states = self.context(self.embed(words).transpose(1, 2)).transpose(1, 2).relu()
        dependents, heads = self.dependent(states).relu(), self.head(states).relu()
        return self.biaffine(dependents) @ heads.transpose(1, 2)

    def forward(self, words: Tensor) -> Tensor:
        decode = ensdep.eisner if self.projective else ensdep.mst
        return decode(self.scores(words), words != PADDING)


def train(parser: Parser, words: Tensor, gold: Tensor) -> None:
    optimizer = torch.optim.Adam(parser.parameters(), 0.003)
    for _ in range(40):
        optimizer.zero_grad()
        tree_crf_loss(
            parser.scores(words),
            gold,
            words != PADDING,
            projective=parser.projective,
            skip_non_projective=True,
        ).backward()
        optimizer.step()


def write_rows(path: Path, rows: list[Tensor]) -> None:
    path.write_text("".join(" ".join(map(str, row[1:].tolist())) + "\n" for row in rows))


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    cli.add_argument("treebank", type=Path)
    cli.add_argument("folder", type=Path)
    cli.add_argument("--projective", action="store_true")
    args = cli.parse_args()

    treebank = ensdep.read(args.treebank)
    sentences = [treebank.forms(index) for index in range(len(treebank))]
    numbers = {form: number for number, form in enumerate(sorted(set().union(*sentences)), 2)}
    rows = [torch.tensor([ROOT, *map(numbers.get, forms)]) for forms in sentences]
    words = pad_sequence(rows, batch_first=True)
    gold = pad_sequence([torch.tensor([0, *heads]) for heads in treebank], batch_first=True)

    torch.manual_seed(0)
    parser = Parser(len(numbers) + 2, args.projective)
    train(parser, words, gold)

    args.folder.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(
        parser.eval(),
        (words,),
        args.folder / "parser.onnx",
        input_names=["words"],
        output_names=["heads"],
        dynamic_shapes=[{0: "batch", 1: "positions"}],
        dynamo=True,
        external_data=False,
        verbose=False,
    )
    write_rows(args.folder / "words.txt", rows)
    write_rows(args.folder / "heads.txt", [parser(row[None])[0] for row in rows])


if __name__ == "__main__":
    main()
