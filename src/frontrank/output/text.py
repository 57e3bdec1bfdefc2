"""Table cells as people read them, in the terminal and on the page."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from frontrank.core.messages import listing
from frontrank.data.reading.cells import cell_text
from frontrank.data.source import Source

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def without_controls(text: str) -> str:
    """XML has no way to hold them."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)


def one_line(text: str) -> str:
    return " ".join(without_controls(text).split())


def data_facts(source: Source | None, settings: Mapping[str, Any]) -> dict[str, str]:
    """What stands under a title: the file, its rows, and its columns by role."""
    facts = {name.title(): str(settings[name]) for name in ("file", "sheet") if name in settings}
    if source is None:
        return facts
    facts["Data"] = source.extent
    for role in dict.fromkeys(source.roles.values()):
        names = [name for name, each in source.roles.items() if each == role]
        facts[role.capitalize() + "s" * (len(names) > 1 and role != "context")] = setting_text(
            names
        )
    return facts


def setting_text(value: Any) -> str:
    """A setting as people read it, without Python's brackets and quotes."""
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return ", ".join(f"{name}: {setting_text(each)}" for name, each in value.items())
    if pd.api.types.is_list_like(value):
        return listing(map(setting_text, value), most=100)
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def amount_text(value: float, layout: str = "") -> str:
    """One number on its own: by `layout`, or else with the digits that suit its size."""
    if math.isnan(value):
        return ""
    size = abs(value)
    if layout and size < 1e6:
        return format(value, layout)
    if size >= 1e15 or 0 < size < 0.001:
        return f"{value:.3g}"
    decimals = 0 if size >= 10_000 or value % 1 == 0 else 1 if size >= 100 else 2 + (size < 1)
    return f"{value:z,.{decimals}f}"


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "fiu"


def column_texts(column: pd.Series, thousands: str = "", most_decimals: int = 4) -> list[str]:
    """A column's numbers share their count of decimals, so that the digits line up."""
    if column.dtype.kind == "b":
        return ["yes" if cell else "no" for cell in column.fillna(False)]
    if column.dtype.kind != "f":
        return [_text(cell) for cell in column.tolist()]
    values = column.to_numpy(dtype=float, na_value=np.nan)
    finite = values[np.isfinite(values)]
    if finite.any() and np.abs(finite).max() < 0.005:
        return ["" if math.isnan(value) else f"{value:.2e}" if value else "0" for value in values]
    decimals = _decimals(finite, most_decimals)
    return [_number(value, decimals, thousands) for value in values.tolist()]


def number_format(column: pd.Series) -> str:
    """For a spreadsheet, which keeps all digits and shows these."""
    if column.dtype.kind != "f":
        return "General"
    values = column.to_numpy(dtype=float, na_value=np.nan)
    finite = values[np.isfinite(values)]
    if column.name == "p_value" or (finite.any() and np.abs(finite).max() < 0.005):
        return "General"
    is_percent = column.name == "percent" or str(column.name).endswith(" %")
    decimals = 1 if is_percent else _decimals(finite, 3)
    return "#,##0" + f".{'0' * decimals}" * bool(decimals)


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | tuple | np.ndarray):
        return ", ".join(map(_text, cell))
    return f"{cell:.6g}" if isinstance(cell, float) and not math.isnan(cell) else cell_text(cell)


def _decimals(finite: np.ndarray, most: int) -> int:
    """The `most` for scores and shares; fewer as the typical value grows."""
    sizes = np.abs(finite[finite != 0])
    if not len(sizes) or (sizes.max() > 1 and (finite.round() == finite).all()):
        return 0
    return int(np.clip(most - np.floor(np.log10(np.median(sizes))), 0, most))


def _number(value: float, decimals: int, thousands: str) -> str:
    if math.isnan(value):
        return ""
    # A p-value of 0.00002, or the smallest unit's input, must not read as zero.
    if 0 < abs(value) < 0.5 * 10.0**-decimals or abs(value) >= 1e15:
        return f"{value:.2g}"
    return f"{value:z{thousands}.{decimals}f}"
