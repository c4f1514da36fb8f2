"""An HTTP CONNECT proxy on loopback. Whatever host is asked for, it dials only 127.0.0.1."""

import contextlib
import select
import socket
import socketserver

from servers import serving


class Tunnel(socketserver.StreamRequestHandler):
    def handle(self):
        target = self.rfile.readline().split()[1].decode()
        while self.rfile.readline().strip():
            pass
        self.server.asked.append(target)
        host, _, port = target.rpartition(":")
        if host != "127.0.0.1" and not host.endswith(".invalid"):
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\n\r\n")
            return
        with socket.create_connection(("127.0.0.1", int(port))) as far, contextlib.suppress(ConnectionError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


@contextlib.contextmanager
def proxy():
    """Yields the environment that selects it, and the list of what it was asked for."""
    with serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel)) as server:
        server.daemon_threads = True
        server.asked = []
        yield {"HTTPS_PROXY": f"http://127.0.0.1:{server.server_address[1]}", "NO_PROXY": None}, server.asked
