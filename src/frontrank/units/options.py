"""The models and measures, and the options of `efficiency` and `rank_units`."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from frontrank.core.errors import DataError
from frontrank.core.kinds import Choice, Count, Flag, Number, Option, as_list, as_pairs
from frontrank.core.messages import listing, phrase
from frontrank.core.options import Options, Seeded, declare
from frontrank.core.registry import Entry, Pick
from frontrank.data.roles import BAD, FIXED, GROUP, PERIOD, PRICES, OtherTable
from frontrank.frontiers.svf.options import GRID, Grid
from frontrank.units import noise_options as noisy

_HULL = ("rts", "solver")
MODELS = {
    "dea": Entry("frontrank.units.technologies.hulls:Dea", "Blends of the best units.", _HULL),
    "fdh": Entry("frontrank.units.technologies.hulls:Fdh", "Single real units only.", _HULL),
    "svf": Entry(
        "frontrank.units.technologies.fitted:Svf",
        "A fitted form of fdh that overfits less.",
        (*_HULL, *GRID),
    ),
    "csvf": Entry(
        "frontrank.units.technologies.fitted:Csvf",
        "A fitted form of dea that overfits less.",
        (*_HULL, *GRID),
    ),
    "sfa": Entry(
        "frontrank.units.technologies.sfa:Sfa",
        "A stochastic frontier: a formula, with noise around it.",
        ("rts", "orientation", "trend", "form", "second_order", "inefficiency", "panel"),
    ),
    "stoned": Entry(
        "frontrank.units.technologies.stoned:Stoned",
        "A convex frontier of any shape, with noise around it.",
        ("rts", "orientation", "trend", "inefficiency", "noise"),
    ),
    "consensus": Entry(
        "frontrank.units.technologies.consensus:Consensus",
        "Frontiers of many shapes, averaged. It learns how much is noise.",
        ("rts", "orientation", "trend"),
    ),
    "order-m": Entry(
        "frontrank.units.technologies.partial:OrderM",
        "The best of a few rivals, which outliers move little.",
        ("rts", "m"),
    ),
    "order-alpha": Entry(
        "frontrank.units.technologies.partial:OrderAlpha",
        "A quantile of the rivals, which outliers move little.",
        ("rts", "alpha"),
    ),
}
# Those whose options `rank_units` declares.
RANKED_MODELS = {name: each for name, each in MODELS.items() if not {*GRID} & {*each.takes}}


def _measure(target: str, summary: str) -> Entry:
    return Entry(f"frontrank.units.measures.{target}", summary, ("orientation",))


MEASURES = {
    "radial": Entry(
        "frontrank.units.measures.radial:Radial",
        "All inputs, or all outputs, change by one factor.",
        ("orientation", "weight_limits"),
    ),
    "directional": Entry(
        "frontrank.units.measures.directional:Directional",
        "Inputs fall and outputs rise along a direction.",
        ("orientation", "direction", "disposability", "weight_limits"),
    ),
    "hyperbolic": _measure("hyperbolic:Hyperbolic", "Inputs fall and outputs rise by one factor."),
    "sbm": _measure("sbm:Sbm", "Slacks-based: each column changes by its own share; 1 is best."),
    "additive": _measure("additive:Additive", "The sum of the slacks; 0 is best."),
    "ram": _measure("ram:Ram", "Range-adjusted slacks; 1 is best. Takes negative data."),
    "cost": _measure("cost:Cost", "The least cost over the actual one. Needs prices."),
    "revenue": _measure("revenue:Revenue", "The most revenue over the actual one. Needs prices."),
    "profit": _measure("profit:Profit", "The profit forgone; 0 is best. Needs prices."),
}
# Those that each measure can take. The first replaces the default, where that is not among them.
ORIENTATIONS = {
    "radial": ("input", "output"),
    "directional": ("directional", "both"),
    "sbm": ("input", "output", "both"),
    "cost": ("input",),
    "revenue": ("output",),
}

SCALE_WORDS = {"crs": "constant", "vrs": "variable", "drs": "decreasing", "irs": "increasing"}
RETURNS_TO_SCALE = Choice(
    "Returns to scale: does doubling the inputs double the outputs?",
    {
        "crs": "Constant. Yes, so units of all sizes are compared.",
        "vrs": "Variable. Not always, so each unit is compared with units of about its size.",
        "drs": "Decreasing. A good unit can be copied smaller, but not larger.",
        "irs": "Increasing. It can be copied larger, but not smaller.",
    },
    {"ccr": "crs", "bcc": "vrs", "nirs": "drs", "ndrs": "irs"},
    question="Does doubling the inputs double the outputs?",
)
SIDES = {
    "input": "Use less for the same outputs. 0.8 means that 80% of its inputs would do.",
    "output": "Make more from the same inputs. 1.25 means 25% more.",
}
ORIENTATION = Choice(
    "What a unit is asked to change.",
    SIDES
    | {
        "directional": "Both at once; 0 is best. Takes negative data.",
        "both": "Every input and output, each as far as it can. For the measure sbm.",
    },
    question="What should a unit change?",
)
SOLVER = Choice(
    "What solves the linear programs. All give the same scores.",
    dict.fromkeys(["native", "highs", "gurobi"], ""),
    expert=True,
)
FRONTIER = Choice(
    "In a panel, the rows that set a period's frontier.",
    {
        "own": "Those of that period.",
        "pooled": "Those of all periods.",
        "sequential": "Those of that period and of the earlier ones.",
    },
    question="Which rows set a period's frontier?",
    asked=lambda given: "period" in given,
)
ANY_FRONTIER = Choice(
    f"{FRONTIER.help} By default its own, and for sfa and consensus a shifting one.",
    {**FRONTIER.choices, "shifting": "Those of all periods, moving with time; needs noise."},
    question=FRONTIER.question,
    asked=FRONTIER.asked,
)
DISPOSABILITY = Choice(
    "How bad outputs are modelled.",
    {
        "weak": "They come with the good outputs, and fall only with them.",
        "strong": "They are limits, as inputs are.",
    },
    expert=True,
    asked=lambda given: "bad" in given,
)
INTERVAL = Choice(
    "How the bootstrap finds its intervals.",
    {
        "calibrated": "From worlds in which DEA finds what it finds in your table.",
        "simar-wilson": "As Simar and Wilson published it. They hold less often than stated.",
    },
    expert=True,
)
CONFIDENCE = Number("The level of the intervals.", expert=True)
SIGN_RULES = {"sum": "Its loadings add up to more than 0.", "majority": "Most are positive."}


class Direction(Choice):
    """A rule, or an amount for each column by name."""

    takes_amounts = True

    def checked(self, name: str, value: Any) -> Any:
        if isinstance(value, str):
            return super().checked(name, value)
        if not hasattr(value, "items"):
            raise DataError(
                phrase(
                    "A direction's amounts need their columns' names, as in {direction=}. "
                    "Or choose from: {rules}.",
                    direction={"staff": 1},
                    rules=", ".join(self.choices),
                )
            )
        return dict(value.items())

    def parsed(self, name: str, texts: Sequence[str]) -> Any:
        return as_pairs(name, texts, "staff=1,visits=50") if "=" in texts[-1] else texts[-1]

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [super().schema(), {"type": "object"}]}


class Ratios(Option):
    """For each pair of columns, a lower and an upper bound. None leaves a side open."""

    placeholder = "A/B=LOW:HIGH"

    def checked(self, name: str, value: Any) -> Any:
        if not isinstance(value, Mapping):
            example = {"doctors/nurses": [1.5, 3]}
            raise DataError(
                phrase("Limits go by pair, as in {weight_limits=}.", weight_limits=example)
            )
        return {self._pair(name, key): self._bounds(key, each) for key, each in value.items()}

    def parsed(self, name: str, texts: Sequence[str]) -> Any:
        return as_pairs(name, texts, "doctors/nurses=1.5:3")

    def schema(self) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": {"type": ["array", "string"]}}

    def _pair(self, name: str, key: Any) -> Any:
        if isinstance(key, tuple) and len(key) == 2:
            return tuple(map(str, key))
        if isinstance(key, str) and "/" in key:
            return key
        raise DataError(name + f" needs pairs of columns, such as doctors/nurses; not {key!r}.")

    def _bounds(self, key: Any, given: Any) -> tuple[float, float]:
        bounds = given.split(":") if isinstance(given, str) else as_list(given)
        with suppress(TypeError, ValueError):
            low, high = (
                float(each if each not in (None, "") else open_end)
                for each, open_end in zip(bounds, (0, math.inf), strict=True)
            )
            if 0 <= low <= high and low < math.inf and high > 0:
                return low, high
        raise DataError(
            f"The limits on {key!r} must be two numbers of at least 0, the lower first and the "
            f"upper above 0, such as 1.5:3; not {given!r}."
        )


MEASURE = Pick(
    "How the distance is measured.", MEASURES, question="How is the distance to the best measured?"
)
DIRECTION = Direction(
    "The step towards the frontier: a rule, or an amount for each column by name.",
    {
        "own": "The unit's own values; the default.",
        "outputs": "Its own good and bad outputs; inputs stay.",
        "range": "The gap to the best value of any unit.",
        "mean": "The columns' mean sizes.",
    },
    question="In which direction?",
)
REFERENCE = OtherTable(
    "Other units that set the frontier, with the same columns: (X, y), (X, y, bad) or a file.",
    question="Should another file's units set the frontier?",
    expert=True,
)
WEIGHT_LIMITS = Ratios(
    "The least and the most that one unit of a column is worth in another's.",
    expert=True,
    question="Are there limits on the weights?",
)


def settle_measure(options: Any) -> None:
    """Bring the measure, the orientation and the model into line, or refuse them."""
    # The directional distance answers to both names.
    if (options.measure, options.orientation) == ("radial", "directional"):
        options._set("measure", "directional")
    measure, orientation = options.measure, options.orientation
    allowed = ORIENTATIONS.get(measure, ("both",))
    if orientation not in (*allowed, "input"):
        raise DataError(
            phrase(
                "{measure=} has no {orientation=}. Leave that out, or use {others}.",
                measure=measure,
                orientation=orientation,
                others=listing(
                    [
                        phrase("{measure=}", measure=name)
                        for name, each in ORIENTATIONS.items()
                        if orientation in each
                    ],
                    last="or",
                ),
            )
        )
    if "input" not in allowed:
        options._set("orientation", allowed[0])
    if measure == "directional" and getattr(options, "model", "") == "fdh":
        options._set("disposability", "strong")  # it never rescales a peer


class ModelOptions(Seeded):
    """What scores and orders of units share."""

    model: str = declare(
        Pick(
            "What each unit is compared with.",
            RANKED_MODELS,
            question="What is each unit compared with?",
        ),
        default="dea",
    )
    rts: str = declare(RETURNS_TO_SCALE, default="vrs")
    orientation: str = declare(ORIENTATION, default="input")
    measure: str = declare(MEASURE, default="radial")
    direction: str | Mapping[str, float] | None = declare(DIRECTION, default=None)
    weight_limits: Any = declare(WEIGHT_LIMITS, default=None)
    prices: Any = declare(PRICES, default=None)
    group: Any = declare(GROUP, default=None)
    period: Any = declare(PERIOD, default=None)
    frontier: str = declare(ANY_FRONTIER, default=None)
    fixed: Any = declare(FIXED, default=None)
    bad: Any = declare(BAD, default=None)
    disposability: str = declare(DISPOSABILITY, default="weak")
    context: Any = declare(noisy.CONTEXT, default=None)
    form: str = declare(noisy.FORM, default="cobb-douglas")
    second_order: list[str] | None = declare(noisy.SECOND_ORDER, default=None)
    inefficiency: str | None = declare(noisy.INEFFICIENCY, default=None)
    panel: str | None = declare(noisy.PANEL, default=None)
    noise: str = declare(noisy.NOISE, default="multiplicative")
    m: int = declare(noisy.DRAWS, default=25)
    alpha: float = declare(noisy.ALPHA, default=0.95)


class ScoringOptions(ModelOptions, Grid):
    model: str = declare(
        Pick(
            "What each unit is compared with.", MODELS, question="What is each unit compared with?"
        ),
        default="dea",
        kw_only=False,
    )
    rts: str = declare(RETURNS_TO_SCALE, default="vrs", kw_only=False)
    orientation: str = declare(ORIENTATION, default="input", kw_only=False)
    super_efficiency: bool = declare(
        Flag("Score each unit without itself, to order the best."), default=False, kw_only=False
    )
    reference: Any = declare(
        REFERENCE,
        default=None,
    )
    slacks: bool = declare(Flag("Find peers, targets and slacks.", expert=True), default=True)
    scale_efficiency: bool = declare(
        Flag("Also show what each unit loses through its size."), default=False
    )
    bootstrap: int = declare(
        Count(
            "Resample so often, say 2000 times, for corrected scores and intervals.",
            least=0,
            question="How many resamples, for intervals?",
        ),
        default=0,
    )
    interval: str = declare(INTERVAL, default="calibrated")
    confidence: float = declare(CONFIDENCE, default=0.95)
    solver: str = declare(SOLVER, default="native")

    def __post_init__(self) -> None:
        super().__post_init__()
        settle_measure(self)
        if self.frontier is None:
            self._set("frontier", "shifting" if self.model in ("sfa", "consensus") else "own")
        if self.panel in ("decay", "constant") and self.frontier in ("own", "sequential"):
            raise DataError(
                phrase(
                    "{panel=} follows each unit through all periods, so it needs "
                    "{frontier='shifting'} or {frontier='pooled'}.",
                    panel=self.panel,
                )
            )

    @property
    def trend(self) -> bool:
        return self.frontier == "shifting"


class _Method(Options):
    """Apart, so that it comes before the model's options."""

    method: str = declare(
        Choice(
            "How to order the units.",
            {
                "super": "By efficiency against all other units.",
                "pca": "By principal components of the ratios of outputs to inputs.",
                "cross": "By the mean of the ratings that all units give with their own weights.",
                "score": "By the scores of a fitted model; the default with one.",
            },
            question="How are the units put in order?",
        ),
        default="super",
        kw_only=False,
    )


