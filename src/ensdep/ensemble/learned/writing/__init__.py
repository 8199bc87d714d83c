"""An annotation as CoNLL-U, with all that the inputs say beside their words and trees.

A `carrying.Carrier` knows where one input's words and sentences are in the result. Through those,
`comments`, `misc`, `spacing` and `graphs` each decide one part, and `conllu` lays out the lines.
"""

from .conllu import Draft, Written, as_conllu, as_parse
from .graphs import has_graph
from .ids import SentenceIds

__all__ = ["Draft", "SentenceIds", "Written", "as_conllu", "as_parse", "has_graph"]
