"""Check the user's tables once, at the edge; below this, code sees a `Dataset`."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from frontrank.core.arrays import Floats
from frontrank.core.errors import DataError, blaming
from frontrank.core.kinds import as_list
from frontrank.core.messages import Caution, Message, Setting, listing, phrase, suggestion
from frontrank.core.options import Options
from frontrank.data.codes import coded_cells
from frontrank.data.dataset import Dataset
from frontrank.data.panels import PERIOD_LEVEL, describe_panel, time_levels
from frontrank.data.periods import in_order
from frontrank.data.roles import MISSING_CODES, roles_among

_NAMES = ("input_names", "output_names", "variable_names")


def dataset_for(options: Options, X: Any, y: Any, min_units: int = 1) -> Dataset:
    """The data of one analysis, which takes the roles that its options declare."""
    roles = roles_among(options)
    if not isinstance(X, Dataset):
        data = as_dataset(X, y, **roles)
    elif y is not None or any(given is not None for given in roles.values()):
        raise DataError("A Dataset already holds its outputs and roles, so give no others.")
    else:
        data = X
    for role in sorted(data.roles - roles.keys()):
        marks = "Leave that out or, where a header marks it, name the inputs and outputs yourself."
        remedies = {"period": "Give it the rows of one period.", "bad": marks, "fixed": marks}
        remedy = remedies.get(role, "Leave that out.")
        raise DataError("This analysis takes no " + Message(Setting(role)) + f". {remedy}")
    if len(data) < min_units:
        raise DataError(
            f"Too few units: the table has {len(data)}, and this needs at least {min_units}."
        )
    return data


def as_dataset(
    X: Any,
    y: Any,
    *,
    period: Any = None,
    group: Any = None,
    bad: Any = None,
    fixed: Any = None,
    context: Any = None,
    prices: Any = None,
    missing_codes: Any = None,
) -> Dataset:
    """Check inputs, outputs and further columns, and pair their rows by the index.

    Every analysis takes the result in place of `X` and `y`.

    Parameters
    ----------
    X, y : DataFrame, Series or array
        Inputs and outputs, one row a unit. Unnamed columns become x1, x2, … and y1, y2, …
    period, group : str or Series
        The name of an index level or of a column of `X`, or the values. The rest of the index
        names the unit. An index that plainly is (unit, year) needs no `period`.
    bad, context : DataFrame or Series
        Undesirable outputs; circumstances. Context in words becomes a 0/1 column for each word
        but the first.
    fixed : str or list of str
        The inputs and outputs that units cannot change.
    prices : DataFrame or dict
        By priced column, one number or each unit's own.
    missing_codes : list of numbers, or "none"
        The numbers to refuse as missing values. By default 9999, -999 and the like, where they
        stand apart from the rest.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> states = fr.load_example()
    >>> X, y = states[["employment", "highways"]], states["gross_product"]
    >>> fr.as_dataset(X, y, fixed="highways").roles
    {'fixed'}
    """
    if y is None:
        raise DataError("No outputs were given. Pass them as y.")
    inputs, outputs = as_frame(X, "input"), as_frame(y, "output")
    if not _is_labelled(X) and len(inputs) == len(outputs):
        inputs.index = outputs.index
    rows = inputs.index
    outputs = _paired(y, "output", rows)
    units, periods = _units_and_periods(inputs, period)
    groups = _labels(group, "group", inputs)
    named = [name for name in (period, group) if isinstance(name, str)]
    inputs = as_frame(inputs.drop(columns=named, errors="ignore"), "input")
    bads = pd.DataFrame() if bad is None else _paired(bad, "bad output", rows)
    _require_one_role({"an input": inputs, "an output": outputs, "a bad output": bads})
    data = Dataset(
        inputs=finite_values(inputs),
        outputs=finite_values(outputs),
        input_names=tuple(inputs.columns),
        output_names=tuple(outputs.columns),
        units=units,
        periods=None if periods is None else in_order(periods, units),
        groups=None if groups is None else pd.Categorical(groups).remove_unused_categories(),
        bad=_by_name(bads),
        context={} if context is None else _context(_paired(context, "context column", rows)),
        prices={} if prices is None else _prices(prices, rows),
        notes=() if period is not None else _notes_on_rows(units, periods),
    )
    if missing_codes is not None:
        missing_codes = MISSING_CODES.checked("missing_codes", missing_codes)
    elif _is_labelled(X):  # `read_table` passes on what it was told.
        missing_codes = X.attrs.get("missing_codes")
    _refuse_codes(data, missing_codes)
    fixed = [str(name) for name in as_list(fixed)]
    # A lone input may be a cost, whose parts have prices but no columns.
    is_cost = len({*data.input_names} - {*fixed}) == 1 < len(data.prices)
    priced = [] if is_cost and not {*data.prices} & {*data.variable_names} else [*data.prices]
    for role, names in {"fixed": fixed, "prices": priced}.items():
        require_variables(Message(Setting(role)), names, data.variable_names)
    if data.periods is not None and (twice := pd.DataFrame(data.labels()).duplicated()).any():
        raise DataError(
            f"There are several rows for {data.row_names[twice.argmax()]}. Give one row for each "
            "unit and period, and a name of its own to each unit."
        )
    return replace(data, fixed=tuple(name for name in data.variable_names if name in fixed))


def reference_for(data: Dataset, options: Any, scored: tuple[Any, ...]) -> Dataset | None:
    """The reference units, with the columns of `data`. Arrays have no names, so go by position."""
    if (given := options.reference) is None:
        return None
    if isinstance(given, Dataset):
        if any(getattr(given, each) != getattr(data, each) for each in _NAMES):
            raise DataError("The reference set must have the columns of the units to score.")
        return replace(given, fixed=data.fixed)
    sides, wanted = [], {"input": data.input_names, "output": data.output_names}
    if data.bad:
        wanted["bad output"], scored = tuple(data.bad), (*scored, scored[0])
    if not isinstance(given, tuple | list) or len(given) != len(wanted):
        parts = ", ".join(f"its {role}s" for role in wanted)
        raise DataError(
            f"The reference set must be a {'triple' if data.bad else 'pair'}: ({parts})."
        )
    for table, own, (role, names) in zip(given, scored, wanted.items(), strict=True):
        frame = as_frame(table, role)
        is_named = _is_labelled(table) and (
            own is None or isinstance(own, Dataset) or _is_labelled(own)
        )
        if not is_named and frame.shape[1] == len(names):
            frame.columns = list(names)
        if missing := [name for name in names if name not in frame.columns]:
            raise DataError(
                f"The reference set has no {role} {missing[0]!r}; it has {listing(frame.columns)}. "
                "Give it the same columns as the units to score."
            )
        sides.append(frame[list(names)])
    inputs, labels = as_frame(given[0], "input"), dict[str, Any]()
    for role in ("period", "group"):
        name = getattr(own := getattr(options, role), "name", own)
        if isinstance(name, str) and _levels_called(name, inputs.index):
            labels[role] = name
        elif isinstance(name, str) and name in inputs.columns and name not in data.input_names:
            labels[role] = inputs[name]
    with blaming("In the reference set"):
        bad = sides[2] if data.bad else None
        reference = as_dataset(*sides[:2], bad=bad, fixed=data.fixed, **labels)
        if not len(reference):
            raise DataError("There are no units.")
    return reference


def require_variables(setting: str, names: Any, known: list[str] | tuple[str, ...]) -> None:
    for name in names:
        if name not in known:
            raise DataError(
                setting + f" names {name!r}, which is no input or output.{suggestion(name, known)}"
            )


def as_frame(table: Any, role: str) -> pd.DataFrame:
    """A frame with distinct text column names. Unnamed ones become x1, x2, … or y1, y2, …"""
    try:
        frame = pd.DataFrame(table)
    except (TypeError, ValueError) as error:
        raise DataError(
            f"The {role}s must be a table with one row a unit, such as a DataFrame or an array."
        ) from error
    if frame.shape[1] == 0:
        raise DataError(f"No {role} columns were given. Name at least one.")
    if isinstance(frame.columns, pd.RangeIndex):
        letter = {"input": "x", "output": "y", "bad output": "b"}.get(role, "z")
        frame.columns = [f"{letter}{column + 1}" for column in frame.columns]
    frame.columns = [str(name) for name in frame.columns]
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise DataError(f"The {role} {repeated!r} appears twice. Remove or rename one of them.")
    return frame


def finite_values(frame: pd.DataFrame) -> Floats:
    """The frame's numbers; a cell that holds none is named by column and row."""
    values = np.empty(frame.shape)
    for position, (name, column) in enumerate(frame.items()):
        if column.dtype.kind in "mMc":
            raise DataError(f"Column {name!r} holds {column.dtype} values. Give plain numbers.")
        numbers = column if column.dtype.kind in "fiub" else _numbers_among(column)
        values[:, position] = numbers.to_numpy(dtype=float, na_value=np.nan)
        unusable = ~np.isfinite(values[:, position])
        if unusable.any():
            raise DataError(_describe_unusable(column[unusable]))
    return values


