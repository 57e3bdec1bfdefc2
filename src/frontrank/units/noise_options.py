"""The options of the models that allow for noise or outliers."""

from numbers import Real
from typing import Any

from frontrank.core.kinds import Choice, Count, Names, Number
from frontrank.data.roles import Columns

FORM = Choice(
    "The frontier's shape, in the logarithms of all columns.",
    {
        "cobb-douglas": "Straight: each column has one elasticity.",
        "translog": "Curved, by squares and products. It needs more units.",
    },
    {"cd": "cobb-douglas", "tl": "translog"},
    question="What shape has the frontier?",
)
SECOND_ORDER = Names(
    "Give squares and products to these columns alone.", expert=True, among=("inputs", "outputs")
)
INEFFICIENCY = Choice(
    "The law of inefficiency. By default half-normal, and with context truncated-normal.",
    {
        "half-normal": "Most units are near the frontier.",
        "exponential": "More are near it, and a few are very far.",
        "truncated-normal": "Most may lie some way inside. It needs many units.",
    },
    {"hnormal": "half-normal", "tnormal": "truncated-normal"},
    expert=True,
)
PANEL = Choice(
    "How a unit's inefficiency goes on from period to period. By default the table decides, "
    "where the frontier is shifting and there is no context; otherwise it is independent.",
    {
        "decay": "It lasts, and shrinks or grows at one rate (Battese and Coelli 1992).",
        "constant": "It lasts unchanged.",
        "independent": "Each row has its own; with context, Battese and Coelli (1995).",
    },
    {"bc92": "decay", "bc95": "independent"},
    question="Does a unit's inefficiency last?",
    asked=lambda given: "period" in given,
)
CONTEXT = Columns("Circumstances that are no inputs, for a model with noise.", role="Context")
NOISE = Choice(
    "How noise and inefficiency grow with a unit's size.",
    {
        "multiplicative": "In proportion: least squares on logarithms.",
        "relative": "In proportion: least squares on shares of the actual amount.",
        "additive": "Not at all. Only for units of about one size.",
    },
    expert=True,
)
DRAWS = Count(
    "So many rivals are drawn for each unit; with more, the frontier nears that of fdh.",
    question="How many rivals are drawn?",
)


class Level(Number):
    """Above 0, and up to 1."""

    def checked(self, name: str, value: Any) -> Any:
        return 1.0 if isinstance(value, Real) and value == 1 else super().checked(name, value)

    def schema(self) -> dict[str, Any]:
        return {"type": "number", "exclusiveMinimum": 0, "maximum": 1}


ALPHA = Level("The share of rivals that the frontier does as well as; 1 gives that of fdh.")
