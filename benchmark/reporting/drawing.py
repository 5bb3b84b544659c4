"""What all figures share: one look, fixed layouts, and SVG in which text stays text.

Layouts are in inches and set by hand, because matplotlib's layout engines cost more than the drawing.
"""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Canvas

from benchmark.reporting.document import Drawing

WIDTH = 9.0
INK, SOFT, LINE, ACCENT = "#1b2129", "#59636f", "#d8dde3", "#17507f"
_COLOURS = (ACCENT, "#d9730d", "#2f8f6b", "#9b4f96", INK, "#8a8f98")
_MARKERS = "os^Dvp"
_DASHES = ("-", "--", "-.", ":")
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "speakerbench",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "text.parse_math": False,
    "font.family": "DejaVu Sans",  # and no bold: each further face is slow to embed in PDF
    "font.size": 9,
    "axes.titley": 1.0,  # a fixed place spares a layout pass
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": LINE,
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), SOFT),
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK),
}


@contextmanager
def canvas(height: float) -> Iterator[Canvas]:
    """Draw on it and call `finish` within the block. A user's matplotlibrc has no say."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with matplotlib.rc_context(defaults | _STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|.* does not support .* natively")  # the viewer draws text
        yield Canvas((WIDTH, height))


def add_axes(figure: Canvas, left: float, top: float, width: float, height: float) -> Axes:
    """Placed in inches from the top left corner."""
    total = figure.get_figheight()
    return figure.add_axes((left / WIDTH, 1 - (top + height) / total, width / WIDTH, height / total))


def add_legend(figure: Canvas, handles: Mapping[str, Artist], columns: int = 4) -> None:
    """Along the top."""
    if handles:
        labels = [shorten(label, 40) for label in handles]
        figure.legend(list(handles.values()), labels, loc="upper center", ncols=columns, borderaxespad=0)


def series_style(index: int) -> dict[str, Any]:
    """Series differ in marker and dashes too, so that they survive greyscale."""
    return {
        "markerfacecolor": "white" if index % 2 else _COLOURS[index % len(_COLOURS)],
        "color": _COLOURS[index % len(_COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
    }


def shorten(label: str, length: int) -> str:
    label = "".join(character if character.isprintable() else " " for character in label)
    return label if len(label) <= length else f"{label[: length // 2]}…{label[-(length - 1 - length // 2) :]}"


def finish(figure: Canvas) -> Drawing:
    """Neither file holds a date, so the same figure gives the same bytes."""
    buffer, pdf = io.StringIO(), io.BytesIO()
    FigureCanvasPdf(figure).print_pdf(pdf, metadata={"CreationDate": None})
    FigureCanvasSVG(figure).print_svg(buffer, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = buffer.getvalue().replace("'DejaVu Sans'", "'Liberation Sans', Arial, Helvetica, sans-serif")
    return Drawing(re.sub(r"\n\s+", "\n", re.sub(r"<!DOCTYPE[^>]*>", "", svg, count=1)), pdf.getvalue())
