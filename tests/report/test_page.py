import base64
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from defusedxml import ElementTree
from matplotlib import pyplot, rcParams

import planted
from planted.data import Graph
from planted.report import repeat
from planted.results import Result, Spectrum
from planted.text import printable


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.filterwarnings("error")
def test_the_page_is_self_contained_and_runs_nothing(result):
    page = Page(result.to_html())
    assert not page.tags & {"script", "link", "iframe", "b"}
    assert len(page.addresses) >= 2
    for address in page.addresses:
        kind, _, content = address.partition(",")
        assert kind == "data:image/svg+xml;base64"
        assert not ElementTree.fromstring(base64.b64decode(content)).findall(".//{*}script")


def test_a_stored_result_keeps_its_labels_and_loses_only_the_picture_of_the_data(network, awkward):
    html = Result.from_dict(network.to_dict())._repr_html_()
    assert {printable(label) for label in awkward} <= set(Page(html).texts)
    assert "Positions in group 1" in html
    assert "Adjacency matrix" not in html
    assert "<html" not in html


@pytest.mark.filterwarnings("ignore:Glyph")
def test_plot_draws_labels_as_text_and_leaves_the_users_settings(network):
    before = rcParams["axes.titlelocation"]
    figure = network.plot()
    figure.canvas.draw()
    pyplot.close(figure)
    assert r"$\notmath{$" in [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert rcParams["axes.titlelocation"] == before


def test_the_adjacency_matrix_is_the_graph_in_the_order_of_the_groups(network):
    graph = Graph.from_edges(60, [50, 50, 41, 0], [41, 55, 55, 1])
    group = replace(network.groups[1], indices=[50, 41, 55])
    figure = replace(network, data=graph, groups=[group], tests=[], explained=[]).plot()
    pyplot.close(figure)
    whole, close_up = (axes.images[0].get_array() for axes in figure.axes)
    order = [50, 41, 55, 0, 1]
    assert np.array_equal(whole[:5, :5], graph.to_numpy()[np.ix_(order, order)])
    assert whole.sum() == 2 * graph.m
    assert np.array_equal(close_up[:3, :3], 1 - np.eye(3))


def test_the_spectrum_shows_signal_at_its_negative_end(matrix):
    spectrum = Spectrum([*np.linspace(1.9, -1.9, 99), -3.0], 2.0)
    component = replace(matrix.components[0], strength=-2.6)
    figure = replace(matrix, data=None, spectrum=spectrum, components=[component]).plot()
    pyplot.close(figure)
    positive, negative = figure.axes[0].collections
    assert negative.get_offsets()[0].tolist() == [1, 3.0]
    assert (negative.get_facecolors()[0] != positive.get_facecolors()[0]).any()


def test_the_run_can_be_repeated_without_naming_the_makers_folders(network):
    settings = {"two_mode": False, "kind": "graph", "columns": ["a", 2], "blocks": "/home/ann/b.txt"}
    result = replace(network, input={**network.input, "source": "/home/ann/my edges.csv"}, settings=settings)
    assert repeat.command(result) == (
        "planted detect 'my edges.csv' --one-mode --as graph --columns a,2 --blocks b.txt --alpha 0.05 --seed 7"
    )
    assert "/home/ann" not in result.to_html()
    assert repeat.command(network) is None
    assert repeat.call(network) == "planted.detect(data, alpha=0.05, rng=7)"


def test_tests_that_evidence_decided_are_drawn_by_their_evidence():
    result = planted.detect(planted.models.PlantedClique(100, 16, 0.2).sample(rng=0).data, rng=0)
    figure = result.plot()
    pyplot.close(figure)
    (axes,) = (axes for axes in figure.axes if axes.get_title("left").startswith("Evidence"))
    assert [bar.get_width() for bar in axes.patches] == [max(test.log10_evalue, 0) for test in result.tests]
    assert not any("p = 1" in axes.get_title("left") for axes in figure.axes)
