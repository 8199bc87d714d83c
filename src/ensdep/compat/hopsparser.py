"""hopsparser's decoder, which has the same name and contract as stanza's."""

from ._patching import Function, Host
from .stanza import chuliu_edmonds_one_root

__all__ = ["chuliu_edmonds_one_root"]

_HOST = Host(
    "hopsparser",
    tested=("0.7.1", "0.8.0"),
    imports=("hopsparser.parser",),
    targets=(
        Function(
            "hopsparser.mst",
            "chuliu_edmonds_one_root",
            chuliu_edmonds_one_root,
            caller="hopsparser.parser",
        ),
    ),
)
