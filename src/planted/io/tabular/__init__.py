"""Tables of cells, from text files, workbooks and data frames, as edge lists or matrices."""
