"""From significant candidates to listed groups. Nothing here can change a verdict."""
