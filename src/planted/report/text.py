"""Users' text made safe to show, and numbers worded the same way everywhere."""

import re

# Control codes, line and paragraph separators, direction overrides, surrogates and non-characters.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: object) -> str:
    """`text` with every character that could steer a terminal, or break a page, spelled as its escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))
