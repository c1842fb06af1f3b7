"""Adding text to a library's index: count it as the index was counted, merge, and install."""
