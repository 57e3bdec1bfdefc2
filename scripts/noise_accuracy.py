"""How often the models with noise reject at the 5% level, and how often their intervals hold.

Run: python scripts/noise_accuracy.py [REPLICATIONS] [a word in the names of the designs to run]
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2
from tabulate import tabulate

import frontrank as fr

YEARS = 5
SAME_SLOPES = "same slopes within and across units"
DESIGNS: dict[str, dict[str, Any]] = {
    "sfa, 25 units": {"rows": 25},
    "sfa, 100": {"rows": 100},
    "sfa, 100, translog": {"rows": 100, "form": "translog"},
    "sfa, 400": {"rows": 400},
    "sfa, 100, context": {"rows": 100, "has_context": True},
    "sfa, 30 × 5 years": {"rows": 150, "is_panel": True},
    "sfa, 30 × 5 years, one input swings": {"rows": 150, "is_panel": True, "swing": 0.2},
    "sfa, 30 × 5 years, noise lasts too": {"rows": 150, "is_panel": True, "effect": 0.1},
    "stoned, 30": {"rows": 30, "model": "stoned"},
    "stoned, 100": {"rows": 100, "model": "stoned"},
    "consensus, 100, context": {"rows": 100, "model": "consensus", "has_context": True},
    "consensus, 30 × 5 years": {"rows": 150, "model": "consensus", "is_panel": True},
    **{
        f"{model}, 30 × 5 years, {name}": {
            "rows": 150,
            "model": model,
            "is_panel": True,
            "lasts": lasts,
        }
        for name, lasts in (("passing", 0.0), ("half passing", 0.5))
        for model in ("sfa", "consensus")
    },
} | {
    f"{model}, 100, other law: {law}": {"rows": 100, "model": model, "law": law}
    for law in ("log-normal", "two camps")
    for model in ("sfa", "consensus")
}
# On a scale of 1. No model knows the second, and only consensus has laws like the third.
LAWS = {
    "half-normal": lambda rng, rows: np.abs(rng.normal(size=rows)),
    "log-normal": lambda rng, rows: rng.lognormal(-0.5, 0.7, rows),
    "two camps": lambda rng, rows: np.abs(rng.normal(1.5 * (rng.random(rows) < 0.4), 0.3)),
}


def run(
    seed: int,
    scale: float,
    rows: int,
    model: str = "sfa",
    has_context: bool = False,
    is_panel: bool = False,
    lasts: float = 1.0,
    law: str = "half-normal",
    swing: float = 0.0,
    effect: float = 0.0,
    **options: Any,
) -> dict[str, float]:
    """Three correlated inputs, constant returns and noise of 0.15.

    In a panel, the share `lasts` of inefficiency's variance lasts.
    With a `swing`, inputs last, but the first is seen with so much noise each year.
    An `effect` is the deviation of further noise, which lasts.
    """
    rng = np.random.default_rng([seed, rows])
    X = pd.DataFrame(np.exp(rng.normal(0, 0.5, (rows, 3)) + rng.normal(0, 1, (rows, 1))))
    context = rng.normal(size=rows)
    u = scale * LAWS[law](rng, rows) * np.exp(0.3 * context * has_context)
    if is_panel:
        X.index = pd.MultiIndex.from_product([range(rows // YEARS), range(YEARS)], names=[*"it"])
        lasting = scale * LAWS[law](rng, rows // YEARS).repeat(YEARS)
        u, options["period"] = lasts**0.5 * lasting + (1 - lasts) ** 0.5 * u, "t"
    if swing:
        X[:] = X.to_numpy()[::YEARS].repeat(YEARS, axis=0)
    if has_context:
        options["context"] = context
    y = np.exp(np.log(X) @ [0.5, 0.3, 0.2] + rng.normal(0, 0.15, rows) - u)
    X[0] *= rng.lognormal(0, swing, rows)
    y *= rng.lognormal(0, effect, rows // YEARS).repeat(YEARS)
    result = fr.efficiency(X, y, model, orientation="output", slacks=False, n_jobs=1, **options)
    table, found = result.table, {}
    if (tests := result.details.get("tests")) is not None:
        found = (tests.set_index("hypothesis")["p_value"] <= 0.05).to_dict()
    if model == "sfa" and not has_context and not is_panel:
        found["likelihood ratio"] = result.settings["likelihood_ratio"] > chi2.isf(0.1, 1)
    ranks = pd.Series(u).groupby(np.arange(rows) % YEARS * is_panel).rank()
    found["coverage"] = ((table["lower"] <= np.exp(u)) & (np.exp(u) <= table["upper"])).mean()
    found["ranks"] = ((table["rank_best"] <= ranks) & (ranks <= table["rank_worst"])).mean()
    for column in ("score", "averaged"):
        found[column] = np.abs(1 / table[column] - np.exp(-u)).mean()
    return found


def main(replications: int, word: str) -> None:
    lines = []
    for name, design in DESIGNS.items():
        if word not in name:
            continue
        nulls = (
            0
            if {"law", "swing", "lasts", "effect"} & {*design} or "consensus" in name
            else replications
        )
        null, real = (
            pd.DataFrame([run(seed, scale, **design) for seed in range(count)]).mean()
            for scale, count in ((0.0, nulls), (0.3, replications // 4))
        )
        shape = real.reindex(
            ["constant returns to scale", "Cobb-Douglas, against translog", SAME_SLOPES]
        )
        sizes = null.reindex(["no inefficiency", "likelihood ratio"])
        shares = [
            *sizes,
            real.get("no inefficiency", np.nan),
            *shape,
            real["coverage"],
            real["ranks"],
        ]
        lines.append([name, *(100 * np.array(shares)).round(1), *real[["score", "averaged"]]])
    headers = [
        "size",
        "size of LR",
        "power",
        "size, returns",
        "form",
        "slopes",
        "coverage",
        "of ranks",
    ]
    print(tabulate(lines, ["", *headers, "error", "averaged"], tablefmt="github", floatfmt=".3g"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000, " ".join(sys.argv[2:]))
