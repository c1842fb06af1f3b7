"""From raw text to paragraphs, sentences and words."""
