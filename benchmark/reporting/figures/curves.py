"""Curves in panels. A panel sets its sources side by side on one scale: ours at each setting, then the paper's."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from benchmark.reporting.document import Drawing
from benchmark.reporting.drawing import WIDTH, add_axes, add_legend, canvas, finish, series_style, shorten

Curve = Mapping[float, float | None]
Panel = Mapping[str, Mapping[str, Curve]]  # source → series → curve

_MARGIN = 0.13  # of a source's width, on each side
_PLOT, _ABOVE, _BELOW, _LEFT = 2.0, 0.5, 0.5, 0.6  # inches


@dataclass(frozen=True)
class Scale:
    label: str
    ticks: Mapping[float, str]  # they span the data

    def position(self, x: float, slot: int) -> float:
        low, high = min(self.ticks), max(self.ticks)
        return slot + _MARGIN + (1 - 2 * _MARGIN) * ((x - low) / (high - low) if high > low else 0.5)


def draw_curves(panels: Mapping[str, Panel], x: Scale, y_label: str, shaded: str = "") -> Drawing:
    """Empty curves and sources are left out. The source named `shaded` is drawn on grey."""
    panels = {title: _known(panel) for title, panel in panels.items()}
    curves = [item for panel in panels.values() for source in panel.values() for item in source.items()]
    styles = {name: series_style(index) for index, name in enumerate(dict.fromkeys(name for name, _ in curves))}
    values = [y for _, curve in curves for y in curve.values() if y is not None]
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(min(*values, 0.97 * max(values)), max(*values, 1e-3))

    columns, across = 2 if len(panels) == 4 else min(len(panels), 3), 4 if len(styles) == 4 else 3
    legend = 0.05 + 0.2 * math.ceil(len(styles) / across)
    above = _ABOVE if any(panels) else _ABOVE / 2
    pitch, width = above + _PLOT + _BELOW, (WIDTH - _LEFT) / columns
    with canvas(legend + pitch * math.ceil(len(panels) / columns)) as figure:
        for index, (title, panel) in enumerate(panels.items()):
            row, column = divmod(index, columns)
            axes = add_axes(figure, _LEFT + column * width, legend + above + row * pitch, width - 0.15, _PLOT)
            axes.text(0.5, 1.13, shorten(title, 32), transform=axes.transAxes, ha="center", size=11)
            _draw_panel(axes, panel, x, styles, shaded)
            slack = 0.04 * (ticks[-1] - ticks[0])
            axes.set(xlim=(0, max(len(panel), 1)), ylim=(ticks[0] - slack, ticks[-1] + slack), xticks=[], yticks=[])
            axes.hlines(ticks, 0, len(panel), color="#00000020", linewidth=0.6, zorder=1)
            if column == 0:
                axes.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
                axes.text(-0.45 / width, 0.5, y_label, transform=axes.transAxes, rotation=90, ha="center", va="center")
        handles = {name: Line2D([], [], **style) for name, style in styles.items()}
        add_legend(figure, handles, across)
        return finish(figure)


def _known(panel: Panel) -> Panel:
    sources = {
        source: {name: known for name, curve in series.items() if (known := _points(curve))}
        for source, series in panel.items()
    }
    return {source: series for source, series in sources.items() if series}


def _points(curve: Curve) -> Curve:
    return {x: y for x, y in curve.items() if y is not None and math.isfinite(y)}


def _draw_panel(axes: Axes, panel: Panel, x: Scale, styles: Mapping[str, dict], shaded: str) -> None:
    """Its x labels are plain text, which is several times quicker than ticks."""
    along = axes.get_xaxis_transform()
    for slot, (source, series) in enumerate(panel.items()):
        if source == shaded:
            axes.axvspan(slot, slot + 1, color="#eceff2", linewidth=0, zorder=0)
        elif slot:
            axes.axvline(slot, color="#00000040", linewidth=0.6)
        axes.text(slot + 0.5, 1.03, source, transform=along, ha="center")
        for value, label in x.ticks.items():
            axes.text(x.position(value, slot), -0.085, label, transform=along, ha="center", size=8)
        for name, curve in series.items():
            positions = [x.position(value, slot) for value in curve]
            axes.plot(positions, np.array([*curve.values()]), markevery=1 + len(curve) // 12, **styles[name])
    axes.text(0.5, -0.185, x.label, transform=axes.transAxes, ha="center")
