"""Where the inputs begin a document or a paragraph."""

from collections.abc import Sequence

import numpy as np

from .passage import Source


class Comments:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.marks = np.concatenate([each.marks for each in sources])
