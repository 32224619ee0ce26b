"""Types for an experiment's dict, so that a type checker or an editor catches a misspelt key.

They are plain dicts when the program runs. Annotate a dict as an `Experiment`, or one of its parts
as, say, a `TrackerLearner`. With kinds of your own, use `ExperimentOf[YourLearner | Learner, ...]`.

Generated from the code by `cargo xtask docs`.
"""

# fmt: off
from collections.abc import Mapping, Sequence
from typing import Any, Generic, Literal, Required, TypeAlias, TypedDict, TypeVar

from numpy.typing import NDArray

from ._mdp import Mdp
from ._values import Location
from ._world import World

_Value = TypeVar("_Value")
_Learner = TypeVar("_Learner")
_Environment = TypeVar("_Environment")

Swept: TypeAlias = _Value | Sequence[_Value] | NDArray[Any]
"""One value, or several to sweep."""


class UniformLearner(TypedDict, total=False):
    """Plays every action equally often: the yardstick for the others."""

    kind: Required[Literal["uniform"]]
    name: str
    """What the results call it. The default is its kind."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class TrackerLearner(TypedDict, total=False):
    """Learns from every vote, asks for the duels whose value of information exceeds their cost, and forgets when the votes show a change: the recommended learner for duels. With known transitions, a guard gives it `soft-backup`'s rate of regret."""

    kind: Required[Literal["tracker"]]
    name: str
    """What the results call it. The default is its kind."""
    transitions: Swept[Literal["known", "unknown"]]
    """Whether the learner is given the transitions, or learns them. The default is `known`."""
    pool: Swept[str]
    """Which states share their votes: `names` for one named state at different steps, `none`, `all`, or further groups of names such as `\"home, search; cart, pay\"`. The default is `names`."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """Which winner it aims at. An experiment gives it the environment's. The default is `borda`."""
    guard: Swept[bool]
    """Whether to audit the planner, and fall back on `soft-backup` while that does better. By default, wherever that is possible, which is with known transitions and the Borda objective."""
    grace: Swept[float]
    """The episodes for each state and arm after which the guard starts, unless an alarm starts it first. They add only a constant to the bound. The default is `300`."""
    optimism: Swept[float]
    """The standard deviations by which a state's value is optimistic, which leads episodes to the states that are little known. The default is `1.5`."""
    future: Swept[float]
    """The visits that a state is expected still to have, for each that it has had since its preferences last changed. A larger number raises the value of information. The default is `2`."""
    watch: Swept[float]
    """The factor on the rate of forced exploration, which is how a change gets noticed. The default is `2.5`."""
    maturity: Swept[float]
    """The episodes until which a world that has never changed gets less forced exploration. The default is `1000000`."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class SoftBackupLearner(TypedDict, total=False):
    """A soft Bellman backup on estimated Borda losses: the learner for duels with the best regret bound. It needs known transitions."""

    kind: Required[Literal["soft-backup"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    learning_rate: Swept[float]
    """η: how strongly estimated losses move the policy. By default, it follows from the tuning."""
    exploration_rate: Swept[float]
    """γ: the chance of exploring. By default, it follows from the tuning."""
    batch: Swept[float]
    """The episodes between plans. By default, it follows from the tuning."""
    learning_scale: Swept[float]
    """A factor on the schedule of η, which `learning_rate` would replace by a constant. By default, none."""
    exploration_scale: Swept[float]
    """A factor on the schedule of γ, which `exploration_rate` would replace by a constant. By default, none."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class GlobalLearner(TypedDict, total=False):
    """Entropy FTRL over all occupancy measures, exploring one state at a time (the preference paper's Algorithm 1)."""

    kind: Required[Literal["global"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    learning_rate: Swept[float]
    """η: how strongly estimated losses move the policy. By default, it follows from the tuning."""
    exploration_rate: Swept[float]
    """γ: the chance of exploring. By default, it follows from the tuning."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class PolicyOptimizationLearner(TypedDict, total=False):
    """Exponential weights in each state, with a bonus: the preference paper's learner for known or unknown transitions."""

    kind: Required[Literal["policy-optimization"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    transitions: Swept[Literal["known", "unknown"]]
    """Whether the learner is given the transitions, or learns them. The default is `known`."""
    estimator: Swept[Literal["corrected", "as-published"]]
    """The estimate of Q: the corrected one, or the paper's printed one, which is biased. The default is `corrected`."""
    charge: Swept[Literal["two-sided", "one-sided"]]
    """Which arms of a duel get an estimated loss. By default both, but with `theory` or `as-published` only the left one."""
    learning_rate: Swept[float]
    """η: how strongly estimated losses move the policy. By default, it follows from the tuning."""
    exploration_rate: Swept[float]
    """γ: the chance of exploring. By default, it follows from the tuning."""
    implicit_exploration: Swept[float]
    """δ: what is added to each chance that an estimate is divided by. By default, it follows from the tuning."""
    bonus_scale: Swept[float]
    """c: the size of the bonus for states that are seldom reached. 0 turns all of it off. The default is `2`."""
    confidence_scale: Swept[float]
    """The factor on the width of the confidence box, with unknown transitions. By default, it follows from the tuning."""
    batch: Swept[float]
    """The episodes between plans. By default, it follows from the tuning."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class DuelingExp3Learner(TypedDict, total=False):
    """Exponential weights on Borda scores, for a horizon of 1: the dueling-bandit baseline."""

    kind: Required[Literal["dueling-exp3"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    learning_rate: Swept[float]
    """η: how strongly estimated losses move the policy. By default, it follows from the tuning."""
    exploration_rate: Swept[float]
    """γ: the chance of exploring. By default, it follows from the tuning."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class ExploreThenCommitLearner(TypedDict, total=False):
    """Estimates Borda scores, then plans once: good on fixed preferences, and lost when they change."""

    kind: Required[Literal["explore-then-commit"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    exploration_episodes: Swept[float]
    """The episodes that it explores for before it commits. By default, it follows from the tuning."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class ThompsonLearner(TypedDict, total=False):
    """Thompson sampling on Bradley–Terry strengths, for a horizon of 1: a baseline that assumes fixed preferences on one scale."""

    kind: Required[Literal["thompson"]]
    name: str
    """What the results call it. The default is its kind."""
    prior_scale: Swept[float]
    """The standard deviation of an arm's log-strength before any vote. The default is `0.5`."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class DoubleThompsonLearner(TypedDict, total=False):
    """Two draws from each pair's beta posterior, for a horizon of 1: a baseline that looks for a fixed Condorcet winner."""

    kind: Required[Literal["double-thompson"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    confidence: Swept[float]
    """α, which sets the width of the bounds. `theory` has the papers' 0.51, or 1 for `rmed`. `practical` has 0.15 for `rucb`, 0.5 for `rmed` and 0.2 for `double-thompson`."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class RucbLearner(TypedDict, total=False):
    """Relative upper confidence bounds, for a horizon of 1: a baseline that looks for a fixed Condorcet winner."""

    kind: Required[Literal["rucb"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    confidence: Swept[float]
    """α, which sets the width of the bounds. `theory` has the papers' 0.51, or 1 for `rmed`. `practical` has 0.15 for `rucb`, 0.5 for `rmed` and 0.2 for `double-thompson`."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class RmedLearner(TypedDict, total=False):
    """Relative minimum empirical divergence, for a horizon of 1: a baseline that looks for a fixed Condorcet winner."""

    kind: Required[Literal["rmed"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    confidence: Swept[float]
    """α, which sets the width of the bounds. `theory` has the papers' 0.51, or 1 for `rmed`. `practical` has 0.15 for `rucb`, 0.5 for `rmed` and 0.2 for `double-thompson`."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class Rex3Learner(TypedDict, total=False):
    """Exponential weights that rise for a duel's winner and fall for its loser, for a horizon of 1: a baseline for changing utilities."""

    kind: Required[Literal["rex3"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    learning_rate: Swept[float]
    """η: how strongly estimated losses move the policy. `practical` has 4 times `theory`'s."""
    exploration_rate: Swept[float]
    """γ: the chance of exploring. `practical` has 0.3 times `theory`'s."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class ORepsLearner(TypedDict, total=False):
    """Entropy FTRL over occupancy measures, for numeric losses and known transitions."""

    kind: Required[Literal["o-reps"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    learning_rate: Swept[float]
    """η, the weight of the estimated losses against the entropy. By default it comes from the tuning."""
    implicit_exploration: Swept[float]
    """γ, which is added to a pair's occupancy before its loss is divided by it. By default it comes from the tuning."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class UobRepsLearner(TypedDict, total=False):
    """Mirror descent over the occupancies of a confidence box: the baseline for changing losses and fixed, unknown transitions."""

    kind: Required[Literal["uob-reps"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    learning_rate: Swept[float]
    """η, the weight of the estimated losses. By default, √(H·log(HSAT) / SAT)."""
    implicit_exploration: Swept[float]
    """γ, which is added to a pair's upper occupancy: 0.01·η with `practical`, and η with `theory`."""
    confidence_scale: Swept[float]
    """The factor on the width of the confidence box: 0.01 with `practical`, and 0.5 with `theory`."""
    batch: Swept[float]
    """The episodes that a policy is held for. By default, 1% of those so far and at most 100; with `theory`, 1."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class DilatedBonusLearner(TypedDict, total=False):
    """FTRL in each state, with a bonus for states that are seldom reached: a baseline for changing losses and fixed, unknown transitions."""

    kind: Required[Literal["dilated-bonus"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    regularizer: Swept[Literal["entropy", "tsallis"]]
    """Each state's regularizer. The default is `entropy`."""
    learning_scale: Swept[float]
    """A factor on the schedule of η. The default is `1`."""
    exploration_scale: Swept[float]
    """A factor on the schedule of δ. The default is `1`."""
    bonus_scale: Swept[float]
    """The factor on the bonus: 0.3 with `practical`, and 1 with `theory`. 0 turns it off."""
    confidence_scale: Swept[float]
    """The factor on the width of the confidence box: 0.03 with `practical`, and 1 with `theory`."""
    batch: Swept[float]
    """The episodes that a policy is held for. By default, 1% of those so far and at most 100; with `theory`, 1."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class ContextTrackerLearner(TypedDict, total=False):
    """The default for numeric losses: it remembers earlier steps only where that pays, and follows a change. It has no theorem."""

    kind: Required[Literal["context-tracker"]]
    name: str
    """What the results call it. The default is its kind."""
    max_cells: Swept[float]
    """The most pairs of a longer context and an action that it keeps, at about 300 bytes each. Then its contexts stop growing, with a warning. The default is `1048576`."""
    without: Swept[Literal["nothing", "planner", "memory-test", "alarm", "follow-up", "hedger", "master"]]
    """A part to leave out, to see what it buys. Without the master, an awake hedger plays half of the episodes. The default is `nothing`."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class AdFtrlLearner(TypedDict, total=False):
    """Follows the regularised leader over trajectories, and competes with history-dependent policies when transitions change. With duels, its regret grows as T^⅔."""

    kind: Required[Literal["ad-ftrl"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    learning_rate: Swept[float]
    """η, which multiplies the loss estimates. The tuning gives the default."""
    implicit_exploration: Swept[float]
    """What is added to a trajectory's probability in its estimate: the paper's γ. The tuning gives the default, which is 0 with duels."""
    floor: Swept[float]
    """ε, the least probability of any action, at most 1/A. It is 0 with `practical` and 1/T with `theory`. With duels it is at least `exploration_rate`/A."""
    backup: Swept[Literal["mean", "sum"]]
    """How the histories after an action add up to its cost: the paper's `mean` over the next layer (with `theory`), or their `sum` (with `practical`, and with duels)."""
    max_histories: Swept[float]
    """The most histories to store (8,388,608 by default). An episode that needs more is an error, and changes nothing."""
    exploration_rate: Swept[float]
    """With duels, the chance that a step shows a uniformly drawn pair and learns from it. The tuning gives the default."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class AdMdLearner(TypedDict, total=False):
    """Mirror descent over trajectories: `ad-ftrl`, except that it forgets how far below the floor an action was."""

    kind: Required[Literal["ad-md"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    learning_rate: Swept[float]
    """η, which multiplies the loss estimates. The tuning gives the default."""
    implicit_exploration: Swept[float]
    """What is added to a trajectory's probability in its estimate: the paper's γ. The tuning gives the default, which is 0 with duels."""
    floor: Swept[float]
    """ε, the least probability of any action, at most 1/A. It is 0 with `practical` and 1/T with `theory`. With duels it is at least `exploration_rate`/A."""
    backup: Swept[Literal["mean", "sum"]]
    """How the histories after an action add up to its cost: the paper's `mean` over the next layer (with `theory`), or their `sum` (with `practical`, and with duels)."""
    max_histories: Swept[float]
    """The most histories to store (8,388,608 by default). An episode that needs more is an error, and changes nothing."""
    update: Swept[Literal["exact", "shortcut"]]
    """`exact` solves the mirror step. `shortcut` is the paper's cheap update, which is not that solution. The default is `exact`."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class UcbviLearner(TypedDict, total=False):
    """Optimistic value iteration: a baseline that assumes one fixed world, and plays a Markov policy."""

    kind: Required[Literal["ucbvi"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    bonus_scale: Swept[float]
    """The factor on the bonus: 0.3 with `practical`, and 1 with `theory`."""
    batch: Swept[float]
    """The fewest episodes between plans. By default, 1 for every 256 pairs in a layer."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class PsrlLearner(TypedDict, total=False):
    """Posterior sampling: a baseline that assumes one fixed world, and plays the best policy for a draw of it."""

    kind: Required[Literal["psrl"]]
    name: str
    """What the results call it. The default is its kind."""
    prior_weight: Swept[float]
    """How many visits the prior of each pair counts for. By default, 1 where the steps of a state share one prior, and otherwise 0.3."""
    batch: Swept[float]
    """The episodes that a draw is held for. By default, 1% of those so far and at most 100."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


class OpenLoopExp3Learner(TypedDict, total=False):
    """Exp3 over whole sequences of actions: a baseline that ignores the states."""

    kind: Required[Literal["open-loop-exp3"]]
    name: str
    """What the results call it. The default is its kind."""
    tuning: Swept[Literal["practical", "theory"]]
    """Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's. The default is `practical`."""
    learning_rate: Swept[float]
    """η, the step of the exponential weights. The tuning gives the default."""
    implicit_exploration: Swept[float]
    """γ, which is added to a sequence's probability in its estimate. The tuning gives the default."""
    max_histories: Swept[float]
    """The most histories to store (8,388,608 by default). An episode that needs more is an error, and changes nothing."""
    restart: Swept[float]
    """Start afresh after every so many episodes, with that number as T. By default, never."""


Learner: TypeAlias = (
    UniformLearner
    | TrackerLearner
    | SoftBackupLearner
    | GlobalLearner
    | PolicyOptimizationLearner
    | DuelingExp3Learner
    | ExploreThenCommitLearner
    | ThompsonLearner
    | DoubleThompsonLearner
    | RucbLearner
    | RmedLearner
    | Rex3Learner
    | ORepsLearner
    | UobRepsLearner
    | DilatedBonusLearner
    | ContextTrackerLearner
    | AdFtrlLearner
    | AdMdLearner
    | UcbviLearner
    | PsrlLearner
    | OpenLoopExp3Learner
)
"""Any built-in learner."""


class FilesWorld(TypedDict, total=False):
    """One world of a `files` environment."""

    mdp: Location | Mdp | Mapping[str, str]
    """The path of an MDP table, or with `preferences` a preference MDP table. Without it, the world is a dueling bandit."""
    preferences: Any
    """The path of a preference table, matrix, comparison log or PrefLib file. Without it, the feedback is numeric losses."""
    weight: Swept[float]
    """Its share of the run, its episodes in a cycle, or its odds; 1 by default."""
    left: Swept[str]
    """The column of the left arm."""
    right: Swept[str]
    """The column of the right arm."""
    winner: Swept[str]
    """The column that says who won."""
    loser: Swept[str]
    """The column of the losing arm, in a log of winners and losers."""
    scores: str | Sequence[str | float]
    """The two columns of the left and the right arm's scores. The higher score wins."""
    wins: str | Sequence[str | float]
    """The two columns that count the left and the right arm's wins."""
    counts: Swept[bool]
    """Reads a square as how often each row's arm beat each column's. The default is `false`."""
    outcomes: str | Sequence[str | float]
    """The winner column's words for a left win, a right win and perhaps a tie, such as `1,2,X`. Several words for one outcome have a bar between them."""
    skip: str | Sequence[str | float]
    """Results that are no votes, such as `error`. Their rows are left out."""
    tie: Swept[str]
    """The column that says whether a duel was a tie, or `none`. Beside `wins`, it counts the ties. By default, a column such as `tie`, `draw` or `is_tie`."""
    winner_is: Swept[Literal["name", "side"]]
    """How to read a winner that could be either an arm's name or a side."""
    repeat: Swept[str]
    """The column that multiplies each row, or `none`. By default, `count` or `weight`."""
    by: Swept[str]
    """The column of segments, such as a language, whose values become the states."""
    time: Swept[str]
    """The column of dates or times by which a log is cut into `windows`."""
    windows: Swept[float]
    """Cuts a log into this many windows of `time`, which hold nearly equal numbers of duels."""
    top: Swept[float]
    """Keeps only this many arms, those with the most duels, and the duels among them."""
    unranked: Swept[Literal["skip", "last"]]
    """What becomes of the items that a ballot leaves out. By default, they are skipped."""
    unseen: Swept[Literal["even", "fit"]]
    """What a pair with no data is: `even` (½), or what the ratings of the other pairs predict. By default, `fit` for votes and `even` for a file of probabilities."""


class RandomPreferenceEnvironment(TypedDict, total=False):
    """Random transitions, and Bradley–Terry preferences with utilities uniform in [−2, 2]."""

    kind: Required[Literal["random-preference"]]
    horizon: Required[Swept[float]]
    """H: the steps in an episode. Required."""
    width: Required[Swept[float]]
    """The states of each step after the first, which has one state. Required."""
    arms: Required[Swept[float]]
    """K: the arms that duel. Required."""
    successors: Swept[float]
    """The states that can follow an action. The default is `3`."""
    phases: Swept[float]
    """Equal parts of the run, each with new preferences. The default is `1`."""
    left_bias: Swept[float]
    """What voters add to the log-odds of the arm that is shown on the left. With 0.4, the left of two equal arms wins 60% of the votes. The default is `0`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class AdaptivePreferenceEnvironment(TypedDict, total=False):
    """As `random-preference`, but after each period the most played arm of each state becomes its worst."""

    kind: Required[Literal["adaptive-preference"]]
    horizon: Required[Swept[float]]
    """H: the steps in an episode. Required."""
    width: Required[Swept[float]]
    """The states of each step after the first, which has one state. Required."""
    arms: Required[Swept[float]]
    """K: the arms that duel. Required."""
    successors: Swept[float]
    """The states that can follow an action. The default is `3`."""
    phases: Swept[float]
    """Equal parts of the run, each with new preferences. The default is `1`."""
    period: Required[Swept[float]]
    """The episodes between its reactions. Required."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class DriftingPreferenceEnvironment(TypedDict, total=False):
    """As `random-preference`, but the utilities turn smoothly between two draws, in 1,000 small steps."""

    kind: Required[Literal["drifting-preference"]]
    horizon: Required[Swept[float]]
    """H: the steps in an episode. Required."""
    width: Required[Swept[float]]
    """The states of each step after the first, which has one state. Required."""
    arms: Required[Swept[float]]
    """K: the arms that duel. Required."""
    successors: Swept[float]
    """The states that can follow an action. The default is `3`."""
    cycles: Swept[float]
    """How often the preferences come full circle in the run. The default is `1`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class LockEnvironment(TypedDict, total=False):
    """A combination lock: one hidden pair at each step leads on to the only state that has a good arm."""

    kind: Required[Literal["lock"]]
    horizon: Required[Swept[float]]
    """H: the steps in an episode. Required."""
    arms: Required[Swept[float]]
    """K: the arms that duel. Required."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class ReversingEnvironment(TypedDict, total=False):
    """Rock, paper and scissors, whose circle reverses again and again while the Borda scores stay the same."""

    kind: Required[Literal["reversing"]]
    period: Swept[float]
    """The episodes between reversals. The default is `2000`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class SeasonsEnvironment(TypedDict, total=False):
    """One arm is always the best, by far in one season and only just in the next."""

    kind: Required[Literal["seasons"]]
    arms: Swept[float]
    """K: the arms that duel. The default is `8`."""
    period: Swept[float]
    """The episodes in a season. The default is `4000`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class PunisherEnvironment(TypedDict, total=False):
    """The best of four arms becomes the worst for a while, whenever it has been played often."""

    kind: Required[Literal["punisher"]]
    period: Swept[float]
    """The episodes between its reactions. The default is `20`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class RandomLossEnvironment(TypedDict, total=False):
    """Random transitions, and Bernoulli losses with means uniform in [0, 1]."""

    kind: Required[Literal["random-loss"]]
    horizon: Required[Swept[float]]
    """H: the steps in an episode. Required."""
    width: Required[Swept[float]]
    """The states of each step after the first, which has one state. Required."""
    actions: Required[Swept[float]]
    """A: the actions of a state. Required."""
    successors: Swept[float]
    """The states that can follow an action. The default is `3`."""
    phases: Swept[float]
    """Equal parts of the run, each with new losses. The default is `1`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class SignpostsEnvironment(TypedDict, total=False):
    """A long road whose signposts change with each episode. One step of memory is enough, and the whole history is far too much."""

    kind: Required[Literal["signposts"]]
    forks: Swept[float]
    """The forks in the road, each of which takes two steps. The default is `10`."""
    actions: Swept[float]
    """The ways at a fork, and the worlds. The default is `4`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class RiverswimEnvironment(TypedDict, total=False):
    """A small sure reward downstream, and a large one after a long swim against the current (Osband, Russo and Van Roy, 2013)."""

    kind: Required[Literal["riverswim"]]
    size: Swept[float]
    """The places in the river. The default is `6`."""
    horizon: Swept[float]
    """H: the steps in an episode. The default is `20`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class DeepSeaEnvironment(TypedDict, total=False):
    """One sequence of moves in a grid earns 1, and each of them costs a little (Osband and others, 2020)."""

    kind: Required[Literal["deep-sea"]]
    size: Swept[float]
    """The side of the grid, which is also the horizon. The default is `10`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class SleeperEnvironment(TypedDict, total=False):
    """One step. After a tenth of the run, one of the worst actions becomes the best, and nothing else changes."""

    kind: Required[Literal["sleeper"]]
    actions: Swept[float]
    """A: the actions. The default is `8`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class LossPunisherEnvironment(TypedDict, total=False):
    """One step. The best action becomes the worst after each period in which it had over 0.3 of the plays."""

    kind: Required[Literal["loss-punisher"]]
    period: Swept[float]
    """The episodes between its reactions. The default is `20`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class HardLossEnvironment(TypedDict, total=False):
    """Uniform transitions, and one hidden action in each state that loses a little less (the preference paper's Theorem 1)."""

    kind: Required[Literal["hard-loss"]]
    horizon: Required[Swept[float]]
    """H: the steps in an episode. Required."""
    width: Required[Swept[float]]
    """The states of each step after the first, which has one state. Required."""
    actions: Required[Swept[float]]
    """A: the actions of a state. Required."""
    gap: Swept[float]
    """ε: how much better the hidden choice is. By default, the theorem's hardest for this many episodes."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class HardPreferenceEnvironment(TypedDict, total=False):
    """Uniform transitions, and one hidden arm in each state that only duels against bad arms reveal (the preference paper's Theorem 2). The arms must be even."""

    kind: Required[Literal["hard-preference"]]
    horizon: Required[Swept[float]]
    """H: the steps in an episode. Required."""
    width: Required[Swept[float]]
    """The states of each step after the first, which has one state. Required."""
    arms: Required[Swept[float]]
    """K: the arms that duel. Required."""
    gap: Swept[float]
    """ε: how much better the hidden choice is. By default, the theorem's hardest for this many episodes."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class TrapPreferenceEnvironment(TypedDict, total=False):
    """As `hard-preference`, but a duel that could reveal the hidden arm also forfeits the rest of the episode. It forces the minimax rate. The arms must be even."""

    kind: Required[Literal["trap-preference"]]
    puzzles: Swept[float]
    """G: the steps that have puzzles. The default is `4`."""
    prizes: Swept[float]
    """D: the steps after those, which have a prize. The default is `2`."""
    width: Swept[float]
    """W: the puzzles of a step. The default is `2`."""
    arms: Swept[float]
    """K: the arms that duel. The default is `8`."""
    gap: Swept[float]
    """ε: how much better the hidden choice is. By default, the theorem's for this many episodes."""
    trap: Swept[bool]
    """Whether a bad arm in a puzzle leads to the trap. Without that, it costs only its own step. The default is `true`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class HardDynamicsEnvironment(TypedDict, total=False):
    """New transitions each episode, and one hidden history-dependent policy that loses a little less (the dynamics paper's Theorem 5.2)."""

    kind: Required[Literal["hard-dynamics"]]
    horizon: Required[Swept[float]]
    """H: the steps in an episode. Required."""
    width: Required[Swept[float]]
    """The states of every step, including the first. Required."""
    actions: Required[Swept[float]]
    """A: the actions of a state. Required."""
    gap: Swept[float]
    """ε: how much better the hidden choice is. By default, the theorem's hardest for this many episodes."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class HistoryExampleEnvironment(TypedDict, total=False):
    """Two worlds in turn, which only a policy with memory can tell apart (the dynamics paper's Figure 1)."""

    kind: Required[Literal["history-example"]]
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class HistoryDuelsEnvironment(TypedDict, total=False):
    """Two worlds of duels with different best arms, which only a policy with memory can tell apart."""

    kind: Required[Literal["history-duels"]]
    arms: Swept[float]
    """K: the arms that duel. The default is `2`."""
    gap: Swept[float]
    """By how much the best arm's chance of beating another is above ½. The default is `0.4`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


class FilesEnvironment(TypedDict, total=False):
    """Worlds from your own tables and logs, each in an `[[environment.world]]`."""

    kind: Required[Literal["files"]]
    world: Required[FilesWorld | Sequence[FilesWorld]]
    horizon: Swept[float]
    """H: the steps in an episode. Required with an `mdp`."""
    start: Swept[str] | Mapping[str, Swept[float]]
    """The first state, or a table of states with their probabilities. By default, the state of the first row."""
    schedule: Swept[Literal["phases", "cycle", "random"]]
    """When each world holds. The default is `phases`."""
    ended_loss: Swept[float]
    """With preferences, what each step after an early end loses. Required if there can be one."""
    noise: Swept[Literal["none", "bernoulli", "rows"]]
    """What a learner sees of a numeric loss: its mean (`none`), one end of the range with that mean (`bernoulli`), or the loss of the row that was drawn (`rows`). The default is `none`."""
    loss_range: str | Sequence[str | float]
    """`[low, high]` in the file's units, rewards or losses, which learners see as 0 to 1. By default, the least range that holds the losses and 0; with `noise`, 0 to 1 if they fit."""
    objective: Swept[Literal["borda", "condorcet", "von-neumann"]]
    """What duels are scored against: the best Borda score, the arm that no other beats, or the mix of arms that none beats. The default is `borda`."""
    instance_seed: Swept[float]
    """The seed of the one instance that every run meets. By default, each seed draws its own."""
    comparator: Swept[Literal["history", "markov", "none"]]
    """The policies that regret is against: those that may depend on the `history`, `markov` ones, or `none`. By default, the strongest whose best policy can be found, which the results name."""


Environment: TypeAlias = (
    RandomPreferenceEnvironment
    | AdaptivePreferenceEnvironment
    | DriftingPreferenceEnvironment
    | LockEnvironment
    | ReversingEnvironment
    | SeasonsEnvironment
    | PunisherEnvironment
    | RandomLossEnvironment
    | SignpostsEnvironment
    | RiverswimEnvironment
    | DeepSeaEnvironment
    | SleeperEnvironment
    | LossPunisherEnvironment
    | HardLossEnvironment
    | HardPreferenceEnvironment
    | TrapPreferenceEnvironment
    | HardDynamicsEnvironment
    | HistoryExampleEnvironment
    | HistoryDuelsEnvironment
    | FilesEnvironment
    | Mdp
    | World
    | NDArray[Any]
)
"""Any built-in environment, or data that stands for one."""


class ExperimentOf(TypedDict, Generic[_Learner, _Environment], total=False):
    """An experiment whose learners and environment are of the given types."""

    episodes: Required[Swept[float]]
    """T: the episodes in a run."""
    seeds: int | Sequence[int] | NDArray[Any]
    """How many seeds to run, from 0, or a list of them."""
    fast_forward: bool
    """Whether to skip the episodes that teach a learner nothing. It is true by default."""
    environment: Required[_Environment]
    learner: Required[_Learner | Sequence[_Learner]]


Experiment: TypeAlias = ExperimentOf[Learner, Environment]
"""An experiment of built-in kinds."""