def _numbers_among(cells: pd.Series) -> pd.Series:
    """A column of True and False is one of 1 and 0, but among amounts they mark a gap."""
    is_truth = np.array([pd.api.types.is_bool(cell) for cell in cells], dtype=bool)
    numbers = pd.to_numeric(cells.astype(object), errors="coerce").astype(float)
    return numbers if is_truth.all() else numbers.mask(is_truth)


def _refuse_codes(data: Dataset, stated: Any) -> None:
    columns = zip(data.variable_names, data.values.T, strict=True)
    for name, column in [*columns, *data.context.items()]:
        if (is_code := coded_cells(column, stated)).any():
            raise DataError(
                f"The missing-value code {column[is_code][0]:.15g} stands in "
                f"{data.describe_cells(is_code[:, None], [name])}. Put numbers there, or leave "
                "those rows out. If it is a real amount, pass "
                + phrase("as_dataset(X, y, {missing_codes='none'}) in place of X and y.")
            )


def _describe_unusable(cells: pd.Series) -> str:
    first = cells.iloc[0]
    if np.all(pd.isna(first)):
        fault = "a missing value (NaN)"
    elif first in (np.inf, -np.inf):
        fault = "an infinite value"
    else:
        fault = f"the non-numeric value {first!r}"
    others = f" (also unusable: {listing(cells.index[1:], most=5)})" if len(cells) > 1 else ""
    return (
        f"Column {cells.name!r} has {fault} in row {cells.index[0]}{others}. "
        "Put a finite number there, or leave the row out."
    )