class UnitRankingOptions(ModelOptions, _Method):
    confidence: float = declare(CONFIDENCE, default=0.95)
    goal: str = declare(
        Choice(
            "In cross-efficiency, which of its best weights a unit rates the others with.",
            {"benevolent": "Those that favour them most.", "aggressive": "Least."},
            question="With which of its best weights does a unit rate the others?",
            asked=lambda given: given.get("method") == "cross",
        ),
        default="benevolent",
    )
    components: int | None = declare(
        Count(
            "How many principal components; by default, enough for 90%.",
            expert=True,
            asked=lambda given: given.get("method") == "pca",
        ),
        default=None,
    )
    sign_rule: str = declare(
        Choice(
            "Which way a principal component is turned.",
            SIGN_RULES,
            expert=True,
            asked=lambda given: given.get("method") == "pca",
        ),
        default="sum",
    )
    solver: str = declare(SOLVER, default="native")

    def __post_init__(self) -> None:
        super().__post_init__()
        settle_measure(self)
        if self.method == "super" and self.model not in ("dea", "fdh"):
            self._set("method", "score")
        if self.method == "score" and self.model in ("dea", "fdh"):
            raise DataError(
                phrase(
                    "{model=} ties all units on its frontier. Use {method='super'}, or for example "
                    "{model='sfa'}.",
                    model=self.model,
                )
            )
        if self.method in ("pca", "cross") and self.model != "dea":
            raise DataError(
                phrase("{method=} takes no {model=}.", method=self.method, model=self.model)
            )
        if self.goal == "aggressive" and self.method != "cross":
            raise DataError(phrase("{goal='aggressive'} applies only to {method='cross'}."))
