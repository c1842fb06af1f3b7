"""What the count service and the parse service share: access, limits, workers and logs."""
