"""Checks a running service against its own OpenAPI document."""

import subprocess
import sys
from pathlib import Path


def check_conformance(url, token, folder):
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json"),
        *("--header", f"Authorization: Bearer {token}"),
        *("--phases", "examples,coverage,fuzzing", "--max-examples", "20", "--seed", "1"),
        *("--checks", "all", "--suppress-health-check", "all", "--no-color"),
        # A well-formed request may still be refused: no schema knows an index's names or orders.
        *("--exclude-checks", "positive_data_acceptance"),
    ]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