def _is_labelled(table: Any) -> bool:
    return isinstance(table, pd.DataFrame | pd.Series)


def _paired(table: Any, role: str, rows: pd.Index) -> pd.DataFrame:
    """The table under the inputs' rows. Pairing labelled rows by position would mix up units."""
    frame = as_frame(table, role)
    if len(frame) != len(rows):
        raise DataError(
            f"The inputs have {len(rows)} rows and the {role}s {len(frame)}. "
            "Give one row for each unit in both."
        )
    if not _is_labelled(table) or frame.index.equals(rows):
        return frame.set_axis(rows)
    if rows.is_unique and frame.index.is_unique and rows.isin(frame.index).all():
        return frame.reindex(rows)
    raise DataError(
        f"The inputs and the {role}s have different row labels. Give both the same index, "
        "or pass arrays to pair the rows by position."
    )


def _labels(given: Any, role: str, inputs: pd.DataFrame) -> pd.Series | None:
    if given is None:
        return None
    if not isinstance(given, str):
        labels = _paired(given, role, inputs.index).iloc[:, 0]
    elif levels := _levels_called(given, inputs.index):
        labels = pd.Series(
            inputs.index.get_level_values(inputs.index.names[levels[0]]), inputs.index
        )
    elif given in inputs.columns:
        labels = inputs[given]
    else:
        known = [str(name) for name in (*inputs.index.names, *inputs.columns) if name]
        raise DataError(
            f"The {role} {given!r} is neither a level of the index nor a column of the inputs."
            f"{suggestion(given, known)} Name one, or give the values as a Series."
        )
    if (empty := (labels.isna() | (labels.astype(object) == "")).to_numpy()).any():
        row = _joined(labels.index[empty][:1], " / ")[0]
        raise DataError(f"Row {row} has no {role}. Fill it in, or leave it out.")
    return labels


