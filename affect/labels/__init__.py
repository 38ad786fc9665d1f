"""Classifying texts by their affect and their words."""
