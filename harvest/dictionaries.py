"""The words of spelling dictionaries: Hunspell's files and the output of `aspell dump master`."""

import codecs
import re
from pathlib import Path

from moodex.index.reading import text_lines

# A stem ends at its flags, or at a field such as ` po:noun`. `\/` is a slash within it.
_ENTRY = re.compile(r"((?:\\/|[^/\t])*?)(?:/(\S*).*|\t.*|\s\w\w:\S.*)?")
_FLAGGED = re.compile(r"[^\s/]+/(?:[A-Z]|[a-z]*[A-Z](?![a-z]{3})[A-Za-z]*|[a-z]+[A-Z]\w*)")
_NOT_A_WORD = ("NEEDAFFIX", "PSEUDOROOT", "ONLYINCOMPOUND", "FORBIDDENWORD")


def has_affix_flags(entries: list[str]) -> bool:
    """True of Aspell's `Haus/EPST`, and not of a list with the odd `and/or` or `AC/DC`."""
    return sum(bool(_FLAGGED.fullmatch(entry)) for entry in entries) >= len(entries) / 5


def hunspell_words(path: Path, encoding: str) -> list[str]:
    """The stems of a .dic file that are words by themselves, as the .aff file beside it tells."""
    affixes = path.with_suffix(".aff")
    if encoding == "utf-8":
        encoding = _rules(affixes, "ascii").get("SET", [encoding])[0].removeprefix("microsoft-")
    lines = list(text_lines(path, encoding))
    rules = _rules(affixes, encoding)
    barred = {rules[name][0] for name in _NOT_A_WORD if name in rules}
    aliases = {str(number): flags for number, flags in enumerate(rules.get("AF", []))}
    flag = {"long": "..", "num": r"\d+"}.get(rules.get("FLAG", [""])[0], ".")
    counted = bool(lines and re.match(r"\s*\d+\b(?!/)", lines[0]))
    words = []
    for line in lines[counted:]:
        if not line.startswith(("\t", "#")) and (entry := _ENTRY.fullmatch(line.strip())):
            flags = entry[2] or ""
            if barred.isdisjoint(re.findall(flag, aliases.get(flags, flags))):
                words.append(entry[1].replace("\\/", "/"))
    return words


def _rules(affixes: Path, encoding: str) -> dict[str, list[str]]:
    """The first value on each line of an .aff file, under the line's keyword."""
    rules: dict[str, list[str]] = {}
    if affixes.is_file():
        # Comments are often in another encoding than the file states.
        text = affixes.read_bytes().removeprefix(codecs.BOM_UTF8).decode(encoding, "replace")
        for keyword, value in re.findall(r"^([A-Z]+)[ \t]+(\S+)", text, re.MULTILINE):
            rules.setdefault(keyword, []).append(value)
    return rules
