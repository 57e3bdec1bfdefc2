"""What a table of scores means, in plain sentences."""

import numpy as np
import pandas as pd

from frontrank.core.messages import Aside, Caution, phrase
from frontrank.data.dataset import Dataset
from frontrank.units.model import Model
from frontrank.units.scoring import Scores

BEYOND = ["super-efficient", "infeasible"]
LEADING = ["efficient", "weakly efficient", *BEYOND]
REMEDY = "Add units, or drop or merge variables; ranking the inputs shows which matter least."


def score_findings(model: Model, data: Dataset, table: pd.DataFrame) -> list[str]:
    status, names = table["status"], data.row_names
    leaders, is_inside = status.isin(LEADING), (status == "inefficient").to_numpy()
    findings = ["No unit is on the frontier."]
    if count := leaders.sum():
        place = "on or beyond" if status.isin(BEYOND).any() else "on"
        verb = "is" if count == 1 else "are"
        frontier = "their group's frontier" if model.by_group else "the frontier"
        findings = [
            f"{count:,} of {len(table):,} {noun(data)} {verb} {place} {frontier}: "
            f"{data.describe_rows(leaders)}."
        ]
    if is_inside.any():
        inside = table["score"].to_numpy()[is_inside]
        worst = np.argmax(model.measure.shortfall(inside))
        findings.append(
            "Inside the frontier, the median unit could "
            f"{model.measure.gain(float(np.median(inside)), data)}. Furthest from it is "
            f"{names[is_inside][worst]}, with a score of {inside[worst]:.3f}."
        )
    return findings + status_findings(model, data, table)


def status_findings(model: Model, data: Dataset, table: pd.DataFrame) -> list[str]:
    wording = model.measure.wording(data)
    others = "the other units" if model.leave_out else "the reference units"
    meanings = {
        "weakly efficient": Aside("On the frontier, but able to improve single inputs or outputs"),
        "infeasible": f"Infeasible (score inf), as {wording.infeasible.format(others=others)}",
        "unbounded": Caution(
            "Unbounded (score inf), as a unit makes output from no input and ",
            phrase("may be scaled up at will, which {rts='vrs'} rules out"),
        ),
        "undefined": f"Without a score, as {wording.undefined}",
    }
    return [
        meaning + f": {data.describe_rows(rows)}."
        for status, meaning in meanings.items()
        if (rows := table["status"] == status).any()
    ]


def noun(data: Dataset) -> str:
    return ("unit" if data.periods is None else "row") + "s" * (len(data) != 1)


def group_name(group: object) -> str:
    """A bare number would read as an amount."""
    return str(group) if any(map(str.isalpha, str(group))) else f"group {group}"


def finite(scores: pd.Series) -> pd.Series:
    return scores.where(np.isfinite(scores))


def share_on_frontier(table: pd.DataFrame) -> float:
    return float(table["status"].isin(LEADING).mean())


def too_few_units(data: Dataset, units: int, where: str) -> list[str]:
    inputs, outputs = len(data.input_names) + len(data.bad), len(data.output_names)
    if units >= (needed := max(inputs * outputs, 3 * (inputs + outputs))):
        return []
    return [
        Caution(
            f"Too few units: {units}{where} for {inputs + outputs} inputs and outputs, where a "
            f"common rule of thumb asks for at least {needed}. Many will look efficient only "
            f"because nothing is comparable with them. {REMEDY}"
        )
    ]


def within_what(model: Model) -> str:
    """Which rows share a frontier, where not all do."""
    return " in a group" if model.by_group else " in a period" * (model.frontier != "pooled")


def sample_findings(scores: Scores, frontier_share: float) -> list[str]:
    """Warn where the reference units cannot carry the model."""
    model, reference = scores.model, scores.reference
    where = within_what(model) * (len(scores.spans) > 1)
    findings = too_few_units(reference, min(len(span.known) for span in scores.spans), where)
    if not findings and frontier_share > 1 / 2:
        findings.append(
            f"With {frontier_share:.0%} of units on the frontier, there are too few units for so "
            f"many variables to tell them well apart. {REMEDY}"
        )
    if (rts := model.technology.rts) != "vrs" and (
        losses := (reference.outputs < 0).any(axis=1)
    ).any():
        findings.append(
            f"There are negative outputs for {reference.describe_rows(losses)}. "
            + phrase(
                "Under {rts=} a peer may be rescaled, and its losses with it, so their scores "
                "say little; {rts='vrs'} does not depend on where an output's zero lies.",
                rts=rts,
            )
        )
    from_nothing = reference.makes_from_nothing
    if from_nothing.any() and model.measure.orientation == "input":
        findings.append(
            f"Output is made from no input at all by "
            f"{reference.describe_rows(from_nothing)}, so "
            "any unit that this output can match scores 0. Check that the zeros are not gaps."
        )
    return [*map(Caution, findings)]
