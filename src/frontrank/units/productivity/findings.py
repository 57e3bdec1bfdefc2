"""Who improved, and why, in plain sentences."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from frontrank.core.arrays import Floats
from frontrank.core.messages import Caution, listing, phrase
from frontrank.data.dataset import Dataset
from frontrank.data.reading.cells import cell_text
from frontrank.units.findings import group_name
from frontrank.units.productivity.links import Links

# For a loss, and for a gain.
CAUSES = {
    "efficiency_change": ("by falling behind the frontier", "by catching up"),
    "technical_change": ("as the frontier moved back", "as the frontier moved"),
    "scale_change": ("through a worse size", "through a better size"),
}
NAMES = {
    "efficiency_change": "catching up with the frontier",
    "technical_change": "the frontier's own move",
    "scale_change": "size",
}
NAMED_UNITS = 3
# A slipped decimal is a factor of 10, less the real change; and it dwarfs the column's usual steps.
JUMP, USUAL_STEPS = np.log(4.5), 10


def percent(change: float) -> str:
    return f"{change - 1:+z.{2 if abs(change - 1) < 0.01 else 1}%}"


def headline(means: Mapping[str, float], periods: pd.DataFrame, links: Links) -> str:
    first, last, change = *map(cell_text, links.periods[[0, -1]].tolist()), means["change"]
    extent = f"From {'period ' * (first.isdigit() and len(first) < 4)}{first} to {last}"
    if np.isnan(change):
        return f"{extent}, no unit's change in productivity could be measured."
    sentence = f"{extent}, productivity changed by {percent(change)} for the average unit"
    if len(periods) > 1:
        total = periods["total_change"].iloc[-1]
        sentence += " in each period" + f", or {percent(total)} in all" * bool(np.isfinite(total))
    parts = [
        f"{percent(means[name])} from {words}"
        for name, words in NAMES.items()
        if name in means
        and np.isfinite(means[name])
        and (name != "scale_change" or means[name] != 1)
    ]
    if not parts:
        return sentence + "."
    return f"{sentence}. {'In each period, t' if len(periods) > 1 else 'T'}hat is {listing(parts)}."


def of_units(units: Mapping[str, Floats], names: pd.Index) -> list[str]:
    change, kinds = units["change"], [name for name in CAUSES if name in units]
    is_gain, is_loss = change > 1 + 1e-9, change < 1 - 1e-9
    logs = np.log([units[name] for name in kinds]) * np.where(is_gain, 1, -1)
    # No cause can be named where a part is unknown.
    cause = np.where(np.isnan(logs).any(axis=0), -1, np.nan_to_num(logs).argmax(axis=0))
    sentences = []
    for marked, is_better in ((is_gain, True), (is_loss, False)):
        if not marked.any():
            continue
        words = [CAUSES[name][is_better] for name in kinds]
        counts = np.bincount(cause[marked & (cause >= 0)], minlength=len(kinds))
        causes = listing(
            f"{counts[each]:,} mainly {words[each]}"
            for each in np.argsort(-counts, kind="stable")
            if counts[each]
        )
        rows = np.flatnonzero(marked)
        rows = rows[np.argsort(-np.abs(np.log(change[rows])), kind="stable")[:NAMED_UNITS]]
        reasons = [*(f", {each}" for each in words), ""]
        furthest = listing(
            f"{names[row]} ({percent(change[row])}{reasons[cause[row]]})" for row in rows
        )
        known = int(np.isfinite(change).sum())
        sentences.append(
            f"{marked.sum():,} of {known:,} unit{'s' * (known > 1)} "
            f"{'improved' if is_better else 'declined'}{f': {causes}' * bool(causes)}; "
            f"most in a period, on average: {furthest}."
        )
    return sentences


def of_periods(periods: pd.DataFrame) -> list[str]:
    change, names = periods["change"].to_numpy(), [*map(cell_text, periods["period"])]
    if np.isfinite(change).sum() < 3:
        return []
    best, worst = np.nanargmax(change), np.nanargmin(change)
    return [
        f"The best period was {names[best]} ({percent(change[best])}), and the worst "
        f"{names[worst]} ({percent(change[worst])})."
    ]


def of_groups(groups: pd.DataFrame) -> list[str]:
    known = groups.dropna(subset=["change", "gap_change"])
    changes = listing(
        f"{group_name(each.group)} {percent(each.change)} ({percent(each.gap_change)})"
        for each in known.sort_values("change", ascending=False).itertuples()
    )
    return [
        "Each group has its own frontiers, and common_change is against those of all groups. "
        "Their ratio, gap_change, is above 1 where the group's frontier gains on the common one."
        + f" The mean change in a period, and that of the gap: {changes}."
        * bool(changes)
    ]


def of_statuses(data: Dataset, links: Links, status: np.ndarray, frontier: str) -> list[str]:
    remedy = phrase(" With {frontier='pooled'}, no row lies beyond the frontier.")
    meanings = {
        "infeasible": (
            "a row lies where no move in this orientation meets the other period's frontier",
            remedy if frontier != "pooled" else "",
        ),
        "undefined": ("zeros leave a row without a level of productivity", ""),
    }
    sentences: list[str] = []
    for word, (reason, advice) in meanings.items():
        marked = np.zeros(len(data), bool)
        marked[links.later] = status == word
        if marked.any():
            sentences.append(
                Caution(
                    f"For {marked.sum():,} of {len(status):,} changes, some figures are empty "
                    f"({word}) and left out of the means, as {reason}: "
                    f"{data.describe_rows(marked)}.",
                    advice,
                )
            )
    return sentences


def of_the_panel(data: Dataset, links: Links) -> list[str]:
    sentences: list[str] = []
    rows = np.bincount(links.unit)
    if (rows < len(links.periods)).any():
        sentence = (
            f"{(rows < len(links.periods)).sum():,} of {len(rows):,} units miss some periods, so a "
            "frontier can also move because a leader comes or goes."
        )
        if (once := rows == 1).any():
            sentence += f" Seen once, and so without a change: {listing(links.units[once])}."
        if len(gaps := links.later[links.steps > 1]):
            sentence += (
                " After a gap, a row is compared with the unit's last one, which the column since "
                f"names. That holds for {listing(data.row_names[gaps])}."
            )
        sentences.append(sentence)
    if links.periods.dtype.kind == "i" and links.periods.max() < 10_000:  # not 202012, 202101
        lengths = np.diff(links.periods)
        if lengths.max() > lengths.min():
            at = lengths.argmax()
            sentences.append(
                Caution(
                    f"The periods are unevenly spaced: the step from {links.periods[at]} to "
                    f"{links.periods[at + 1]} counts as one, like any other."
                )
            )
    return [
        *sentences,
        "Amounts of money must be at constant prices, or inflation reads as change.",
    ]


def jumps(data: Dataset, links: Links) -> list[str]:
    """Cells that leap away from the unit's row before, while its other columns do not follow."""
    values = data.values
    with np.errstate(divide="ignore", invalid="ignore"):
        steps = np.log(values[links.later] / values[links.earlier])
    is_known = np.isfinite(steps)
    sizes = np.where(is_known, np.abs(steps), 0.0)
    if not (is_odd := sizes > JUMP).any():
        return []
    usual = [
        np.median(each[known]) if known.any() else 0.0
        for each, known in zip(sizes.T, is_known.T, strict=True)
    ]
    link, column = np.nonzero(is_odd & (sizes > USUAL_STEPS * np.array(usual)))
    cells: dict[tuple[int, int], str] = {}
    for each in np.argsort(-sizes[link, column], kind="stable")[:100]:
        earlier, later, place = links.earlier[link[each]], links.later[link[each]], column[each]
        others = np.delete(np.where(is_known[link[each]], steps[link[each]], 0.0), place)
        if abs(steps[link[each], place] - np.median(others)) <= JUMP:
            continue
        cells.setdefault(
            (links.unit[later], place),
            f"{data.variable_names[place]} goes from {values[earlier, place]:,.10g} for "
            f"{data.row_names[earlier]} to {values[later, place]:,.10g} in "
            f"{links.periods[links.time[later]]}",
        )
    if not cells:
        return []
    return [
        Caution(
            "Check the data, since one slipped decimal can move a whole frontier: "
            f"{listing(cells.values(), most=NAMED_UNITS)}."
        )
    ]
