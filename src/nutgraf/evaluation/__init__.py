"""ROUGE, oracles, intervals and reports."""
