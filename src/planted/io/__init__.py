"""Files and other libraries' objects, in and out.

Names load on first use, so that `planted.io.atomic` and `planted.io.options` bring no heavy library.
"""

from typing import TYPE_CHECKING

from planted.lazy import exports

if TYPE_CHECKING:
    from planted.io.reader import read as read
    from planted.io.writer import write as write

__getattr__, __dir__, __all__ = exports(__name__, {"reader": ["read"], "writer": ["write"]})
