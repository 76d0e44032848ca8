"""Draw the picture of the study of flights: `python docs/images/flights.py EDGES COORDINATES`."""

import io
import sys
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

import planted
from planted.report import embedding
from planted.report.figures import positions
from planted.report.figures.style import styled

edges, places = sys.argv[1:]
pictures = {
    "Positions from the routes alone": embedding.panels(planted.embed(edges, rng=0))[0],
    "Groups beyond the true distances": next(positions.panels(planted.detect(edges, coordinates=places, rng=0))),
}

drawing = io.BytesIO()
with styled():
    figure = Figure((8, 7.6), layout="constrained")
    for axes, (title, panel) in zip(figure.subplots(2, height_ratios=(5, 4)), pictures.items(), strict=True):
        panel.draw(axes)
        axes.set_title(title, fontsize=11.5)
    figure.savefig(drawing, format="png", dpi=105, bbox_inches="tight", pad_inches=0.1)
Image.open(drawing).convert("RGB").quantize(64).save(Path(__file__).with_name("flights.png"), optimize=True)
