"""Adapting a lexicon to a domain, by corpus selection (Malandrakis et al. 2014)."""
