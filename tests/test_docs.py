"""The manual names what exists, and all of it."""

import re
import shutil
from pathlib import Path

import pytest
import typer

from brainmail import config
from brainmail.cli.main import app
from brainmail.config import load_config
from brainmail.timeline import kinds

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def missing_from(page, names):
    text = (ROOT / "docs" / page).read_text()
    return [name for name in names if not re.search(rf"`\[*{name}\b", text)]


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_example_config_holds_the_defaults(tmp_path):
    shutil.copy(ROOT / "config.example.toml", tmp_path / "config.toml")
    example = load_config(tmp_path)
    assert (
        example.model_copy(update={"me": config.Me(), "imap": (), "smtp": None}) == config.Config()
    )


def test_every_setting_is_described():
    sections = [*config.Section.__subclasses__(), config.Imap]
    assert not missing_from("configuration.md", [key for s in sections for key in s.model_fields])


def test_every_command_is_described():
    assert not missing_from("commands.md", typer.main.get_command(app).commands)


def test_every_kind_of_entry_and_every_agent_is_described(home):
    names = [value for name, value in vars(kinds).items() if name.isupper()]
    assert not missing_from("timeline.md", [name for name in names if not name.endswith("_agent")])
    with home.configure(model={"provider": "ollama"}).open() as brain:
        assert not missing_from("agents.md", [agent.name for agent in brain.dispatcher.agents])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', page.read_text())
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)
