"""Online learning in adversarial tabular MDPs, from losses or from preferences.

`run` makes an experiment's runs and gives `Results`. An `Mdp` is built from arrays, a file or
Gymnasium, and can be solved or experimented on. `rank` rates the arms of a log, and an `Arena`
chooses the pairs for a live service. `Live` (duels) and `Agent` (numbers) put any learner in a system of your own.
Subclass `Learner` or `Adversary` to have yours scored beside the built-in ones; `advmdp.kit` has parts for a learner.
`suite` scores learners on a standard set of worlds.
`advmdp.options` has types for experiments, and `advmdp.gym` offers the environments to Gymnasium.
"""

from . import _native, kit, options
from ._adversary import Adversary
from ._arena import Arena, Ask, Change, Comparison, Share, Standing
from ._experiment import example
from ._instance import Instance
from ._learner import Learner, LearnerKind, Step, learner_kinds
from ._live import Agent, Duel, Live
from ._mdp import Mdp, Solution
from ._native import Episode
from ._rank import Board, Ranked, Ranking, rank
from ._results import Results
from ._run import run
from ._setting import Setting
from ._suite import Mark, Standings, suite
from ._summary import Estimate, Summary, SweepSlope
from ._tickets import AlreadyVoted, ExpiredTicket, TicketError, UnknownTicket
from ._tune import Tuned, tune
from ._world import Episodes, World

__version__ = _native.VERSION

__all__ = [
    "Adversary",
    "Agent",
    "AlreadyVoted",
    "Arena",
    "Ask",
    "Board",
    "Change",
    "Comparison",
    "Duel",
    "Episode",
    "Episodes",
    "Estimate",
    "ExpiredTicket",
    "Instance",
    "Learner",
    "LearnerKind",
    "Live",
    "Mark",
    "Mdp",
    "Ranked",
    "Ranking",
    "Results",
    "Setting",
    "Solution",
    "Share",
    "Standing",
    "Standings",
    "Step",
    "Summary",
    "SweepSlope",
    "TicketError",
    "Tuned",
    "UnknownTicket",
    "World",
    "example",
    "kit",
    "learner_kinds",
    "options",
    "rank",
    "run",
    "suite",
    "tune",
]
