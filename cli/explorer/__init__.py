"""The web explorer and its HTTP API."""
