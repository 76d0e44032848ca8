"""The colours and settings that all figures share."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes

INK, MUTED, NULL, FOUND = "#1d2733", "#5d6b7a", "#b4bfcb", "#c8431f"
_COLOURS = ["#c8431f", "#1f6fb2", "#16876b", "#8b52b0", "#b88400", "#c23f85", "#3a9cb8", "#6f7f1f"]

_SETTINGS: Any = {
    "font.size": 9,
    "text.color": INK,
    "text.usetex": False,
    "axes.edgecolor": NULL,
    "axes.labelcolor": MUTED,
    "axes.titlelocation": "left",
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.color": NULL,
    "ytick.color": NULL,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "planted",
    "svg.image_inline": True,
}


@dataclass(frozen=True)
class Panel:
    """One picture. `section` is the key of the summary's section that it belongs to."""

    section: str
    title: str
    caption: str
    draw: Callable[[Axes], None]
    size: tuple[float, float]

    def draw_on(self, axes: Axes) -> None:
        self.draw(axes)
        axes.set_title(self.title, parse_math=False)


def colour(index: int) -> str:
    """The colour of the group or component at `index`."""
    return _COLOURS[index % len(_COLOURS)]


def styled() -> AbstractContextManager[None]:
    """Apply these settings for the length of a block, and leave the user's own alone."""
    return matplotlib.rc_context(_SETTINGS)
