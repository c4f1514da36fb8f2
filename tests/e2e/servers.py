"""Servers on loopback that tests start, and the tokens that those hand out."""

import base64
import contextlib
import functools
import http.server
import json
import threading


@contextlib.contextmanager
def serving(server):
    """Runs a server of `socketserver` on a thread, and stops and closes it after the block."""
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def http_server(handler):
    return http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)


@contextlib.contextmanager
def serving_folder(folder):
    """Yields the URL of the folder's files."""
    with serving(http_server(functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder))) as server:
        yield f"http://127.0.0.1:{server.server_port}"


def token_part(text):
    """One of the three parts of a JSON Web Token."""
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


def unsigned_token(claims):
    """A JSON Web Token with a made-up signature, which the local cloud does not check."""
    return ".".join(map(token_part, [json.dumps({"alg": "RS256", "typ": "JWT"}), json.dumps(claims), "signature"]))
