"""One plan a kind of data: its null, its searches, and how its groups are listed. `planted.registry` names them."""
