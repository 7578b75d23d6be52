"""Which API a model is reached by, where, and with what key."""

import os
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from workfloor.harness.models.model import Model
from workfloor.shared_state.errors import InputError

CONNECT_SECONDS = 10

_MAKERS = {"openai": "https://api.openai.com", "anthropic": "https://api.anthropic.com"}
_NO_KEY = "unused"


@dataclass(frozen=True)
class Endpoint:
    api: str
    url: str
    """As the API's client wants it: with `/v1` for OpenAI's, and without for Anthropic's."""
    key: str = field(repr=False)
    bearer: bool = False
    """Whether the key is Anthropic's other kind, from ANTHROPIC_AUTH_TOKEN."""


def find_endpoint(
    model: str,
    api: str | None = None,
    base_url: str | None = None,
    *,
    key_variable: str | None = None,
    url_option: str = "--base-url",
) -> Endpoint:
    """Raises InputError if the maker's own API is meant and there is no key, or if a variable cannot be used."""
    api = api or ("anthropic" if model.startswith("claude") and not base_url else "openai")
    url_variable, key_variable = f"{api.upper()}_BASE_URL", key_variable or f"{api.upper()}_API_KEY"
    url = (base_url or _variable(url_variable) or _MAKERS[api]).rstrip("/")
    host = _host(url)
    if host is None:
        raise InputError(f"{url_variable} must be an http or https address, such as http://127.0.0.1:4000.")
    key = _variable(key_variable)
    token = _variable("ANTHROPIC_AUTH_TOKEN") if api == "anthropic" and not key else ""
    if not (key or token) and host == _host(_MAKERS[api]):
        raise InputError(f"{model} needs a key. Set {key_variable}, or give {url_option} for a server of your own.")
    if api == "anthropic":
        url = url.removesuffix("/v1")
    elif not urlsplit(url).path:
        url += "/v1"
    return Endpoint(api, url, key or token or _NO_KEY, bearer=bool(token))


def open_model(name: str, endpoint: Endpoint, thinking: int | None = None) -> AbstractAsyncContextManager[Model]:
    """A model that takes any number of requests at once. Each client is slow to import, so only one is."""
    if endpoint.api == "anthropic":
        from workfloor.harness.models.anthropic_messages import open_messages

        return open_messages(name, endpoint, thinking)
    from workfloor.harness.models.openai_chat import open_chat

    return open_chat(name, endpoint, thinking)


def _variable(name: str) -> str:
    value = os.environ.get(name, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{name} holds a line break or another character that cannot be sent. Set it again.")
    return value


def _host(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        return parts.hostname if parts.scheme in ("http", "https") and parts.port != 0 else None
    except ValueError:
        return None
