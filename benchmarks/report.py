"""The size of a report, and the time that Chromium takes to open it and to search it."""

import argparse
import shutil
import statistics
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

MOST_MEGABYTES, MOST_SECONDS = 5, 1
DRAWN = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", nargs="?", type=Path, default=Path("reports/index.html"))
    page = parser.parse_args().page.resolve()
    if not page.is_file():
        parser.error(f"{page} is missing; `nox -s verify` writes the papers' report")
    if (chromium := shutil.which("chromium")) is None:
        parser.error("chromium is not on PATH")

    opening, working, searching = [], [], []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        for _ in range(7):
            # A new context has a new process and no cache.
            context = browser.new_context(offline=True)
            tab = context.new_page()
            meter = context.new_cdp_session(tab)
            meter.send("Performance.enable", {"timeDomain": "threadTicks"})
            tab.goto(page.as_uri())
            opening.append(tab.evaluate(DRAWN))
            metrics = {each["name"]: each["value"] for each in meter.send("Performance.getMetrics")["metrics"]}
            working.append(metrics["TaskDuration"])
            tab.fill("#search", "log")
            searching.append(tab.evaluate(DRAWN) - opening[-1])
            context.close()
        print(f"Chromium {browser.version}")

    megabytes = page.stat().st_size / 1e6
    print(f"size          {megabytes:.2f} MB (limit {MOST_MEGABYTES})")
    print(f"opens in      {statistics.median(opening):.2f} s, at worst {max(opening):.2f} (limit {MOST_SECONDS})")
    print(f"CPU to open   {statistics.median(working):.2f} s on the page's main thread")
    print(f"first search  {statistics.median(searching):.2f} s")
    return int(megabytes >= MOST_MEGABYTES or statistics.median(opening) >= MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
