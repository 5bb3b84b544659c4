"""What `mlflow.pyfunc.load_model` calls for a gallery's folder."""

from typing import Any

import numpy as np
import pandas as pd

from benchmark.gallery.gallery import Gallery


class GalleryModel:
    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """`Gallery.identify`, for a list of audio files or a DataFrame with a `path` column."""
        paths = model_input["path"] if isinstance(model_input, pd.DataFrame | dict) else model_input
        return self.gallery.identify(np.ravel(paths))


def _load_pyfunc(path: str) -> GalleryModel:
    return GalleryModel(Gallery.load(path))
