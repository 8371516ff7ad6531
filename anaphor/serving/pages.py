"""The server's two pages, which load nothing from elsewhere."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(loader=PackageLoader(__package__, "."), undefined=StrictUndefined, autoescape=True)
# The picture's frame inherits this, and its style and script are inline too.
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; form-action 'none'; frame-ancestors 'none'"
)


def trial_page(options: Sequence[str], languages: Sequence[str]) -> HTMLResponse:
    return _page("trial.jinja", options=options, languages=languages)


def reference_page(openapi: Mapping[str, Any]) -> HTMLResponse:
    return _page("reference.jinja", api=openapi)


def _page(template: str, **values: object) -> HTMLResponse:
    html = _TEMPLATES.get_template(template).render(values)
    return HTMLResponse(html, headers={"Content-Security-Policy": _POLICY})
