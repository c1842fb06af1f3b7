"""Text handling that the count service and the parsers share."""
