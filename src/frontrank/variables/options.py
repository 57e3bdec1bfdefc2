"""The options of `rank_inputs`, `rank_outputs` and `lasso_path`."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Any, Self

from frontrank.core.errors import DataError
from frontrank.core.kinds import Choice, Count, Flag, Names, Number, Numbers
from frontrank.core.messages import listing, phrase
from frontrank.core.options import Options, Seeded, declare
from frontrank.core.registry import Entry, Pick
from frontrank.data.roles import BAD, CONTEXT, FIXED, GROUP, PERIOD
from frontrank.frontiers.svf.options import SOLVER, Grid
from frontrank.units.options import RETURNS_TO_SCALE, SIDES
from frontrank.variables.methods import DEFAULT_METHOD, METHODS, find_method, installed_methods
from frontrank.variables.sides import INPUTS, Side

ALL = Entry(
    "frontrank.variables.comparison:compare_methods",
    "The methods side by side.",
    tuple(name for method in METHODS.values() for name in method.takes),
)
PENALTY = Choice(
    "What the LASSO charges for.",
    {
        "group": "Each input's largest slope, which drops whole inputs.",
        "l1": "All slopes, as published.",
    },
    question="What does the LASSO charge for?",
)
PROCEDURE = Choice(
    "How the SVF paper's rankers fit their frontiers.",
    {
        "averaged": "On logarithms, to several halves of the units.",
        "published": "As in the paper: on the data's own scale, tuned on one random split.",
    },
    expert=True,
)
DEFAULT_LAMBDAS = 30


class MethodPick(Pick):
    def checked(self, name: str, value: Any) -> Any:
        if isinstance(value, str) and value.lower() in self.meanings():
            return value.lower()
        find_method(value)
        return value

    def entry(self, value: Any) -> Entry:
        return ALL if value == "all" else find_method(value)

    def meanings(self) -> Mapping[str, str]:
        return {**super().meanings(), "all": ALL.summary}

    def schema(self) -> dict[str, Any]:
        return {"enum": [*METHODS, *installed_methods()]}


class OutputMethodPick(MethodPick):
    def checked(self, name: str, value: Any) -> Any:
        if isinstance(value, str) and value.lower() in {*METHODS, "all"} - {*self.choices}:
            raise DataError(
                phrase(
                    "{method=} ranks only inputs. For outputs, use {others}.",
                    method=value,
                    others=listing([*self.choices, "a function of your own"], last="or"),
                )
            )
        return super().checked(name, value)

    def meanings(self) -> Mapping[str, str]:
        return Pick.meanings(self)

    def schema(self) -> dict[str, Any]:
        return {"enum": [*self.choices, *installed_methods()]}


class _Adaptive(Options):
    adaptive: bool | None = declare(
        Flag(
            "Spare inputs that a first fit finds strong, and set aside units far above the trend; "
            "by default, group does.",
            expert=True,
        ),
        default=None,
    )


class _Ranking(Seeded):
    """What the rankings of both sides take."""

    method: Any = declare(
        MethodPick(
            "How to rank. Also a function of your own, or file.py:function.",
            METHODS,
            question="How are the columns ranked?",
        ),
        default=DEFAULT_METHOD,
        kw_only=False,
    )
    period: Any = declare(PERIOD, default=None)
    context: Any = declare(CONTEXT, default=None)
    group: Any = declare(GROUP, default=None)
    bad: Any = declare(BAD, default=None)
    fixed: Any = declare(FIXED, default=None)
    always: list[str] | None = declare(
        Names(
            "Inputs that must stay, whatever the data says.",
            question="Which inputs must stay, whatever the data says?",
            among=("inputs",),
        ),
        default=None,
    )
    draws: int = declare(
        Count("How many draws the intervals rest on.", 100, 10_000, expert=True), default=1000
    )

    # The keywords for a user's own function.
    own_keywords: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        pick = cls.picks()["method"]
        entry = pick.entry(
            pick.checked(phrase("{method=...}"), given.get("method", DEFAULT_METHOD))
        )
        own = {
            name: given[name]
            for name in entry.takes
            if name in given and getattr(entry, "is_own", False)
        }
        is_ours = {name: name in cls.declared() and not cls.limited_to(name) for name in own}
        options = super().of(
            {name: each for name, each in given.items() if is_ours.get(name, True)}
        )
        options._set("own_keywords", own)
        return options


class OutputRankingOptions(_Ranking):
    method: Any = declare(
        OutputMethodPick(
            "How to rank. Also a function of your own, or file.py:function.",
            {name: method for name, method in METHODS.items() if method.ranks_outputs},
            question="How are the columns ranked?",
        ),
        default=DEFAULT_METHOD,
        kw_only=False,
    )
    always: list[str] | None = declare(
        Names(
            "Outputs that must stay, whatever the data says.",
            question="Which outputs must stay, whatever the data says?",
            among=("outputs",),
        ),
        default=None,
    )


class RankingOptions(_Adaptive, _Ranking, Grid):
    procedure: str = declare(PROCEDURE, default="averaged")
    scale: bool = declare(
        Flag(
            "In the published procedure, divide each output by its standard deviation.", expert=True
        ),
        default=True,
    )
    solver: str = declare(SOLVER, default="native")
    quantiles: int = declare(
        Count("The number of points along each input.", 2, 10_000, expert=True), default=10
    )
    permutations: int = declare(
        Count("How often each input is shuffled.", 1, 10_000, expert=True), default=1
    )
    hold_gamma: bool = declare(
        Flag("Hold γ, as the paper prints its formula.", expert=True), default=False
    )
    resamples: int = declare(Count("How many resamples.", 1, 100_000, expert=True), default=100)
    penalty: str = declare(PENALTY, default="group")
    rts: str = declare(RETURNS_TO_SCALE, default="vrs")
    orientation: str = declare(
        Choice("What a unit is asked to change.", SIDES, question="What should a unit change?"),
        default="output",
    )
    alpha: float = declare(Number("The significance level.", expert=True), default=0.05)
    threshold: float = declare(
        Number("The ratio of two scores that counts as a change.", 1, 100, expert=True), default=1.1
    )
    share: float = declare(
        Number("The share of units that may change so by chance.", expert=True), default=0.15
    )
    start: list[str] | None = declare(
        Names(
            "The inputs that are known to belong.",
            question="Which inputs are known to belong?",
            among=("inputs",),
        ),
        default=None,
    )

    # The side that is ranked, and the model that `analyse` scores under.
    side: Side = INPUTS
    scoring: Any = None

    def uses(self, name: str) -> bool:
        # The other methods are free of units anyway.
        return name == "scale" or super().uses(name)


class LassoOptions(_Adaptive, Seeded):
    penalty: str = declare(PENALTY, default="group", kw_only=False)
    period: Any = declare(PERIOD, default=None)
    k: int | None = declare(
        Count(
            "Keep so many inputs. By default, cross-validation decides.",
            question="How many inputs should stay?",
        ),
        default=None,
    )
    n_lambdas: int = declare(
        Count("How many penalties to try.", 2, 500, expert=True), default=DEFAULT_LAMBDAS
    )
    lambdas: float | Sequence[float] | None = declare(
        Numbers("Penalties of your own, for standardised data.", 1e-8, 1e12, expert=True),
        default=None,
    )
    cv: int = declare(
        Count("The number of cross-validation folds.", 2, 100, expert=True), default=5
    )
