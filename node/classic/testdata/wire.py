"""A client of agent-ui-server's protocol, on Python's standard library alone.

It reaches the server over TLS, through the CONNECT proxy of another tailnet node.
"""

import base64
import http.client
import json
import os
import socket
import ssl
import struct
from urllib.parse import urlsplit

PATIENCE = 120


class Refused(Exception):
    """The handshake was answered with this HTTP status."""


class Closed(Exception):
    """The socket ended, with this close code or 1006 for none."""


class Server:
    def __init__(self, url, proxy, roots):
        self.host, self.proxy = urlsplit(url).hostname, urlsplit(proxy)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.tls.load_verify_locations(cadata=roots)

    def connect(self):
        link = http.client.HTTPSConnection(self.proxy.hostname, self.proxy.port, timeout=PATIENCE, context=self.tls)
        link.set_tunnel(self.host, 443)
        link.connect()
        return link

    def call(self, method, path, body=None, headers=None):
        """Returns the status and the decoded answer. Bytes are sent as they are."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        link = self.connect()
        try:
            link.request(method, path, body, {"Content-Type": "application/json", **(headers or {})})
            answer = link.getresponse()
            return answer.status, json.loads(answer.read())
        finally:
            link.close()

    def open(self, session, origin=None):
        return Socket(self.connect().sock, self.host, "/ws/sessions/" + session, origin)


class Socket:
    """An open WebSocket. replay and status are what came before it went live."""

    def __init__(self, link, host, path, origin):
        self.link, self.reader = link, link.makefile("rb")
        lines = [f"GET {path} HTTP/1.1", f"Host: {host}", "Connection: Upgrade", "Upgrade: websocket",
                 "Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: " + base64.b64encode(os.urandom(16)).decode()]
        link.sendall("\r\n".join(lines + ([f"Origin: {origin}"] if origin else []) + ["", ""]).encode())
        status = int(self.reader.readline().split()[1])
        if status != 101:
            raise Refused(status)
        while self.reader.readline().strip():
            pass
        *self.replay, last = self.until("status")
        self.status = last["status"]

    def send(self, message):
        self.write(1, message if isinstance(message, bytes) else json.dumps(message).encode())

    def write(self, opcode, data):
        if len(data) < 126:
            size = struct.pack("B", 0x80 | len(data))
        elif len(data) < 1 << 16:
            size = struct.pack(">BH", 0x80 | 126, len(data))
        else:
            size = struct.pack(">BQ", 0x80 | 127, len(data))
        mask = os.urandom(4)
        self.link.sendall(bytes([0x80 | opcode]) + size + mask + bytes(b ^ mask[i % 4] for i, b in enumerate(data)))

    def read(self, size):
        try:
            data = self.reader.read(size)
        except socket.timeout:
            raise
        except OSError:
            data = b""
        if len(data) < size:
            raise Closed(1006)
        return data

    def next(self):
        message = b""
        while True:
            first, size = self.read(2)
            if size > 125:
                size = int.from_bytes(self.read(2 if size == 126 else 8), "big")
            opcode, data = first & 15, self.read(size)
            if opcode == 8:
                raise Closed(int.from_bytes(data[:2], "big"))
            if opcode == 9:
                self.write(10, data)
                continue
            message += data
            if first & 0x80:
                print("<", message[:300].decode(errors="replace"))
                return json.loads(message)

    def until(self, kind, **fields):
        """Returns the frames up to and including the first that matches."""
        frames = [self.next()]
        while not {"type": kind, **fields}.items() <= frames[-1].items():
            frames.append(self.next())
        return frames

    def until_idle(self):
        return self.until("status", status="idle")
