"""Opens the console in headless Chromium, and prints what it found as JSON.

browser.py ADDRESS times PAGE...    the milliseconds until each is drawn; the first is a cold load
browser.py ADDRESS polls SECONDS    the paths that the overview asks for in that time
"""

import json
import shutil
import sys
from urllib.parse import urlsplit

from playwright.sync_api import Page, sync_playwright

# Goes to a page, unless this is the first, and waits for the frame after it has all its data.
DRAW = """async (fragment) => {
  const frame = () => new Promise(requestAnimationFrame);
  const old = fragment === null ? null : document.querySelector("h1");
  const started = old ? performance.now() : 0;
  if (old) location.hash = fragment;
  const waiting = () =>
    [old, null].includes(document.querySelector("h1")) || document.querySelector("[aria-busy]");
  while (waiting()) {
    if (performance.now() > started + 30000) throw new Error(`${location.hash} was never drawn`);
    await frame();
  }
  await frame();
  const failure = document.querySelector(".failure");
  if (failure) throw new Error(`${location.hash}: ${failure.textContent}`);
  return performance.now() - started;
}"""


def times(tab: Page, url: str, first: str, *others: str) -> dict[str, float]:
    tab.goto(f"{url}#/{first}", wait_until="commit")
    return {"load": tab.evaluate(DRAW, None)} | {
        page: tab.evaluate(DRAW, f"#/{page}") for page in others
    }


def polls(tab: Page, url: str, seconds: str) -> list[str]:
    times(tab, url, "")
    urls: list[str] = []
    tab.on("request", lambda request: urls.append(request.url))
    tab.wait_for_timeout(float(seconds) * 1000)
    return [urlsplit(each)._replace(scheme="", netloc="").geturl() for each in urls]


def main(address: str, job: str, *arguments: str) -> None:
    with sync_playwright() as playwright:
        # Without a graphics card, it would spend its time imitating one.
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        tab = browser.new_page(viewport={"width": 1440, "height": 900})
        # The browser is still starting, which is not the console's time.
        tab.wait_for_timeout(1000)
        measure = times if job == "times" else polls
        print(json.dumps(measure(tab, f"http://{address}/", *arguments)))


if __name__ == "__main__":
    main(*sys.argv[1:])
