"""moodex shell: the query commands at a prompt, on an index that stays open."""

import functools
import logging
import re
import shlex
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moodex.cli.output import FormatOption, IndexArgument, input_lines, printable, say
from moodex.cli.progress import progress_bar
from moodex.cli.reporting import reported
from moodex.cli.selection import Scope, ScopeOption, WhereOption
from moodex.errors import MoodexError

if TYPE_CHECKING:
    from moodex.index import Index

_WITH_QUERY = ("count", "search", "collocates", "similar", "explain", "score")
_COMMANDS = (*_WITH_QUERY, "frequencies", "matrix", "info")
_LEAVE = ("quit", "exit")
_HELP = """\
QUERY                       count it: good NEAR/5 bad, happ* AND NOT "not happy"
count QUERY                 the same, also for a query that starts like a command
search QUERY                show hits in their context
more                        show the last search's next page
collocates QUERY            list the words near its matches
similar TERM                list the words with similar contexts
explain TERM...             show why terms get their ratings
score TEXT                  rate a text
frequencies, matrix, info   as on the command line
set scope sentence|document
set where CONDITION         work in a sub-corpus; with no condition, in the whole index
set lexicon FILE            score with this lexicon
set norms FILE              explain with these human ratings
help COMMAND                show its options, which follow the query: search good --limit 5
quit"""
_BEFORE_OPTIONS = re.compile(r'(?:"[^"]*"|(?!(?<!\S)--[a-z]).)*', re.DOTALL)
_SETTING = re.compile(r"set\s+(scope|where|lexicon|norms)\b\s*(.*)")
_TERM = re.compile(r'"[^"]*"|\S+')

_log = logging.getLogger(__name__)


def shell(
    context: typer.Context,
    index: IndexArgument,
    scope: ScopeOption = Scope.sentence,
    where: WhereOption = None,
    lexicon: Annotated[
        Path | None, typer.Option(help="The lexicon for score. By default VADER's ratings.")
    ] = None,
    norms: Annotated[
        Path | None, typer.Option(help="The human ratings for explain. By default VADER's.")
    ] = None,
    format: FormatOption = None,
) -> None:
    """Ask one question after another of an open index, at a prompt or from a pipe.

    Example: moodex shell my-index
    """
    session = _Session(context.find_root(), index, scope, tuple(where or ()), format)
    session.files = {"lexicon": lexicon, "norms": norms}
    opened = session.open(index, session.where, scope)
    if interactive := sys.stdin.isatty() and sys.stdout.isatty():
        from moodex.cli.prompt import typed_lines

        with progress_bar("Preparing") as progress:
            opened.warm(progress)
        say(f"{index}: {opened.info().sentences:,} sentences. Type a query, help or quit.")
        lines = typed_lines(session.vocabulary, session.options, session.prompt)
    else:
        lines = (line for _, line in input_lines())
    failed = False
    for line in lines:
        if line in _LEAVE:
            break
        try:
            failed |= bool(reported(functools.partial(session.answer, line)))
        except KeyboardInterrupt:
            if not interactive:
                raise
    raise typer.Exit(failed and not interactive)


