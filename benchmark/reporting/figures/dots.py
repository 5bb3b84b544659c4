"""Estimates with their intervals, one to a row."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from benchmark.reporting.cells import number
from benchmark.reporting.document import Drawing
from benchmark.reporting.drawing import INK, WIDTH, add_axes, add_legend, canvas, finish, series_style, shorten

_ROW, _CHARACTER, _LONGEST = 0.235, 0.072, 56  # inches, inches, characters


class Dot(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    kind: str = ""  # its entry in the legend


class Reference(NamedTuple):
    """A line, or a band where it has two ends."""

    label: str
    low: float
    high: float | None = None


def draw_dots(
    dots: Sequence[Dot],
    x_label: str,
    reference: Reference | None = None,
    limits: tuple[float, float] | None = None,
    digits: int = 1,
) -> Drawing:
    labels = [shorten(dot.label, _LONGEST) for dot in dots]
    left, height = 0.25 + _CHARACTER * max(map(len, labels)), _ROW * (len(dots) + 0.4)
    with canvas(height + 0.85) as figure:
        axes = add_axes(figure, left, 0.35, WIDTH - left - 0.65, height)
        handles: dict[str, Artist] = {}
        for index, kind in enumerate(dict.fromkeys(dot.kind for dot in dots)):
            rows, own = zip(*((row, dot) for row, dot in enumerate(dots) if dot.kind == kind), strict=True)
            style: dict[str, Any] = series_style(index) | {"linestyle": "none", "markersize": 6}
            axes.hlines(rows, [dot.low for dot in own], [dot.high for dot in own], color=style["color"])
            axes.plot([dot.value for dot in own], rows, clip_on=False, zorder=3, **style)
            handles |= {kind: Line2D([], [], **style)} if kind else {}
        if reference and reference.high is None:
            handles[reference.label] = axes.axvline(reference.low, color=INK, linestyle="--", linewidth=0.9)
        elif reference and reference.high is not None:
            handles[reference.label] = axes.axvspan(reference.low, reference.high, color="#cfd5dc", linewidth=0)
        beside = axes.get_yaxis_transform()
        for row, (dot, label) in enumerate(zip(dots, labels, strict=True)):
            axes.text(-0.015, row, label, transform=beside, ha="right", va="center")
            axes.text(1.02, row, number(dot.value, digits), transform=beside, va="center")
        axes.set(xlim=limits, ylim=(len(dots) - 0.3, -0.7), yticks=[], xlabel=x_label)
        axes.xaxis.set_label_coords(0.5, -0.28 / height)
        axes.grid(axis="x")
        add_legend(figure, handles)
        return finish(figure)
