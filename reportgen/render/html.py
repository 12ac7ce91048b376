"""Fills the Jinja templates."""

from functools import cache
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.core.assets import TEMPLATES
from reportgen.render import charts


@cache
def stylesheet(*names: str) -> Markup:
    return Markup("\n".join((TEMPLATES / "styles" / f"{name}.css").read_text(encoding="utf-8") for name in names))


@cache
def _environment() -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        stylesheet=stylesheet, **{name: own for name, own in vars(charts).items() if name.startswith("place_")}
    )
    return environment


def render_html(document: str, content: dict[str, Any], *, for_pdf: bool = False) -> str:
    """A page for PDF leaves out its styles, which WeasyPrint then parses once and not once a page."""
    return _environment().get_template(f"documents/{document}.html.j2").render(content, for_pdf=for_pdf)
