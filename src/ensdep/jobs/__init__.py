"""Work from files to files: what each command of the command line does, as one call.

`Inputs` names the parsers' files or folders. `write_parses` takes any source of parses through
them, and `score_files` scores them.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..corpus.reading import Reader as Reader
    from .aggregation import VoteSummary as VoteSummary
    from .aggregation import Voting as Voting
    from .aggregation import aggregate_files as aggregate_files
    from .combine import combine_files as combine_files
    from .inputs import Document as Document
    from .inputs import Inputs as Inputs
    from .outputs import check_output as check_output
    from .progress_bar import progress as progress
    from .review import review_files as review_files
    from .scoring import Scoreboard as Scoreboard
    from .scoring import compare_files as compare_files
    from .scoring import score_files as score_files
    from .writing import Report as Report
    from .writing import Source as Source
    from .writing import write_parses as write_parses
else:
    from .._lazy import attach as _attach

    __getattr__, __dir__, __all__ = _attach(
        __name__,
        {
            "aggregation": ["VoteSummary", "Voting", "aggregate_files"],
            "combine": ["combine_files"],
            "inputs": ["Document", "Inputs", "Reader"],
            "outputs": ["check_output"],
            "progress_bar": ["progress"],
            "review": ["review_files"],
            "scoring": ["Scoreboard", "compare_files", "score_files"],
            "writing": ["Report", "Source", "write_parses"],
        },
    )
