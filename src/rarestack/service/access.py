"""Who may call: anyone on this machine, or from elsewhere whoever has the token."""

import base64
import ipaddress
import secrets
from collections.abc import Mapping

TOKEN_VARIABLE = "RARESTACK_TOKEN"
LEAST_TOKEN_LENGTH = 16


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def refusal(headers: Mapping[str, str], token: str | None) -> tuple[int, str] | None:
    if token:
        is_right = secrets.compare_digest(_offered(headers), token.encode())
        return None if is_right else (401, "Send the token, as a bearer token or as the password.")
    # A web page could point its own name at this machine, and so read the answers.
    host = headers.get("host", "")
    name = host if host.endswith("]") else host.rsplit(":", 1)[0]
    return (
        None if is_loopback(name) else (400, "The Host header must name this machine's loopback.")
    )


def _offered(headers: Mapping[str, str]) -> bytes:
    """Programs send a bearer token. A browser asks for a password, and sends that."""
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return value.encode("latin-1") if scheme.lower() == "bearer" else b""
    try:
        return base64.b64decode(value).partition(b":")[2]
    except ValueError:
        return b""
