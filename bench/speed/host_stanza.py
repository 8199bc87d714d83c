"""stanza's constrained decoding on given scores, for the benchmarks of hosts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ensdep import compat


def stanza_vocab(labels: Sequence[str]) -> Any:
    from stanza.models.common.vocab import VOCAB_PREFIX, BaseVocab

    units = [*VOCAB_PREFIX, *labels]
    ids = {unit: index for index, unit in enumerate(units)}
    return BaseVocab.load_state_dict({"_id2unit": units, "_unit2id": ids})


def stanza_predictions(arcs: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    from stanza.models.common.vocab import VOCAB_PREFIX_SIZE

    return [arcs, labels.argmax(-1) + VOCAB_PREFIX_SIZE, labels]


def stanza_decoders() -> dict[str, Callable[..., Any]]:
    """stanza's own decoding, the same with only its MST replaced, and ensdep's."""
    from stanza.models.depparse import head_constraints, model

    own, own_mst = model.GraphParser.decode_graph_predictions, model.chuliu_edmonds_one_root

    def use(mst: Callable[..., Any]) -> None:
        model.chuliu_edmonds_one_root = head_constraints.chuliu_edmonds_one_root = mst

    def with_our_mst(*arguments: Any) -> Any:
        use(compat.chuliu_edmonds_one_root)
        try:
            return own(*arguments)
        finally:
            use(own_mst)

    return {
        "stanza": own,
        "stanza with ensdep's MST": with_our_mst,
        "ensdep": compat.stanza.decode_graph_predictions,
    }


def stanza_totals(arguments: Sequence[Any], parses: Sequence[Any]) -> np.ndarray:
    """Each parse's total over its arcs and labels, given the decoder's arguments and result."""
    vocab, _, (arcs, _, labels), *_ = arguments
    first, totals = len(vocab) - labels.shape[-1], np.zeros(len(parses))
    for index, parse in enumerate(parses):
        for word, (head, name) in enumerate(parse, 1):
            totals[index] += (
                arcs[index, word, head] + labels[index, word, head, vocab[name] - first]
            )
    return totals
