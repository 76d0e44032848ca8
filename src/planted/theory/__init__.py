"""The quantities of both papers as functions. Nothing here is random.

Each says whether it is exact, approximate, asymptotic or heuristic. Names load on first use, so that
`detect`, which needs a few of them, does not pay for the rest.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
