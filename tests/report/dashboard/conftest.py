"""Real browsers behind one small interface. Neither can look up a host name.

Playwright drives Chromium. It cannot drive a stock Firefox ESR, which Mozilla's Marionette does.
"""

import json
import shutil
import time

import pytest
from marionette_driver import keys, marionette
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
WATCH = "window.faults = []; onerror = onunhandledrejection = (e) => faults.push(e.reason ?? e); 0"


class Tab:
    """Elements are named by a CSS selector and, among several, by the start of their text."""

    def open(self, address):
        self.goto("about:blank")
        self.goto(address)
        self.js(WATCH)
        self.settle()

    def until(self, probe):
        deadline = time.monotonic() + 120
        while not (value := probe()):
            assert time.monotonic() < deadline, self.faults
            time.sleep(0.02)
        return value

    def settle(self):
        self.until(lambda: self.js("document.body.ariaBusy === 'false'"))

    def each(self, selector, expression):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.js(f"{found}.map((e) => {expression})")

    def texts(self, selector):
        return self.each(selector, r"e.textContent.replace(/\s+/g, ' ').trim()")

    def click(self, selector, text=""):
        index = next(n for n, each in enumerate(self.texts(selector)) if each.startswith(text))
        self.point_at(selector, index).click()

    def point_at(self, selector, index=0):
        """Scroll it clear of the toolbar."""
        found = f"document.querySelectorAll({json.dumps(selector)})[{index}]"
        self.js(f"{found}.scrollIntoView({{block: 'center'}})")
        return self.element(selector, index)

    def box(self, selector):
        self.point_at(selector)
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]


class Chromium(Tab):
    def __init__(self, browser, **options):
        self.page, self.faults = browser.new_page(**options), []
        self.page.set_default_timeout(120_000)
        self.page.on("pageerror", self.faults.append)
        self.page.on("console", lambda m: m.type == "error" and self.faults.append(m.text))
        self.goto, self.js, self.back = self.page.goto, self.page.evaluate, self.page.go_back

    def element(self, selector, index=0):
        return self.page.locator(selector).nth(index)

    def choose(self, selector, value):
        self.page.select_option(selector, value)

    def type(self, selector, text):
        self.element(selector).focus()
        self.page.keyboard.press("End")
        self.page.keyboard.type(text)

    def press(self, selector, key):
        self.element(selector).press(key)

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end)
        self.page.mouse.up()

    def resize(self, width):
        self.page.set_viewport_size({"width": width, "height": 800})

    def download(self, selector, text=""):
        with self.page.expect_download() as download:
            self.click(selector, text)
        return download.value.path().read_bytes()


class Firefox(Tab):
    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.faults = driver, downloads, []
        self.goto, self.back = driver.navigate, driver.go_back

    def js(self, expression):
        return self.driver.execute_script(
            "return (0, eval)(arguments[0])", [expression], sandbox=None
        )

    def element(self, selector, index=0):
        return self.driver.find_elements("css selector", selector)[index]

    def choose(self, selector, value):
        index = self.each(f"{selector} option", "e.value").index(value)
        self.element(f"{selector} option", index).click()

    def type(self, selector, text):
        self.element(selector).send_keys(keys.Keys.END, text)

    def press(self, selector, key):
        self.element(selector).send_keys(getattr(keys.Keys, key.upper().replace("ARROW", ""), key))

    def drag(self, start, end):
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(*map(round, start)).pointer_down()
        mouse.pointer_move(*map(round, end)).pointer_up().perform()

    def resize(self, width):
        self.driver.set_window_rect(width=width, height=900)

    def download(self, selector, text=""):
        before = set(self.downloads.iterdir())
        self.click(selector, text)

        def arrived():
            files = set(self.downloads.iterdir()) - before
            return len(files) == 1 and (file := files.pop()).suffix != ".part" and file.read_bytes()

        return self.until(arrived)


@pytest.fixture(scope="package")
def chromium():
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")
    no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[no_names])


@pytest.fixture(scope="package")
def chromium_tab(chromium):
    return Chromium(chromium, viewport={"width": 1280, "height": 800})


@pytest.fixture(scope="package")
def firefox_tab(tmp_path_factory):
    if not FIREFOX:
        pytest.skip("firefox is not on PATH")
    folder, downloads = tmp_path_factory.mktemp("firefox"), tmp_path_factory.mktemp("downloads")
    preferences = {
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "fission.autostart": False,  # a process for each page takes most of the time
    }
    options = {"app": "fxdesktop", "headless": True, "port": 0, "prefs": preferences}
    driver = marionette.Marionette(bin=FIREFOX, gecko_log=str(folder / "log"), **options)
    try:
        driver.start_session()
        (tab := Firefox(driver, downloads)).resize(1280)
        yield tab
    finally:
        driver.cleanup()


@pytest.fixture(params=["chromium_tab", "firefox_tab"])
def tab(request):
    """A test also fails if the page raises an error, or Chromium logs one."""
    tab = request.getfixturevalue(request.param)
    tab.faults.clear()
    yield tab
    assert tab.faults + tab.js("window.faults ?? []") == []


@pytest.fixture
def phone(chromium):
    tab = Chromium(chromium, viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    yield tab
    tab.page.close()