class _Session:
    def __init__(
        self, root: Any, path: Path, scope: Scope, where: tuple[str, ...], format: str | None
    ) -> None:
        self.scope, self.where = scope, where
        self._root, self._path, self._format = root, path, format
        self._commands = {name: root.command.commands[name] for name in _COMMANDS}
        self.options: dict[str, list[str]] = {
            name: [flag for option in command.params for flag in option.opts if flag[0] == "-"]
            for name, command in self._commands.items()
        } | {name: [] for name in ("more", "set", "help", *_LEAVE)}
        self._opened = functools.lru_cache(8)(self._open)
        self._last_search: list[str] = []
        self.files: dict[str, Path | None] = {}
        """The session's `lexicon` and `norms`."""

    def prompt(self) -> str:
        settings = [*self.where, *(["documents"] if self.scope == Scope.document else [])]
        return printable(f"moodex [{'; '.join(settings)}]> " if settings else "moodex> ")

    def open(self, path: Path, where: tuple[str, ...], scope: Scope) -> Index:
        """An index is opened anew once its manifest has been replaced, as by an append."""
        from moodex.index.manifest import edition

        return self._opened(path, where, scope if where else Scope.sentence, edition(path))

    def vocabulary(self) -> Any:
        return self.open(self._path, (), self.scope).words()

    def _open(self, path: Path, where: tuple[str, ...], scope: Scope, edition: object) -> Index:
        from moodex.index import Index

        return self.open(path, (), scope).where(*where, scope=scope) if where else Index(path)

    def answer(self, line: str) -> None:
        name, rest = [*line.split(None, 1), ""][:2]
        start = time.perf_counter()
        if setting := _SETTING.fullmatch(line):
            return self._set(*setting.groups())
        if line == "help":
            return print(_HELP)
        if name == "help" and rest in _COMMANDS:
            return self._run(rest, ["--help"])
        if line == "more" and self._last_search:
            self._run("search", self._last_search)
        elif name in _COMMANDS and (rest or name not in _WITH_QUERY):
            self._run(name, self._arguments(name, rest))
        elif " --" in line:
            self._run("count", self._arguments("count", line))
        else:
            hit_count = self.open(self._path, self.where, self.scope).count(line, self.scope)
            is_command = name in self._root.command.commands or name in ("set", "help")
            if rest and is_command and not hit_count:
                raise MoodexError(
                    f"the shell has no command {line[:40]!r}: see help, or write count before a "
                    "query that starts like a command"
                )
            print(hit_count)
        sys.stdout.flush()
        seconds = time.perf_counter() - start
        return say(f"({seconds:.2f} s)" if seconds >= 1 else f"({seconds * 1000:.2f} ms)")

    def _set(self, name: str, value: str) -> None:
        if name in self.files:
            from moodex.index.reading import require_file

            path = Path(value.strip("\"'")).expanduser() if value else None
            if path:
                require_file(path)
            self.files[name] = path
            return
        if name == "scope" and value not in Scope:
            raise MoodexError("write set scope sentence, or set scope document")
        scope = Scope(value) if name == "scope" else self.scope
        where = self.where if name == "scope" else (value,) if value else ()
        self.open(self._path, where, scope)  # A bad condition changes nothing.
        self.scope, self.where = scope, where

    def _arguments(self, name: str, text: str) -> list[str]:
        """A query stays as typed, with its apostrophes and quotes. Only options are unquoted."""
        query = _BEFORE_OPTIONS.findall(text)[0] if name in _WITH_QUERY else ""
        try:
            typed = shlex.split(text[len(query) :])
        except ValueError:
            raise MoodexError("a quotation mark in the options is not closed: close it") from None
        if "--help" in typed:
            return ["--help"]
        if name == "score":
            operands = self._build_score_operands(query.strip(), typed)
        elif name == "explain":
            operands = [str(self._path), *(term.strip('"') for term in _TERM.findall(query))]
        else:
            operands = [str(self._path), *([query.strip()] if query else [])]
        if name in _WITH_QUERY and name != "score" and query.strip() in ("", "-"):
            raise MoodexError("type the query first, and then any options")
        # For explain, --scope is an option of the paper's model.
        settings = [
            ("--scope", None if name == "explain" else self.scope),
            ("--format", self._format),
        ]
        if _has_option(typed, "--out"):
            settings.pop()  # The file's name tells its format.
        if not _has_option(typed, "--model"):
            settings.append(("--norms", str(self.files["norms"] or "")))
        settings += [("--where", condition) for condition in self.where]
        usual = [
            f"{flag}={value}" for flag, value in settings if value and flag in self.options[name]
        ]
        return [*usual, *typed, "--", *operands]

    def _build_score_operands(self, text: str, options: list[str]) -> list[str]:
        """Return the lexicon and the text. A lexicon's file may stand before the text."""
        first_word, _, rest = text.partition(" ")
        lexicon = self.files["lexicon"]
        if Path(first_word).suffix and Path(first_word).is_file():
            lexicon, text = Path(first_word), rest.strip()
        if not text and not _has_option(options, "--input"):
            raise MoodexError("type the text first, and then any options")
        if lexicon is None:
            from moodex.affect.embedded import get_embedded_norms_path

            if self.open(self._path, (), self.scope).language != "en":
                raise MoodexError("score needs a lexicon in the index's language: set lexicon FILE")
            _log.warning("scored with VADER's ratings; set lexicon FILE chooses a better lexicon")
            lexicon = get_embedded_norms_path()
        return [str(lexicon), *([text] if text else [])]

    def _run(self, name: str, arguments: list[str]) -> None:
        command = self._commands[name]
        try:
            with command.make_context(name, list(arguments), self._root, obj=self.open) as context:
                command.invoke(context)
        except typer.Exit:  # After --help.
            return
        if name == "search" and not context.params["out"]:
            *options, end, path, query = arguments
            self._last_search = [*options, f"--page={context.params['page'] + 1}", end, path, query]


def _has_option(arguments: list[str], flag: str) -> bool:
    """Whether `arguments` has `flag`, alone or as `flag=value`."""
    return any(argument.partition("=")[0] == flag for argument in arguments)
