"""The shell's line editor: history, and completion of commands, options and words."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import polars as pl
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from moodex.cli.output import say
from moodex.errors import MoodexError
from moodex.index.tokens import normalize

_OPERATORS = ("AND", "OR", "NOT", "NEAR/", "AT/")
_SUGGESTIONS = 30
_LAST_WORD = re.compile(r'(?<![^\s("])[^\s("]*$')


class QueryCompleter(Completer):
    def __init__(self, words: Callable[[], pl.Series], options: Mapping[str, list[str]]) -> None:
        self._words, self._options = words, options

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor
        typed = _LAST_WORD.findall(line)[0]
        before = line[: len(line) - len(typed)].split()
        if typed.startswith("-"):
            known = self._options.get(before[0] if before else "", self._options["count"])
        elif before in ([], ["help"]):
            known = list(self._options)
        else:
            settings = {
                "set": ["scope", "where", "lexicon", "norms"],
                "set scope": ["sentence", "document"],
            }
            known = settings.get(" ".join(before), list(_OPERATORS))
        found = [name for name in known if name.startswith(typed)]
        if typed and not typed.startswith("-"):
            try:
                words = self._words()
            except MoodexError:  # The next query will say what is wrong with the index.
                return
            found.extend(words.filter(words.str.starts_with(normalize(typed))).head(_SUGGESTIONS))
        yield from (Completion(text, -len(typed)) for text in dict.fromkeys(found))


def typed_lines(
    words: Callable[[], pl.Series], options: Mapping[str, list[str]], prompt: Callable[[], str]
) -> Iterator[str]:
    session: PromptSession[str] = PromptSession(
        history=_history(), completer=QueryCompleter(words, options), complete_while_typing=False
    )
    while True:
        try:
            yield from filter(None, map(str.strip, session.prompt(prompt()).splitlines()))
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def _history() -> History:
    """Queries can be private, so only their owner may read the file."""
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    path = state / "moodex" / "history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_APPEND | os.O_WRONLY, 0o600))
    except OSError as error:
        say(f"the history cannot be kept in {path} ({error.strerror})")
        return InMemoryHistory()
    return FileHistory(path)
