"""Answers HTTP on 8080 and UDP on 5353 with its version and the client's address. It drops all at SIGTERM."""

import http.server
import json
import os
import signal
import socket
import ssl
import threading
import time

VERSION = os.environ["VERSION"]


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if "EXIT_BEHIND_PROXY" in os.environ and self.headers.get("X-Forwarded-Port") == "443":
            os._exit(3)
        if self.headers.get("Upgrade"):
            self.echo()
            return
        while self.path == "/held" and not os.path.exists("/tmp/release"):
            time.sleep(0.05)
        is_unwell = self.path == "/healthz" and ("UNHEALTHY" in os.environ or os.path.exists("/tmp/unhealthy"))
        body = f"{VERSION} {self.headers.get('X-Forwarded-For', self.client_address[0])}".encode()
        if self.headers.get("Tell-Address"):
            body = self.raw_requestline.split()[1]
        if self.headers.get("Tell-Headers"):
            body = json.dumps({name.lower(): value for name, value in self.headers.items()}).encode()
        self.wfile.write(
            b"HTTP/1.1 %d OK\r\nContent-Length: %d\r\n\r\n%s" % (503 if is_unwell else 200, len(body), body)
        )

    do_GET = do_POST = answer

    def do_CONNECT(self):
        self.send_error(405)

    def echo(self):
        self.wfile.write(b"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
        for line in self.rfile:
            self.wfile.write(f"{VERSION} ".encode() + line)
        self.close_connection = True


def answer_datagrams():
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("", 5353))
        while True:
            client = server.recvfrom(100)[1]
            server.sendto(f"{VERSION} {client[0]}".encode(), client)


signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
time.sleep(float(os.environ.get("WARM_UP_SECONDS", 0)))
threading.Thread(target=answer_datagrams).start()
socket.getfqdn = lambda name: name  # There is no DNS to ask.
http.server.ThreadingHTTPServer.request_queue_size = 128
server = http.server.ThreadingHTTPServer(("", 8080), Handler)
if "TLS_FILE" in os.environ:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(os.environ["TLS_FILE"])
    server.socket = context.wrap_socket(server.socket, server_side=True)
server.serve_forever()
