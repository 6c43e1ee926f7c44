# SPDX-License-Identifier: Apache-2.0
"""A line to a server on the loopback interface that breaks."""

import select
import socket
import threading
from contextlib import suppress

from lab.loopback_ssh import HOST

UP, DOWN = 0, 1


class Line:
    """Carries one connection to the server, and cuts it after `limit` bytes in one direction."""

    def __init__(self, server, direction=UP, limit=1 << 20):
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        self.carried = [0, 0]
        arguments = (server.port, direction, limit)
        threading.Thread(target=self._carry, args=arguments, daemon=True).start()

    def _carry(self, port, direction, limit):
        with self._listener:
            near, _ = self._listener.accept()
        with near, socket.create_connection((HOST, port)) as far, suppress(ConnectionError):
            ends = [near, far]
            while self.carried[direction] < limit:
                way = ends.index(select.select(ends, [], [])[0][0])
                data = ends[way].recv(limit - self.carried[way] if way == direction else 1 << 16)
                if not data:
                    return
                self.carried[way] += len(data)
                ends[1 - way].sendall(data)
