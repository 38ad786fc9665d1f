"""Scoring texts with a lexicon alone."""
