"""An ensemble fitted to a validation set, and its file."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .model import Ensemble as Ensemble
    from .record import FitReport as FitReport
else:
    from ..._lazy import attach as _attach

    __getattr__, __dir__, __all__ = _attach(
        __name__, {"model": ["Ensemble"], "record": ["FitReport"]}
    )