def _levels_called(name: Any, rows: pd.Index) -> list[int]:
    spellings = [] if name is None else [name, PERIOD_LEVEL.format(name)]
    return [place for place, level in enumerate(rows.names) if level in spellings]


def _units_and_periods(inputs: pd.DataFrame, period: Any) -> tuple[pd.Index, pd.Series | None]:
    rows, periods = inputs.index, _labels(period, "period", inputs)
    if periods is not None:
        name = period if isinstance(period, str) else getattr(period, "name", None)
        levels = _levels_called(name, rows)
    elif levels := time_levels(rows):
        times = rows.droplevel([place for place in range(rows.nlevels) if place not in levels])
        periods = _labels(pd.Series(_joined(times, " "), rows), "period", inputs)
    rows = rows.droplevel(levels) if rows.nlevels > len(levels) else pd.RangeIndex(len(rows))
    return _joined(rows, " / "), periods


def _joined(rows: pd.Index, joint: str) -> pd.Index:
    if isinstance(rows, pd.MultiIndex):
        return pd.Index([joint.join(map(str, levels)) for levels in rows])
    return rows


def _notes_on_rows(units: pd.Index, periods: pd.Series | None) -> tuple[str, ...]:
    if periods is not None and periods.nunique() > 1:
        return (
            Caution(
                f"The index was read as that of a panel: {describe_panel(units, periods)}. If each "
                "row is a unit of its own, give it an index of one level."
            ),
        )
    # An index that has been asked this itself makes a hash table for each later slice.
    if periods is None and (is_repeat := pd.Series(units).duplicated().to_numpy()).any():
        return (
            Caution(
                f"Names repeat in the index (first: {units[is_repeat][0]}), and each row "
                "counts as a unit of its own. If this is a panel, give its periods as period=."
            ),
        )
    return ()


def _require_one_role(frames: dict[str, pd.DataFrame]) -> None:
    seen: dict[str, str] = {}
    for role, frame in frames.items():
        for name in frame.columns:
            if (earlier := seen.setdefault(name, role)) != role:
                raise DataError(
                    f"Column {name!r} is given as both {earlier} and {role}. Keep it on one side."
                )


def _by_name(frame: pd.DataFrame) -> dict[str, Floats]:
    return dict(zip(frame.columns, np.ascontiguousarray(finite_values(frame).T), strict=True))


def _context(frame: pd.DataFrame) -> dict[str, Floats]:
    words = [
        name
        for name, column in frame.items()
        if column.notna().all()
        and pd.to_numeric(column.astype(object), errors="coerce").isna().all()
    ]
    return _by_name(pd.get_dummies(frame, columns=words, prefix_sep=": ", drop_first=True))


def _prices(prices: Any, rows: pd.Index) -> dict[str, Floats]:
    if not isinstance(prices, Mapping | pd.DataFrame | pd.Series):
        raise DataError(
            phrase("Prices need their columns' names, as in {prices=}.", prices={"staff": 40})
        )
    columns = {
        str(name): each if isinstance(each, Real) else _paired(each, "price", rows).iloc[:, 0].array
        for name, each in prices.items()
    }
    return _by_name(pd.DataFrame(columns, rows))
