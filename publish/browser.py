"""A headless Chromium that can load only local files and 127.0.0.1."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from selenium import webdriver

BROWSER, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
HAS_CHROMIUM = bool(BROWSER and DRIVER)
FLAGS = [
    "headless",
    "disable-gpu",
    "disable-quic",
    "no-first-run",
    "disable-sync",
    "disable-background-networking",
    "disable-component-update",
    "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def launch_chromium() -> Iterator[webdriver.Chrome]:
    """Yield a WebDriver, whose ``get_log("browser")`` lists script errors and failed requests."""
    if not (BROWSER and DRIVER):
        raise FileNotFoundError(
            f"chromium and chromedriver must be on PATH, found {BROWSER} and {DRIVER}"
        )
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        for flag in [*FLAGS, "window-size=1280,1400", f"user-data-dir={profile}"]:
            options.add_argument(f"--{flag}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as browser:
            browser.set_script_timeout(120)
            yield browser


def resize_viewport(browser: webdriver.Chrome, width: int, height: int) -> None:
    """Set the viewport's size in CSS pixels, which may be below the minimum window size."""
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def load_page(browser: webdriver.Chrome, url: str) -> None:
    """Open `url`, and wait until its formulas are typeset and its fonts are loaded."""
    browser.get(url)
    browser.execute_script(
        "return Promise.resolve(window.MathJax?.startup.promise)"
        ".then(() => document.body.offsetHeight).then(() => document.fonts.ready).then(() => 0)"
    )
