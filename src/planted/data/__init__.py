"""The three kinds of data, validated once and trusted afterwards."""

from planted.data.array import Array
from planted.data.entries import Entries
from planted.data.graph import Graph
from planted.data.reading import Reading
from planted.data.table import Table

Data = Graph | Table | Array

__all__ = ["Array", "Data", "Entries", "Graph", "Reading", "Table"]
