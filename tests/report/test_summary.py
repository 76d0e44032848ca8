from dataclasses import replace

import pytest
from hypothesis import given, strategies as st

from planted.results import Result, Test
from planted.text import figure, percent, printable, probability


def flowing(result):
    return " ".join(str(result).split())


def test_a_network_summary_has_the_verdict_the_groups_and_their_effect_sizes(network):
    text = flowing(network)
    for expected in [
        "a network of 30 vertices",
        "Structure found (p = 0.005)",
        "more structure than the degrees explain",
        "Group 1: 12 members, geometric, dimension 2",
        "interval for the dimension is 2 to 3",
        "edges 60 20 3x",
        "judged against fitted blocks",
        "strongest first: v25, v20, v22",
        "degrees 667 50%",
        "smallest that 199 draws allow",
        "not proof of coordination",
        "Seed 7",
    ]:
        assert expected in text


def test_nothing_found_comes_with_its_reach(nothing):
    text = flowing(nothing)
    assert "Nothing found (p = 0.4)" in text
    assert "2 vertices, 1 edge and 0 triangles" in text
    assert nothing.reach.text in text
    assert "smallest that" not in text


def test_tables_and_arrays_are_worded_as_what_they_are(table, matrix, tensor):
    assert "3 rows by 2 columns, dense" in flowing(table)
    assert "Columns, strongest first: v14, v2" in flowing(table)
    assert "a matrix of shape 14 x 9" in flowing(matrix)
    assert "1 2.5 25% 0.90 / 0.90 0.005" in flowing(matrix)
    assert "heaviest in mode 3" in flowing(tensor)


def test_structure_without_groups_is_not_called_a_group(network):
    assert "clustering is diffuse" in flowing(replace(network, groups=[], extent="diffuse"))
    whole = flowing(replace(network, groups=[replace(network.groups[0], whole=True)], extent="whole"))
    assert "whole network in one shape" in whole
    assert "Group 1" not in whole


def test_the_papers_rule_is_shown_beside_the_p_value(nothing):
    test = Test("triangles", 3.0, 0.5, 0.4, "exact", "density", threshold=12.0, rejects=False)
    assert "accepts at 12" in flowing(replace(nothing, tests=[test]))


def test_a_blocks_effect_is_a_difference_since_a_mean_has_no_natural_zero(matrix, network):
    block = replace(network.groups[1], observed={"mean": 1000.0}, expected={"mean": 1000.25})
    assert "mean 1,000 1,000 -0.25" in flowing(replace(matrix, groups=[block]))


def test_long_lists_are_cut_and_the_rest_counted(network):
    group = replace(network.groups[1], members=list(range(5000)), evidence=[1.0] * 5000)
    text = flowing(replace(network, groups=[group] * 9))
    *shown, last = text.split("strongest first: ")[1].split(" more")[0].split(", ")
    assert last == f"and {5000 - len(shown):,}"
    assert "9 5,000 dense 3x 0.005 fitted blocks" in text
    assert "Group 4" not in text


def test_labels_reach_the_terminal_as_text(result):
    assert all(character.isprintable() for character in str(result).replace("\n", ""))
    assert max(map(len, str(result).splitlines())) <= 100


def test_markup_in_labels_is_left_alone(network):
    assert "[bold]x[/bold]" in str(network)
    assert r"\x1b[31mred\x07" in str(network)


def test_a_stored_result_reads_the_same(result):
    assert str(Result.from_dict(result.to_dict())) == str(result)


@given(st.floats(0, 1), st.floats(1e-20, 0.5))
def test_a_rounded_p_value_stays_on_its_side_of_alpha(value, alpha):
    for pvalue in (value, alpha * (1 + 1e-9), alpha):
        assert (float(probability(pvalue, alpha).lstrip("<")) <= alpha) == (pvalue <= alpha)


@given(st.text(st.characters()))
def test_printable_text_has_no_control_code_and_can_be_encoded(text):
    assert not any(byte < 32 or byte == 127 for byte in printable(text).encode())


@pytest.mark.parametrize(
    ("text", "expected"),
    [(figure(105461.2), "105,461"), (figure(-0.0), "0"), (figure(None), "-"), (percent(0.996), "99.6%")],
)
def test_numbers(text, expected):
    assert text == expected
