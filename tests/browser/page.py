"""The view's page as a user sees and works it. Every wait is for a condition."""

import io
import re

import numpy as np
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE_SECONDS = 120


class Picture:
    """What WebGL drew, sorted by colour."""

    def __init__(self, png):
        self.pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), dtype=int)
        red, green, blue = np.moveaxis(self.pixels, 2, 0)
        self.lit = self.pixels.max(axis=2) > 40
        self.stars = (red > 80) & (red > green) & (green > blue + 10)
        self.dark_matter = (blue > 50) & (blue > red + 15) & (blue > green + 15)
        self.lmc = (red > 50) & (red > green + 15) & (blue > green + 4)

    def middle_of(self, mask):
        """From the picture's centre, in pixels."""
        return np.median(np.argwhere(mask), axis=0) - np.array(mask.shape) / 2

    def differs_from(self, other):
        return (np.abs(self.pixels - other.pixels).max(axis=2) > 30).sum() > 30


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, address):
        self.browser.get(address)
        self.until(lambda: self.text("time"))

    def until(self, condition):
        return WebDriverWait(self.browser, PATIENCE_SECONDS, 0.1).until(lambda _: condition())

    def element(self, name):
        return self.browser.find_element(By.ID, name)

    def text(self, name):
        return self.element(name).get_property("textContent")

    def number(self, name):
        return float(re.search(r"[-\d.]+", self.text(name).replace(",", "").replace("\u2212", "-"))[0])

    def click(self, *names):
        for name in names:
            self.element(name).click()

    def is_playing(self):
        return self.element("play").get_attribute("aria-label") == "Pause"

    def pause(self):
        self.click("play")
        self.until(lambda: not self.is_playing())

    def scrub_to_start(self):
        self.element("scrub").send_keys(Keys.HOME)
        self.until(lambda: self.number("step") == 0)

    def scrub_to_end(self):
        last = int(self.element("scrub").get_attribute("max"))
        self.element("scrub").send_keys(Keys.END)
        self.until(lambda: self.number("step") == last)

    def drag(self, right, down):
        ActionChains(self.browser).drag_and_drop_by_offset(self.element("guides"), right, down).perform()

    def scroll(self, down):
        origin = ScrollOrigin.from_element(self.element("guides"))
        ActionChains(self.browser).scroll_from_origin(origin, 0, down).perform()

    def picture(self):
        """Without the text and the lines that lie over it, and after what the controls have asked for."""
        fade = "for (const each of document.querySelectorAll('#stage > :not(#space)')) each.style.opacity = "
        self.browser.execute_async_script(fade + "0; requestAnimationFrame(arguments[0])")
        png = self.element("space").screenshot_as_png
        self.browser.execute_script(fade + "1")
        return Picture(png)

    def picture_when(self, condition):
        return self.until(lambda: (picture := self.picture()) and condition(picture) and picture)

    def still_picture(self):
        """Once the camera has come to rest."""
        seen = [self.picture()]
        return self.picture_when(lambda new: seen.append(new) or (new.pixels == seen[-2].pixels).all())
