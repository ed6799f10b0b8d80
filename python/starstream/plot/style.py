"""What the figures share."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure

GREY = "#9a9a9a"

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
"""Okabe and Ito's, which colour-blind readers can tell apart."""


def new_figure(width: float, height: float) -> Figure:
    """In inches. It belongs to no window, so none is needed."""
    return Figure(figsize=(width, height), layout="constrained")


def grid(count: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels of this size, in up to four columns."""
    rows = math.ceil(count / 4)
    columns = math.ceil(count / rows)
    figure = new_figure(columns * width, rows * height)
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def dot_area(count: int) -> float:
    """In points squared: smaller for more dots."""
    return min(max(8000 / max(count, 1), 0.5), 16)
