"""Presents results: the summary in words, figures, the HTML page and exports. No statistics live here."""
