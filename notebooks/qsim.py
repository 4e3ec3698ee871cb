"""Runs the qsim command, which must be on PATH, and reads its CSV tables."""

import subprocess
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

plt.style.use("tableau-colorblind10")


def run_experiment(experiment: str, *flags: str, command: str = "run") -> dict[str, pd.DataFrame]:
    """Runs `qsim COMMAND EXPERIMENT FLAGS...` and returns its tables by name, such as "summary" or "timeline".

    Raises RuntimeError with qsim's standard error if the exit status is neither 0 nor 1.
    """
    with tempfile.TemporaryDirectory() as output_directory:
        args = ["qsim", command, experiment, *flags, "--formats", "csv", "--out", output_directory]
        process = subprocess.run(args, capture_output=True, text=True, check=False)
        # Status 1 reports a failed check or a cliff. The tables are complete in both cases.
        if process.returncode not in (0, 1):
            raise RuntimeError(process.stderr)
        return {path.stem: pd.read_csv(path) for path in Path(output_directory).glob("*.csv")}
