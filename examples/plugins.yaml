# The emotional protocol, with one more feature and one more model. Files are relative to this one.
extends: emotional
features:
  centroids: {use: centroids.py:Centroids, bands: 16}
models:
  gaussian: {use: gaussian.py:Gaussian}
