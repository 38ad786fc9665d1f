"""The manual and the Docker files agree with the program."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
import typer
import yaml
from processes import PROGRAM

from moodex.cli.main import app

ROOT = Path(__file__).parents[1]
MANUAL = {p: p.read_text(encoding="utf-8") for p in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}


def commands(group, prefix=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*prefix, name))
        else:
            yield (*prefix, name)


@pytest.mark.parametrize("command", list(commands(typer.main.get_command(app))), ids=" ".join)
def test_every_command_has_an_example_and_is_documented(moodex, command):
    name = " ".join(["moodex", *command])
    assert f"Example: {name} " in moodex(*command, "--help").out
    assert any(name in text for page, text in MANUAL.items() if page.name != "commands.md")


def test_the_command_reference_is_up_to_date():
    options = "moodex.cli.main", "utils", "docs", "--name=moodex", "--title=Commands"
    made = subprocess.check_output([PROGRAM.with_name("typer"), *options], encoding="utf-8")
    assert made == MANUAL[ROOT / "docs/commands.md"], "run make docs"


def test_every_link_leads_somewhere():
    for page, text in MANUAL.items():
        for name, section in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", text):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            titles = re.findall(r"^#+ (.+)", MANUAL.get(target.resolve(), ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert section in ("", *anchors), (page, name, section)


def test_containers_publish_on_loopback_and_give_valid_options():
    services = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert ports and all(port.startswith("127.0.0.1:") for port in ports)
    name, *arguments = services["explorer"]["command"]
    parsed = typer.main.get_command(app).commands[name].make_context(name, arguments).params
    assert (parsed["host"], "MOODEX_TOKEN") == ("0.0.0.0", *services["explorer"]["environment"])
    settings = yaml.safe_load((ROOT / "docker/searxng.yml").read_text())
    assert "json" in settings["search"]["formats"]
    allowed = (ROOT / "docker/Dockerfile.dockerignore").read_text().split()
    assert all(f"!{module.name}" in allowed for module in ROOT.glob("*.py"))


def test_the_manuals_python_example_runs(moodex, world, capfd):
    shutil.copy(world.index.with_name("corpus.txt"), ".")
    shutil.copy(world.norms, ".")
    page = MANUAL[ROOT / "docs/python.md"]
    exec(page.split("```")[1].removeprefix("python"), {})
    assert capfd.readouterr().out.endswith("[\"isn't\", 'it', 'great', ':)']\n")
