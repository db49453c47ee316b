"""`python -m pipelines.cli` is the `tracker` command."""

from pipelines.cli import launch

if __name__ == "__main__":
    launch()
