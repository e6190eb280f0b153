"""Opens pages that the command writes in headless Chromium, as files, with no host name known."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE = 60  # seconds


def start_chromium(width=1280, height=900):
    options = webdriver.ChromeOptions()
    for argument in (
        "--headless",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--window-size={width},{height}",
    ):
        options.add_argument(argument)
    if os.geteuid() == 0:  # Chromium does not start as root otherwise
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = os.environ.get("CHROMEDRIVER", "chromedriver")
    return webdriver.Chrome(service=Service(driver), options=options)


class PageTest(unittest.TestCase):
    """Tests of a class share a browser and a scratch folder. Each must leave the console empty."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.browser = cls.enterClassContext(start_chromium())

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    @classmethod
    def gnomon(cls, *arguments):
        """Runs the command in the scratch folder, and gives its standard output."""
        command = [os.environ["GNOMON"], *arguments]
        return subprocess.check_output(command, cwd=cls.folder, text=True)

    def open(self, name):
        self.browser.get((self.folder / name).as_uri())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def wait_until(self, condition):
        WebDriverWait(self.browser, PATIENCE, poll_frequency=0.02).until(lambda _: condition())
