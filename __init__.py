"""How words and texts feel. The library is `moodex.harvest`, `.index` and `.affect`."""

from moodex.errors import MoodexError

__all__ = ["MoodexError"]
