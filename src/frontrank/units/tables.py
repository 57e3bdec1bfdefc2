"""Peers, targets, slacks and multipliers as tables under the user's own names."""

from typing import Any

import numpy as np
import pandas as pd

from frontrank.core.arrays import Floats
from frontrank.data.dataset import Dataset
from frontrank.data.source import unused
from frontrank.output.document import Table
from frontrank.units.addition import Addition
from frontrank.units.measures.slack_sums import SlackSum
from frontrank.units.peers import PeerLinks
from frontrank.units.savings import savings, savings_findings, total_savings
from frontrank.units.scoring import Scores


def target_tables(scores: Scores, data: Dataset, statuses: Any) -> Addition:
    if (details := scores.details) is None:
        return Addition()
    totals = total_savings(data, details.targets, statuses)
    findings = savings_findings(data, totals.rows, scores.model.measure.orientation)
    tables = [
        Table(
            "targets",
            _wide(details.targets, data),
            "The inputs and outputs with which each unit would be efficient.",
        ),
        savings(data, details.targets),
        totals,
    ]
    if scores.model.technology.has_slacks:
        caption = "What could still be saved of an input, or added to an output"
        caption += "." if isinstance(scores.model.measure, SlackSum) else ", beyond the score."
        tables.append(Table("slacks", _wide(details.slacks, data), caption, technical=True))
    if details.multipliers is not None:
        caption = "The weights on inputs and outputs under which each unit scores best."
        tables.append(
            Table("multipliers", _wide(details.multipliers, data), caption, technical=True)
        )
    return Addition(findings=findings, tables=tables)


def with_peers(
    targets: Addition,
    links: PeerLinks | None,
    data: Dataset,
    reference: Dataset,
    influence: Floats | None,
) -> Addition:
    if links is None:
        return targets
    peers, benchmarks = _peer_tables(links, data, reference, influence)
    findings = [
        f"The unit that others are most often compared with is {name}, a peer of {count:,}."
        for name, count in benchmarks.rows.groupby("unit", sort=False)["times_peer"]
        .sum()
        .nlargest(1)
        .items()
    ]
    return Addition(
        findings=[*targets.findings, *findings], tables=[peers, benchmarks, *targets.tables]
    )


def _peer_tables(
    links: PeerLinks, data: Dataset, reference: Dataset, influence: Floats | None
) -> tuple[Table, Table]:
    """One row for each unit and peer, and for each peer how many other units look to it."""
    unit, peer, weight, abated = links
    amounts = {"weight": weight} if abated is None else {"weight": weight, "abated": abated}
    other = (unit != peer) | (data is not reference)
    counts = np.bincount(peer[other], minlength=len(reference))
    totals = np.bincount(peer[other], weight[other], minlength=len(reference))
    used = np.flatnonzero(counts)
    used = used[np.lexsort([-totals[used], -counts[used]])]
    peer_labels = dict(zip(["peer", "peer_period"], reference.labels(peer).values(), strict=False))
    usage: dict[str, Any] = {"times_peer": counts[used], "total_weight": totals[used]}
    if influence is not None:
        usage["influence"] = influence[used]
    return (
        Table(
            "peers",
            pd.DataFrame({**data.labels(unit), **peer_labels, **amounts}),
            "The units on the frontier that each unit is compared with, and their weights."
            + " The abated part of a weight uses inputs and makes nothing." * ("abated" in amounts),
        ),
        Table(
            "benchmarks",
            pd.DataFrame(reference.labels(used) | usage),
            "The units on the frontier that others are compared with most often. Influence is how "
            "much the others' mean efficiency would rise without one.",
            technical=True,
        ),
    )


def _wide(values: Floats, data: Dataset) -> pd.DataFrame:
    """One row a unit and one column a variable; empty cells where a unit has no score."""
    names = data.variable_names
    columns = [*names, unused("intercept", names)][: values.shape[1]]
    table = pd.DataFrame(values + 0.0, columns=columns)  # adding zero turns -0.0 into 0.0
    for place, (name, labels) in enumerate(data.labels().items()):
        table.insert(place, unused(name, names), labels)
    return table
