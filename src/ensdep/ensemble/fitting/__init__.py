"""An ensemble fitted to a validation set, and its file."""

from .model import Ensemble
from .procedure import fit
from .record import FitReport

__all__ = ["Ensemble", "FitReport", "fit"]
