"""A TCP relay on loopback that stands for the network and a load balancer: it can be cut, and it fails over."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Thread


class Relay:
    def __init__(self, listener: socket.socket, ports: Sequence[int]) -> None:
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.is_cut = False
        self._ports = ports
        self._open: list[socket.socket] = []
        Thread(target=self._accept, args=[listener], daemon=True).start()

    def cut(self) -> None:
        self.is_cut = True
        while self._open:
            _hang_up(self._open.pop())

    def _accept(self, listener: socket.socket) -> None:
        with suppress(OSError):
            while True:
                near = listener.accept()[0]
                if (far := self._first_that_answers()) is None:
                    near.close()
                    continue
                self._open += [near, far]
                for pair in ((near, far), (far, near)):
                    Thread(target=_pump, args=pair, daemon=True).start()

    def _first_that_answers(self) -> socket.socket | None:
        for port in () if self.is_cut else self._ports:
            with suppress(ConnectionRefusedError):
                return socket.create_connection(("127.0.0.1", port))
        return None


def _pump(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    _hang_up(target)


def _hang_up(end: socket.socket) -> None:
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()


@contextmanager
def relaying(ports: Sequence[int]) -> Iterator[Relay]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        relay = Relay(listener, ports)
        try:
            yield relay
        finally:
            relay.cut()
            listener.shutdown(socket.SHUT_RDWR)
