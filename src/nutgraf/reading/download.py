"""Downloads, with a cap on their size and one deadline for the whole exchange."""

import threading
import time
from concurrent.futures import Future
from http.client import HTTPException
from typing import NamedTuple
from urllib import request
from urllib.error import HTTPError, URLError
from urllib.parse import quote, urlsplit

from nutgraf.errors import NutgrafError
from nutgraf.reading.limits import MAX_FILE_BYTES, MEGABYTE, check_size


class Download(NamedTuple):
    data: bytes
    media_type: str


def download(url: str, timeout: float) -> Download:
    """A socket's time-out restarts with each byte, so the deadline is kept from another thread."""
    result: Future[Download] = Future()

    def work() -> None:
        try:
            result.set_result(_fetch(url, timeout))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        return result.result(timeout)
    except NutgrafError:
        raise
    except TimeoutError as error:
        raise NutgrafError(f"the download did not finish in {timeout:g} seconds") from error
    except HTTPError as error:
        error.close()
        raise NutgrafError(f"the server answered with status {error.code}") from error
    except (OSError, HTTPException, ValueError) as error:
        reason = error.reason if isinstance(error, URLError) else error
        raise NutgrafError(f"the download failed: {' '.join(str(reason).split())}") from error


def _fetch(url: str, timeout: float) -> Download:
    deadline = time.monotonic() + timeout
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        raise NutgrafError("only http and https addresses can be read")
    escaped = parts._replace(path=_escape(parts.path), query=_escape(parts.query)).geturl()
    with _web_opener().open(escaped, timeout=timeout) as response:
        check_size(response.length or 0, MAX_FILE_BYTES, "a download")
        data = bytearray()
        while chunk := response.read1(MEGABYTE):
            data += chunk
            check_size(len(data), MAX_FILE_BYTES, "a download")
            if time.monotonic() > deadline:
                raise TimeoutError
        if response.length:
            raise NutgrafError("the server stopped before the end of the file")
        return Download(bytes(data), response.headers.get_content_type())


def _escape(part: str) -> str:
    """Browsers show addresses with their spaces and accents unescaped, and people copy them so."""
    return quote(part, safe="%/:=&?~+!$,;'@()*[]")


def _web_opener() -> request.OpenerDirector:
    """Unlike the default opener, this one cannot follow a redirect to FTP."""
    opener = request.OpenerDirector()
    opener.addheaders = [("User-Agent", "nutgraf")]
    for handler in (
        request.ProxyHandler,
        request.HTTPHandler,
        request.HTTPSHandler,
        request.HTTPRedirectHandler,
        request.HTTPDefaultErrorHandler,
        request.HTTPErrorProcessor,
        request.UnknownHandler,
    ):
        opener.add_handler(handler())
    return opener
