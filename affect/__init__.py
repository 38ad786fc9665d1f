"""Norms, the word model, lexica and text scores. Nothing here starts a JVM.

The public names are listed in __init__.pyi. Each is imported on first use, so that a command
pays only for the libraries that it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
