"""The page of `gnomon sun`, used as a reader would."""

import json
import unittest

from browser import PageTest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

NAME = "<img src=x onerror=alert(1)>.asc"
LABEL = "</script><b>door"

# A tower 8 m high on the 2 x 2 cells in the middle of 40 x 40 m.
ROWS = [" ".join("8" if {x, y} <= {19, 20} else "0" for x in range(40)) for y in range(40)]
RASTER = "ncols 40\nnrows 40\nxllcorner 0\nyllcorner 0\ncellsize 1\n" + "\n".join(ROWS)
SCREEN = "v 4 4 0\nv 12 4 0\nv 12 4 5\nv 4 4 5\nf 1 2 3 4\n"

# The colour that the map shows at a place of the raster.
COLOUR_AT = """
const { corner, perPixel } = placement();
const [x, y] = [arguments[0], 40 - arguments[1]].map((at, i) => corner[i] + at * perPixel[i]);
const pen = html("canvas").getContext("2d");
pen.drawImage(map, x, y, 1, 1, 0, 0, 1, 1);
return [...pen.getImageData(0, 0, 1, 1).data];
"""


class Study(PageTest):
    @classmethod
    def study(cls, page, flags):
        flags = f"--at 45,0 --step 20m --json -o {page} {flags}".split()
        return json.loads(cls.gnomon("sun", cls.folder / NAME, *flags))

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.folder / NAME).write_text(RASTER)
        (cls.folder / "screen.obj").write_text(SCREEN)
        (cls.folder / "p.csv").write_text(f"name,x,y\n{LABEL},20,23\nlawn,20,5\n")
        cls.figures = cls.study(
            "day.html", "--when 2027-03-21 --require 9h --proposed screen.obj:up=z"
        )
        cls.study("points.html", "--when 2027 --points p.csv")

    def load(self, page):
        self.open(page)
        self.wait_until(lambda: self.find_all("body.ready"))

    def press(self, name):
        next(button for button in self.find_all("button") if button.text == name).click()

    def is_sunny(self, x, y):
        red, _, blue, _ = self.browser.execute_script(COLOUR_AT, x, y)
        return red > blue

    def test_the_slider_moves_the_shadow_from_west_to_east(self):
        self.load("day.html")
        self.press("Shadows")
        self.assertEqual(self.find("#time").text, "12:00")
        self.assertEqual((self.is_sunny(20.5, 23.5), self.is_sunny(20.5, 31)), (False, True))
        self.find("#slider").send_keys(Keys.LEFT * 18)
        self.assertEqual(self.find("#time").text, "09:00")
        self.assertEqual((self.is_sunny(15.5, 23.5), self.is_sunny(24.5, 23.5)), (False, True))
        self.find("#slider").send_keys(Keys.RIGHT * 36)
        self.assertEqual((self.is_sunny(15.5, 23.5), self.is_sunny(24.5, 23.5)), (True, False))
        self.press("Play")
        self.wait_until(lambda: self.find("#time").text != "15:00")

    def test_the_proposal_shades_only_after(self):
        self.load("day.html")
        self.press("Shadows")
        self.assertFalse(self.is_sunny(8.5, 6.5))
        self.press("Before")
        self.assertTrue(self.is_sunny(8.5, 6.5))

    def test_it_shows_the_figures_and_fetches_nothing(self):
        self.load("day.html")
        after = self.figures["layers"]["hours_after"]
        self.assertIn(f"{after['mean']:.2f} h", self.find("#tiles").text)
        self.assertIn(f"{after['passing']:.1%}", self.find("#tiles").text)
        self.assertEqual(len(self.find_all("#assumptions li")), len(self.figures["assumptions"]))
        self.assertNotIn(str(self.folder), self.browser.page_source)
        ActionChains(self.browser, duration=0).move_to_element(self.find("#map")).perform()
        self.assertIn("Loss: ≈ 0.00 h", self.find("#reading").text)
        fetched = "return performance.getEntriesByType('resource').length"
        self.assertEqual(self.browser.execute_script(fetched), 0)

    def test_a_year_offers_its_seasons_and_names_stay_text(self):
        self.load("points.html")
        days = [option.text.split()[1] for option in Select(self.find("#day")).options]
        self.assertEqual((len(days), days[-1]), (3, "December"))
        self.assertIn("June", days)
        self.assertEqual(self.find("h1").text, NAME)
        self.assertEqual(self.find("#table td").text, LABEL)
        self.assertEqual(self.find_all("img, #table b"), [])


if __name__ == "__main__":
    unittest.main()
