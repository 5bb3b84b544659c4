"""Where the protocols and corpus cards are: inside an installed wheel, or beside the package in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_ROOT = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent

PROTOCOLS = _ROOT / "protocols"
DATASETS = _ROOT / "datasets"
