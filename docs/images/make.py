"""Draw the README's picture from synthetic data: `python docs/images/make.py`."""

import io
from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

import planted
from planted.report.figures import panels
from planted.report.figures.style import styled

sample = planted.models.PlantedGeometry(n=300, k=80, d=2, q=0.5).sample(rng=0)
result = planted.detect(sample.data, rng=0)
found = {panel.section: panel for panel in panels(result)}
group = result.groups[0]
pictures = {
    "A network that looks random": panels(replace(result, groups=[]))[0],
    f"The {len(group.members)} members found (p = {group.pvalue:.0e})": panels(result)[0],
    f"Their positions, in dimension {group.dimension}": found["group-1"],
}

drawing = io.BytesIO()
with styled():
    figure = Figure((10.2, 3.6), layout="constrained")
    for axes, (title, panel) in zip(figure.subplots(1, 3, gridspec_kw={"wspace": 0.06}), pictures.items(), strict=True):
        panel.draw(axes)
        axes.set(xticks=[], yticks=[], xlabel="")
        axes.set_title(title, fontsize=11.5)
    figure.savefig(drawing, format="png", dpi=130, bbox_inches="tight", pad_inches=0.15)
Image.open(drawing).convert("RGB").quantize(128).save(Path(__file__).with_name("demo.png"), optimize=True)
