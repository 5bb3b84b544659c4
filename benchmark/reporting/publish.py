"""A document's files."""

from pathlib import Path

from benchmark.reporting.document import Document
from benchmark.reporting.exports import exports_of
from benchmark.reporting.to_html import to_html
from benchmark.reporting.to_markdown import to_markdown
from benchmark.runtime.cache import Cache


def publish(document: Document, folder: Path, stem: str, cache: Cache | None = None) -> None:
    """Writes <stem>.html, <stem>.md, tables/ as CSV and LaTeX, and figures/ as SVG and PDF."""
    exports = exports_of(document, cache)
    files = {f"{stem}.html": to_html(document, exports).encode(), f"{stem}.md": to_markdown(document).encode()}
    for name, forms in exports.items():
        files |= {f"{'figures' if 'pdf' in forms else 'tables'}/{name}.{end}": data for end, data in forms.items()}
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
