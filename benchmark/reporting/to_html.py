"""A document as one HTML file that needs nothing else."""

import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from benchmark.reporting.cells import Shown, column_groups, shown_rows
from benchmark.reporting.document import Code, Document, Figure, Section, Strong, Text, filled, pieces

_SHORT = 16  # characters in a cell that is never wrapped


def to_html(document: Document) -> str:
    blocks = filled(document.blocks)
    sections = [block for block in blocks if isinstance(block, Section)]
    first = blocks.index(sections[0]) if sections else len(blocks)
    page = _environment().get_template("page.html")
    return page.render(document=document, opening=blocks[:first], body=blocks[first:], sections=sections)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "text": _text,
        "cell": _cell,
        "inline_svg": _inline_svg,
        "kind": lambda block: type(block).__name__,
        "anchor": lambda title: "s-" + re.sub(r"\W+", "-", title.lower()).strip("-"),
        **{function.__name__: function for function in (filled, shown_rows, column_groups)},
    }
    return environment


def _text(text: Text) -> Markup:
    tags: dict[type, str] = {Code: "<code>{}</code>", Strong: "<strong>{}</strong>"}
    return Markup().join(Markup(tags.get(type(piece), "{}")).format(piece) for piece in pieces(text))


def _cell(cell: Shown) -> Markup:
    """Built here, as a template takes several times as long over thousands of cells."""
    content = str(escape(cell.text))
    if cell.column.kind == "code" and cell.value is not None:
        content = f"<code>{content}</code>"
    if cell.strong:
        content = f"<strong>{content}</strong>"
    if cell.mark:
        content += f"<sup>{escape(cell.mark)}</sup>"
    is_prose = cell.column.kind == "text" and len(cell.text) > _SHORT
    flags = {"n": cell.column.numeric, "prose": is_prose, "muted": cell.column.muted, cell.tone: cell.tone}
    classes = " ".join(name for name, holds in flags.items() if holds)
    return Markup(f'<td class="{classes}">{content}</td>' if classes else f"<td>{content}</td>")


def _inline_svg(figure: Figure) -> Markup:
    """Without the XML prologue, and with ids of its own, since the figures of a page share one namespace."""
    svg = figure.drawing.svg[figure.drawing.svg.index("<svg") :]
    ids = re.compile(r'( id="|href="#|url\(#)')
    return Markup(re.sub(r"<[^>]+>", lambda tag: ids.sub(rf"\g<1>{figure.name}-", tag[0]), svg))
