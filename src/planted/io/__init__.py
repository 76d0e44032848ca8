"""Files and other libraries' objects, in and out.

Names load on first use, so that `planted.io.atomic` and `planted.io.options` bring no heavy library.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
