"""From the user's files to batches of words: sentences of text, or counted rows."""
