"""One replication of a user's own table: rank its inputs under one seed."""

import json
from functools import cache
from typing import Any

from frontrank.core.files import user_path
from frontrank.data.dataset import Dataset
from frontrank.data.reading.reader import read_dataset
from frontrank.studies.own.running import ranking_keywords
from frontrank.studies.ranking.replication import as_json
from frontrank.variables.rank import rank_inputs


def replicate(settings: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    data = read_source(settings["source"])
    result = rank_inputs(
        data, random_state=seed, n_jobs=1, **ranking_keywords(settings["keywords"])
    )
    hyperparameters = as_json(result.hyperparameters)
    return [
        row | {"hyperparameters": hyperparameters}
        for row in result.table[["input", "rank", "score"]].to_dict("records")
    ]


def read_source(source: dict[str, Any]) -> Dataset:
    """The table of one entry of the config's `own_data.files`."""
    return _read_once(json.dumps(source), user_path(source["path"]).stat().st_mtime_ns)


@cache
def _read_once(source: str, modified: int) -> Dataset:
    keywords = json.loads(source)
    return read_dataset(keywords.pop("path"), **keywords, n_jobs=1)
