"""Words that treebanks and published counts spell differently."""

BRACKET_NAMES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}
NEGATION_IN_FULL = {"n't": "not", "ca": "can", "wo": "will", "sha": "shall"}
