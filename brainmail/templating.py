"""The Jinja2 environment for mails, web pages and prompts."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from brainmail.text.wording import clock_time, count_of, month_of, near_day, tiny_day

if TYPE_CHECKING:
    from jinja2 import Environment

_FILTERS = (clock_time, count_of, month_of, near_day, tiny_day)
_PACKAGE = Path(__file__).parent
# A wheel holds the templates inside the package; a checkout holds them beside it.
TEMPLATES = next(
    folder for folder in (_PACKAGE / "templates", _PACKAGE.parent / "templates") if folder.is_dir()
)


@cache
def environment() -> "Environment":
    import jinja2

    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=jinja2.select_autoescape(["html", "html.j2", "svg.j2"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters |= {each.__name__: each for each in _FILTERS}
    return jinja


def render(name: str, /, **values: object) -> str:
    return environment().get_template(name).render(values)
