"""Debian's Chromium, headless and with WebGL on the CPU."""

import shutil

from selenium import webdriver

FLAGS = (
    "--headless=new",
    "--no-sandbox",  # which root needs; it opens only the tests' own pages
    "--disable-dev-shm-usage",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-accelerated-2d-canvas",  # which is slow without a GPU
    "--disable-gpu-compositing",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--disable-background-networking",
    "--disable-component-update",
)


def start_chromium(width, height):
    """With a page of that size. Selenium is given both programs, so that it fetches none."""
    programs = [shutil.which(name) for name in ("chromium", "chromedriver")]
    assert all(programs), "install chromium and chromium-driver, as scripts/test-view does"
    options = webdriver.ChromeOptions()
    options.binary_location = programs[0]
    for flag in FLAGS:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    browser = webdriver.Chrome(options, webdriver.ChromeService(programs[1]))
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    return browser
