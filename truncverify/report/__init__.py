"""Results for people and programs: the terminal, JSON lines and an HTML page."""
