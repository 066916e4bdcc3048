"""The trusted core: every verdict comes from here."""
