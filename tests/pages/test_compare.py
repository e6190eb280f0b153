"""The report of `gnomon compare`, used as a reader would."""

import json
import unittest

from browser import PageTest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

NAME = "<img src=x onerror=alert(1)> &amp; 'é\"<!--<script>.obj"

# A unit roof, one above a floor. Its shadow is the square from (1, 0) to (2, 1).
SCENE = """\
v -6 -6 0\nv 6 -6 0\nv 6 6 0\nv -6 6 0\nf 1 2 3 4
v 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\nf 5 6 7 8
"""
VIEW = (
    "--up z --light sun:toward=-1,0,1 --camera eye=1.5,0.5,9:target=1.5,0.5,0:ortho=3 --size 90x60"
)
NO_SHADOW = "map:size=64:bias=9"


class Report(PageTest):
    @classmethod
    def compare(cls, report, *specs):
        techniques = [f"--technique={spec}" for spec in specs]
        return json.loads(
            cls.gnomon("compare", NAME, *VIEW.split(), *techniques, "--json", "-o", report)
        )

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.folder / NAME).write_text(SCENE)
        cls.figures = cls.compare("report.html", "map:size=64", NO_SHADOW, "ray", "map:size=2")

    def setUp(self):
        self.open("report.html")
        self.wait_until(lambda: len(self.find_all("#gallery article")) == 3)

    def specs(self):
        return [cell.text for cell in self.find_all("#figures tbody code")]

    def red_on_screen_in_the_shadow(self):
        """Of the middle of the wipe, as it is shown."""
        shot = "data:image/png;base64," + self.find("#wipe").screenshot_as_base64
        return self.browser.execute_script(
            "return loadPixels(arguments[0]).then("
            "({ data, width, height }) => data[4 * ((height >> 1) * width + (width >> 1))])",
            shot,
        )

    def test_names_stay_text(self):
        self.assertEqual(self.find("h1").text, NAME)
        self.assertTrue(self.browser.title.endswith(NAME))
        self.assertEqual(self.find_all("img"), [])

    def test_it_shows_the_figures_and_fetches_nothing(self):
        for row, technique in zip(
            self.find_all("#figures tbody tr"), self.figures["techniques"], strict=True
        ):
            self.assertIn(f"{technique['mean_error']:.5f}", row.text)
            self.assertEqual("Pareto" in row.text, technique["pareto"])
        self.assertEqual(len(self.find_all("#plot circle")), 3)
        self.assertIn("no room for the filter", self.find("#skipped").text)
        fetched = "return performance.getEntriesByType('resource').length"
        self.assertEqual(self.browser.execute_script(fetched), 0)

    def test_the_table_sorts_both_ways(self):
        self.assertEqual(self.specs(), ["map:size=64", NO_SHADOW, "ray"])
        heading = next(each for each in self.find_all("#figures th") if each.text == "Mean error")
        heading.click()
        self.assertEqual(self.specs(), ["ray", "map:size=64", NO_SHADOW])
        heading.click()
        self.assertEqual(self.specs(), [NO_SHADOW, "map:size=64", "ray"])

    def test_the_wipe_uncovers_the_technique_or_the_truth(self):
        Select(self.find("#choice")).select_by_visible_text(NO_SHADOW)
        self.find_all("#modes button")[1].click()  # the mask alone
        split = self.find("#split")
        drag = ActionChains(self.browser, duration=0)
        drag.drag_and_drop_by_offset(split, split.size["width"] // 3, 0).perform()
        self.assertEqual(self.red_on_screen_in_the_shadow(), 255)
        split.send_keys(Keys.HOME)
        self.assertEqual(self.red_on_screen_in_the_shadow(), 0)

        split.send_keys(Keys.END)
        self.find_all("#plot circle")[0].click()
        self.assertEqual(self.find("#label").text, "map:size=64")
        self.assertEqual(self.red_on_screen_in_the_shadow(), 0)

    def test_a_report_of_refusals_alone_opens(self):
        self.compare("refusals.html", "map:size=2")
        self.open("refusals.html")
        self.assertIn("map:size=2", self.find("#skipped").text)


if __name__ == "__main__":
    unittest.main()
