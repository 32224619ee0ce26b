"""Online learning in adversarial tabular MDPs, from losses or from preferences.

`run` makes an experiment's runs and gives `Results`. An `Mdp` is built from arrays, a file or
Gymnasium, and can be solved or experimented on. `Live` (duels) and `Agent` (numbers) put a learner
in a system of your own. Subclass `Learner` to have yours scored beside the built-in ones.
`advmdp.gym` offers the environments to Gymnasium.
"""

from . import _native
from ._experiment import example
from ._learner import Learner, LearnerKind, Step, learner_kinds
from ._live import Agent, Duel, Live
from ._mdp import Mdp, Solution
from ._native import Episode
from ._results import Estimate, Results, Summary
from ._run import run
from ._setting import Setting

__version__ = _native.VERSION

__all__ = [
    "Agent",
    "Duel",
    "Episode",
    "Estimate",
    "Learner",
    "LearnerKind",
    "Live",
    "Mdp",
    "Results",
    "Setting",
    "Solution",
    "Step",
    "Summary",
    "example",
    "learner_kinds",
    "run",
]
