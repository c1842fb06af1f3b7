"""The `headcount` command: arguments and progress, no logic."""
