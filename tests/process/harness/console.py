"""The web console, in a browser's tab."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from .waiting import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)


class Console:
    """Notes in `faults` each error of the page, and each request to another origin."""

    def __init__(self, page, url):
        self.page = page
        self.url = url
        self.faults = []
        # What a page shows may be gone by the time that it is read again.
        self._expected = ["status of 404"]
        self.main = page.locator("main")
        self.dialog = page.get_by_role("dialog")
        page.set_default_timeout(PATIENCE * 1000)
        page.on("console", self._logged)
        page.on("request", self._requested)
        page.on("pageerror", lambda error: self.faults.append(error.stack))

    def expect_failures(self, *texts):
        """The browser logs each request that fails."""
        self._expected += texts

    def go(self, page="", **parameters):
        self.page.goto(f"{self.url}/#/{page}?{urlencode(parameters)}")

    def open(self, title, page="", **parameters):
        self.go(page, **parameters)
        self.wait_for(title)

    def wait_for(self, title):
        """Waits until the page with this title has all its parts."""
        expect(self.page.locator("h1")).to_have_text(title)
        expect(self.page.locator("[aria-busy], .failure")).to_have_count(0)

    def follow(self, link, title=None):
        self.main.get_by_role("link", name=link, exact=True).first.click()
        self.wait_for(title or link)

    def press(self, label, within=None):
        (within or self.main).get_by_role("button", name=label, exact=True).click()

    def fill(self, fields, within=None):
        """`fields` are by their names in the form."""
        for name, value in fields.items():
            field = (within or self.dialog).locator(f"[name='{name}']")
            if isinstance(value, bool):
                field.set_checked(value)
            else:
                field.fill(str(value))
                field.blur()

    def submit(self, typed_name=None):
        if typed_name:
            self.dialog.get_by_label("Type its name").fill(typed_name)
        self.dialog.locator("[type=submit]").click()

    def confirm(self, typed_name=None):
        """Submits the dialog, and waits until that has worked."""
        self.submit(typed_name)
        expect(self.dialog.locator("form")).to_have_count(0)

    def act(self, label, fields=None, within=None, typed_name=None):
        self.press(label, within)
        self.fill(fields or {})
        self.confirm(typed_name)

    def take_secret(self):
        secret = self.dialog.locator("pre").inner_text()
        self.press("Done", self.dialog)
        return secret

    def log_in(self, user, secret):
        self.fill({"user": user, "secret": secret}, self.main)
        self.press("Log in")

    def panel(self, title):
        return self.main.get_by_role("region", name=title, exact=True)

    def rows(self, within=None):
        return (within or self.main).locator("tbody tr")

    def row(self, text):
        return self.rows().filter(has_text=text)

    def column(self, number):
        return self.rows().locator(f"td:nth-child({number})")

    def figure(self, name):
        tiles = self.main.locator(".figure")
        return tiles.filter(has_text=re.compile(rf"^{name}[\d–]")).locator("strong")  # noqa: RUF001

    def _logged(self, message):
        expected = any(text in message.text for text in self._expected)
        if message.type == "error" and not expected:
            self.faults.append(f"{message.text} ({message.location['url']})")

    def _requested(self, request):
        if not request.url.startswith(f"{self.url}/"):
            self.faults.append(f"a request to {request.url}")
