"""The pages with a lot behind them: an hour's session, its export, and a list of 10,000 sessions.

The long sessions repeat a real clip's observations at 30 frames a second, stored as a live session stores them.
"""

import os
import re
import statistics
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from playwright.sync_api import Page

from tests.harness.chromium import browsing
from tests.harness.processes import serving
from tests.harness.socket_client import WebClient

_PASSWORD = "a long passphrase"
_PAN = """async () => {
  const lanes = document.querySelector("#lanes");
  const frame = () => new Promise(requestAnimationFrame);
  const intervalsMs = [];
  for (let step = 0, lastMs = await frame(); step < 240; step++) {
    lanes.dispatchEvent(new WheelEvent("wheel", { deltaX: step < 120 ? 4 : -4, cancelable: true }));
    const nowMs = await frame();
    intervalsMs.push(nowMs - lastMs);
    lastMs = nowMs;
  }
  return intervalsMs;
}"""


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    clip = parser.parse_args().clip

    with TemporaryDirectory() as folder:
        os.environ.update(MIEN_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="webapp.settings")
        django.setup()
        from benchmarks.large_store import fill

        addresses = fill(clip, _PASSWORD, minutes=(6, 60), sessions=10_000)
        with serving() as server:
            _time_list(_signed_in(server.url))
            with browsing() as page:
                cookies = _signed_in(server.url).cookies.items()
                page.context.add_cookies([{"name": name, "value": value, "url": server.url} for name, value in cookies])
                _time_session(page, server.url + addresses[60])
        for minutes, address in addresses.items():
            with serving() as server:
                start_s = time.perf_counter()
                size = len(_signed_in(server.url).get(f"{address}export/frames.csv"))
                peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.popen.pid}/status").read_text())
                assert peak
                print(
                    f"export of {minutes} min: {size / 1e6:.0f} MB in {time.perf_counter() - start_s:.1f} s, "
                    f"server's peak memory {int(peak[1]) / 1000:.0f} MB"
                )


def _signed_in(url: str) -> WebClient:
    client = WebClient(url)
    client.post("/accounts/sign-in/", username="benchmark", password=_PASSWORD)
    return client


def _time_list(client: WebClient) -> None:
    for query in ("", "?page=300", "?q=session+9", "?expression=smile&quality=good&sort=usable"):
        times_ms = []
        for _ in range(9):
            start_s = time.perf_counter()
            client.get(f"/sessions/{query}")
            times_ms.append(1000 * (time.perf_counter() - start_s))
        print(f"list{query}: {statistics.median(times_ms):.0f} ms")


def _time_session(page: Page, url: str) -> None:
    times_ms = []
    for _ in range(5):
        page.goto(url)
        page.wait_for_selector("#lanes[aria-busy=false]")
        page.wait_for_function("() => document.querySelector('.verdict').textContent !== 'Waiting'")
        times_ms.append(page.evaluate("performance.now()"))
    print(
        f"an hour's page, until lanes and evidence are drawn: {statistics.median(times_ms):.0f} ms, "
        f"and {times_ms[0]:.0f} ms in a new browser"
    )
    for zooms in (1, 3, 3):
        for _ in range(zooms):
            page.keyboard.press("+")
        page.wait_for_timeout(1500)
        intervals_ms = page.evaluate(_PAN)
        print(
            f"panning: {1000 / statistics.mean(intervals_ms):.0f} frames a second, "
            f"p95 {statistics.quantiles(intervals_ms, n=20)[-1]:.0f} ms"
        )


if __name__ == "__main__":
    main()
