"""Shaded maps: SIA over three fusion weights, and confusion between speakers. Darker is more."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from benchmark.arrays import Floats
from benchmark.reporting.document import Drawing
from benchmark.reporting.drawing import INK, SOFT, WIDTH, add_axes, add_legend, canvas, finish, shorten

_CORNERS = np.array([[0, 0], [1, 0], [0.5, 3**0.5 / 2]])
_STAR: dict[str, Any] = {"marker": "*", "markersize": 13, "markerfacecolor": "white", "color": INK, "linestyle": "none"}
_RING: dict[str, Any] = _STAR | {"marker": "o", "markersize": 7}
_NAMED = 50  # speakers whose names fit along an axis


def draw_triangles(panels: Mapping[str, Floats], members: Sequence[str], fixed: Sequence[float]) -> Drawing:
    """Each panel is (points, 4): three weights and the SIA. `fixed` is the system's own weights."""
    with canvas(3.3) as figure:
        for index, (title, points) in enumerate(panels.items()):
            left = WIDTH / 2 * (index + 1 - len(panels) / 2) + 0.5
            axes = add_axes(figure, left, 0.75, 2.6, 2.6 * _CORNERS[2, 1])
            axes.set(xlim=(0, 1), ylim=(0, _CORNERS[2, 1]))
            axes.set_axis_off()
            places, sia = points[:, :3] @ _CORNERS, points[:, 3]
            levels = MaxNLocator(6).tick_values(min(sia.min(), sia.max() - 0.5), sia.max())
            inside = np.clip(sia, levels[0] + 1e-6, levels[-1] - 1e-6)  # or a flat top at 100% is left blank
            shading = axes.tricontourf(places[:, 0], places[:, 1], inside, levels=levels, cmap="Blues")
            axes.fill(*_CORNERS.T, fill=False, edgecolor=SOFT, linewidth=0.8, clip_on=False)
            axes.plot(*places[sia.argmax()], clip_on=False, **_STAR)
            if len(fixed):
                axes.plot(*np.array(fixed) @ _CORNERS, clip_on=False, **_RING)
            for (x, y), name in zip(_CORNERS, members, strict=True):
                axes.text(x, y + (0.045 if y else -0.085), f"{shorten(name, 14)} = 1", ha="center")
            axes.text(0, 0.75, title, size=11)
            _add_scale(figure, shading, add_axes(figure, left + 3.0, 0.85, 0.12, 1.9), "SIA (%)")
        marks = {"highest SIA on these trials": _STAR} | ({"the paper's system": _RING} if len(fixed) else {})
        add_legend(figure, {name: Line2D([], [], **style) for name, style in marks.items()})
        return finish(figure)


def draw_confusion(shares: Floats, speakers: Sequence[str]) -> Drawing:
    """From (speakers, speakers) shares of each row's trials, in per cent."""
    names = [shorten(name, 12) for name in speakers] if len(speakers) <= _NAMED else []
    side = min(max(0.105 * len(speakers), 2.4), 5.2)
    margin, size = 0.15 + 0.065 * max(map(len, names), default=0), 6.5 if len(speakers) > 18 else 8
    with canvas(side + margin + 0.4) as figure:
        left = (WIDTH - side) / 2
        axes = add_axes(figure, left, 0.1, side, side)
        image = axes.imshow(shares, cmap="Blues", norm=PowerNorm(0.5, 0, 100), interpolation="none", aspect="auto")
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
        for place, name in enumerate(names):
            axes.text(-0.015, place, name, transform=axes.get_yaxis_transform(), ha="right", va="center", size=size)
            below: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "rotation": 90, "rotation_mode": "anchor"}
            axes.text(place, -0.015, name, ha="right", va="center", size=size, **below)
        offset = -(margin + 0.1) / side
        axes.text(offset, 0.5, "True speaker", transform=axes.transAxes, rotation=90, ha="center", va="center")
        axes.text(0.5, offset, "Identified as", transform=axes.transAxes, ha="center", va="center")
        _add_scale(figure, image, add_axes(figure, left + side + 0.25, 0.4, 0.12, 1.9), "Trials (%)")
        return finish(figure)


def _add_scale(figure: Canvas, shading: ScalarMappable, axes: Axes, label: str) -> None:
    figure.colorbar(shading, cax=axes)
    axes.text(0, 1.07, label, transform=axes.transAxes)
