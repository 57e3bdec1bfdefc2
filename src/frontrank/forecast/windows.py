"""Split the series in time, then fill, difference, scale and window them by the training period."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from frontrank.core.arrays import Floats, Ints, Singles
from frontrank.core.errors import DataError
from frontrank.data.shapes import copy_groups
from frontrank.forecast.forms import Form, choose_form
from frontrank.forecast.series import Series

LEAST_TRAINING_WINDOWS = 16
MOST_WINDOW_VALUES = 60_000_000
FARTHEST_SCORE = 1e6  # in standard deviations; keeps a wild test value finite in single precision


@dataclass(frozen=True, eq=False)
class Training:
    """All that selection may see. `windows` has the axes (example, period, feature)."""

    windows: Singles
    labels: Singles
    levels: Floats  # the filled series before differencing and scaling
    target: int

    def spaced_windows(self, most: int) -> Singles:
        """All windows, or `most` of them from all over the training period."""
        rows = np.linspace(0, len(self.labels) - 1, min(most, len(self.labels)))
        return self.windows[rows.round().astype(int)]


@dataclass(frozen=True, eq=False)
class Holdout:
    """The test period's windows, and the way from a model's output back to the target's unit."""

    windows: Singles
    periods: Ints
    actual: Floats
    naive: Floats
    form: Form
    label_mean: float
    label_spread: float

    def in_target_units(self, outputs: Singles) -> Floats:
        labels = outputs.astype(float) * self.label_spread + self.label_mean
        return self.form.decode(labels + _base(self.form, self.naive))


@dataclass(frozen=True, eq=False)
class Prepared:
    """The models see the features `names`, in an order that their values set.

    Left out are series that do not vary in training, and `copies` of a series that is kept.
    """

    names: list[str]
    copies: dict[str, str]
    forms: dict[str, Form]
    split: int
    training: Training
    holdout: Holdout


def usual_window(series: Series, horizon: int, train_share: float) -> int:
    """A year of months, otherwise 8 periods; less if the series is too short for that."""
    room = _training_periods(series, train_share) - horizon - LEAST_TRAINING_WINDOWS
    return max(min(12 if series.unit == "month" else 8, len(series.values) // 6, room), 1)


def prepare(
    series: Series, window: int, horizon: int, train_share: float, difference: str
) -> Prepared:
    length = len(series.values)
    split = _training_periods(series, train_share)
    actual = series.values[series.target].to_numpy()
    # A gap in the target is never a label. Windows start at period 1, the first with a difference.
    labelled = np.flatnonzero(~np.isnan(actual))
    labelled = labelled[labelled >= window + horizon]
    # A test forecast starts no earlier than the last period that the models learn from.
    trained, tested = labelled[labelled < split], labelled[labelled >= split + horizon - 1]
    _require_size(len(trained), len(tested), window, series)

    filled = _filled(series.values, split)
    forms = {
        name: choose_form(column.to_numpy()[:split], length - split, difference)
        for name, column in filled.items()
    }
    scores = _standard_scores(filled, forms, split)
    form, level = forms[series.target], filled[series.target].to_numpy()
    if series.target not in scores:
        raise DataError(
            f"The target {series.target!r} is constant, or a straight line, in the training "
            "period, so no feature can explain it. Choose a target that varies."
        )
    names, copies = _distinct(scores[1:split], series.target)
    windows = sliding_window_view(scores[names].to_numpy(np.float32), window, axis=0).swapaxes(1, 2)
    labels = form.encode(actual[trained]) - _base(form, level[trained - horizon])
    mean, spread = labels.mean(), labels.std() or 1.0
    training = Training(
        windows=windows[trained - horizon - window + 1],
        labels=((labels - mean) / spread).astype(np.float32),
        levels=filled[names].to_numpy()[:split],
        target=names.index(series.target),
    )
    holdout = Holdout(
        windows=windows[tested - horizon - window + 1],
        periods=tested,
        actual=actual[tested],
        naive=level[tested - horizon],
        form=form,
        label_mean=mean,
        label_spread=spread,
    )
    return Prepared(names, copies, forms, split, training, holdout)


def _training_periods(series: Series, train_share: float) -> int:
    return int(len(series.values) * train_share + 1e-9)


def _base(form: Form, latest: Floats) -> Floats | float:
    """What a label is measured from."""
    return 0.0 if form.name == "level" else form.encode(latest)


def _require_size(trained: int, tested: int, window: int, series: Series) -> None:
    if trained < LEAST_TRAINING_WINDOWS:
        raise DataError(
            f"The training period gives {trained} windows of {window} {series.unit}s with a "
            f"value of {series.target!r} to forecast, and at least {LEAST_TRAINING_WINDOWS} are "
            "needed. Give a longer series, a shorter window or horizon, or a larger train_share."
        )
    if not tested:
        raise DataError(
            f"The target {series.target!r} has no values in the test period. Remove the rows at "
            "the end that lack it, or give a smaller train_share or horizon."
        )
    if series.values.size * window > MOST_WINDOW_VALUES:
        raise DataError(
            f"Periods × features × window is {series.values.size * window:,}, and the limit is "
            f"{MOST_WINDOW_VALUES:,}. Give fewer features or a shorter window."
        )


def _filled(values: pd.DataFrame, split: int) -> pd.DataFrame:
    """Carry the last value forward; before a series starts, use its first training value."""
    carried = values.ffill()
    return carried.fillna(carried[:split].bfill().iloc[0]).fillna(0.0)


def _standard_scores(filled: pd.DataFrame, forms: dict[str, Form], split: int) -> pd.DataFrame:
    """The series that vary in training, in training standard deviations from the training mean."""
    steps = pd.DataFrame(
        {name: form.steps(filled[name].to_numpy()) for name, form in forms.items()}
    )
    mean, spread = steps[1:split].mean(), steps[1:split].std(ddof=0)
    scores = ((steps - mean) / spread).clip(-FARTHEST_SCORE, FARTHEST_SCORE)
    return scores.loc[:, spread > 1e-12]


def _distinct(scores: pd.DataFrame, target: str) -> tuple[list[str], dict[str, str]]:
    """One name for each distinct series (the target's, or the first), and each copy's original."""
    groups = [list(scores.columns[group]) for group in copy_groups(scores.to_numpy(), 1e-7)]
    names = [target if target in group else min(group) for group in groups]
    pairs = zip(names, groups, strict=True)
    return names, {name: kept for kept, group in pairs for name in group if name != kept}
