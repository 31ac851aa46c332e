"""`nutgraf serve`"""

import os
import re
from ipaddress import ip_address
from typing import Annotated

from typer import Option

from nutgraf.cli import flags
from nutgraf.cli.console import notify
from nutgraf.errors import NutgrafError
from nutgraf.summarizer import Summarizer

TOKEN_VARIABLE = "NUTGRAF_TOKEN"


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free port.")] = 8000,
    model: flags.Model = None,
    max_mb: Annotated[int, Option(min=1, metavar="N", help="The largest request.")] = 20,
    queue: Annotated[int, Option(min=1, metavar="N", help="Short requests held at once.")] = 64,
    threads: Annotated[int, Option(min=1, metavar="N", help="Short requests run at once.")] = 2,
) -> None:
    """Serve the HTTP API and the web page. Set NUTGRAF_TOKEN to require a bearer token."""
    from nutgraf.server.app import create_app
    from nutgraf.server.lanes import Limits
    from nutgraf.server.listening import create_server, listen, url_of

    token = _read_token()
    limits = Limits(max_bytes=max_mb * 1_000_000, n_places=queue, n_threads=threads)
    server = create_server(create_app(Summarizer.load(model), limits, token))
    with listen(host, port) as listener:
        if not token and not ip_address(listener.getsockname()[0]).is_loopback:
            notify(f"anyone who can reach this port can use it; set {TOKEN_VARIABLE} to stop that")
        notify(f"serving on {url_of(listener)}")
        server.run([listener])


def _read_token() -> str | None:
    if TOKEN_VARIABLE not in os.environ:
        return None
    token = os.environ[TOKEN_VARIABLE].strip()
    if not token:  # Most likely a secret that failed to load, so do not serve without it.
        raise NutgrafError(f"{TOKEN_VARIABLE} is empty; give it a value or unset it")
    if not re.fullmatch("[ -~]+", token):
        raise NutgrafError(f"{TOKEN_VARIABLE} must be printable ASCII, to fit in an HTTP header")
    return token
