"""A proxy on loopback that holds everything back, to stand in for a distant server."""

import asyncio
import contextlib
import threading
import time


class Delay:
    """Forwards `port` to `target`, adding `seconds` to each round trip. Bandwidth has no limit."""

    def __init__(self, target):
        self.target, self.seconds = target, 0.0
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, daemon=True).start()
        starting = asyncio.start_server(self._serve, "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(starting, loop).result()
        self.port = self._server.sockets[0].getsockname()[1]

    async def _serve(self, from_page, to_page):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self.target)
        await asyncio.gather(self._carry(from_page, to_server), self._carry(from_server, to_page))

    async def _carry(self, source, sink):
        waiting = asyncio.Queue()

        async def deliver():
            while chunk := await waiting.get():
                await asyncio.sleep(chunk[0] - time.monotonic())
                if not sink.is_closing():
                    sink.write(chunk[1])
            sink.close()

        delivery = asyncio.create_task(deliver())
        with contextlib.suppress(ConnectionError):
            while data := await source.read(1 << 20):
                waiting.put_nowait((time.monotonic() + self.seconds / 2, data))
        waiting.put_nowait(None)
        await delivery
