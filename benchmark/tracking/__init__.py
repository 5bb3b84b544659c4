"""Where results meet MLflow. MLflow holds a copy of them, and no stage of a run reads from it."""

import os

os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")  # MLflow reads it on import
