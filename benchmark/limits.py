"""The stated limits on input. Each is well above real use, and input past it is refused before any work is done."""

MAX_CLIP_SECONDS = 1_800
MAX_MANIFEST_ROWS = 1_000_000
MAX_SPEAKERS = 5_000
MAX_SYSTEMS = 5_000
MAX_STUDY_RUNS = 1_000
MAX_FOLDS = 50
MAX_FAULTY_SHARE = 0.2  # a run stops when this share of its clips is faulty
MAX_TRIALS = 20_000_000
MAX_SCORES = 500_000_000  # trials × speakers, where scores are imported
MAX_AUDIO_BYTES = 25_000_000  # of one file that a gallery is given as bytes
MAX_REQUEST_FILES, MAX_REQUEST_BYTES = 1_000, 100_000_000  # of all such files in one call to its MLflow model
