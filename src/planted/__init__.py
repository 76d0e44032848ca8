"""Find hidden structure in networks, matrices and tensors.

Public names load on first use, so importing the package costs almost nothing.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
