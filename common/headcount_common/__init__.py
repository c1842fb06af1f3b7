"""What the count service and the parsers share."""
