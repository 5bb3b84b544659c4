"""The speed benchmark: each stage beside its peers, on the same inputs."""
