"""The page that `stampede report` writes, in headless Chromium."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from math import cos, sin
from pathlib import Path

from support import DIAL, GAMBLE, ROOT, STAMPEDE, TWIN, metrics, sets, stampede, wait_for

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.keys import Keys
except ImportError:
    webdriver = None

SLIDE = ROOT / "tests/tasks/slide.yaml"
MARKUP = "<b id=injected>\"é' &amp; $(x)"
# It pushes all the way, so the puck is at 0.1 m for each tick. Tuning can move only the sets.
RULES = """Engine: slide
description: </script><h1 id=injected>
InputVariable: left_m
  range: -2 2
  term: near Ramp 2.5 -1.5
  term: far Ramp -1.5 2.5
  term: behind Ramp -1.5 -2
OutputVariable: push
  range: -1 1
  defuzzifier: WeightedAverage
  term: ahead Constant 1
RuleBlock:
  rule: if left_m is near then push is ahead
  rule: if left_m is far then push is ahead
  rule: if left_m is behind then push is ahead
"""
BEHAVIOUR = """states:
  wait:
    do: {push: 0}
    min_seconds: 0.5
    go_to: {slide: left_m > 0}
  slide:
    do: {push: 1}
"""
# The middle of the magenta pixels, as a share of the first picture's width.
FIND_PUCK = """
const canvas = document.querySelector("#replays canvas");
const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
let [sum, count] = [0, 0];
for (let i = 0; i < pixels.length; i += 4)
  if (pixels[i] === 255 && pixels[i + 1] === 0)
    [sum, count] = [sum + i / 4 % canvas.width, count + 1];
return count && sum / count / canvas.width;
"""
# In each picture, the middle of the magenta pixels, as a share of its height from the bottom.
FIND_HEIGHTS = """
return [...document.querySelectorAll("#replays canvas")].map((canvas) => {
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0); // Chromium warns if one canvas is read often
  const pixels = copy.getImageData(0, 0, canvas.width, canvas.height).data;
  let [sum, count] = [0, 0];
  for (let i = 0; i < pixels.length; i += 4)
    if (pixels[i] === 255 && pixels[i + 1] === 0)
      [sum, count] = [sum + Math.floor(i / 4 / canvas.width) + 0.5, count + 1];
  return 1 - sum / count / canvas.height;
});
"""
# The middle of the map's red pixels, as shares of its width and its height.
FIND_RING = """
const canvas = document.querySelector("#failures canvas");
const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
let [x, y, count] = [0, 0, 0];
for (let i = 0; i < pixels.length; i += 4)
  if (pixels[i] === 0xdc && pixels[i + 1] === 0x2f && pixels[i + 3] === 255)
    [x, y, count] = [x + i / 4 % canvas.width, y + Math.floor(i / 4 / canvas.width), count + 1];
return [x / count / canvas.width, y / count / canvas.height];
"""


def number(shown):
    return float(shown.replace("−", "-").replace(",", "").rstrip("%"))


@unittest.skipUnless(webdriver and shutil.which("chromedriver"), "needs Chromium and Selenium")
class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.mkdtemp(prefix="stampede-test-")
        cls.addClassCleanup(shutil.rmtree, folder)
        cls.addClassCleanup(os.chdir, ROOT)
        os.chdir(folder)
        Path("rules.fll").write_text(RULES)
        Path("states.yaml").write_text(BEHAVIOUR)
        Path("fuzzy.yaml").write_text(
            f"task: {json.dumps(str(SLIDE.with_suffix('.c')))}\niterations: 3\n"
            "controller: {kind: fuzzy, file: rules.fll, tune: sets}\nlearner: es\n"
        )
        stampede("train", "fuzzy.yaml", "--out", MARKUP, *TWIN)
        stampede("train", SLIDE, "--out", "network", *sets("parameters.stride_m=0.12"), *TWIN)
        stampede("train", DIAL, "--out", "dial", *TWIN)
        cls.runs = stampede("report", MARKUP, "network", "dial", "--episodes", 200, *TWIN)["runs"]
        faulty = sets("parameters.nan_beyond_m=1.9", "max_ticks=5000")
        stampede(
            "report",
            "states.yaml",
            "--config",
            SLIDE,
            "--baseline",
            "states.yaml",
            *faulty,
            "--episodes",
            50,
            "-o",
            "states.html",
            *TWIN,
        )

        options = webdriver.ChromeOptions()
        # The sandbox needs privileges that containers lack. Nothing may be fetched.
        for flag in [
            "headless=new",
            "no-sandbox",
            "disable-gpu",
            "disable-dev-shm-usage",
            "force-prefers-reduced-motion",
            "disable-background-networking",
            "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost",
        ]:
            options.add_argument(f"--{flag}")
        cls.browser = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )
        cls.addClassCleanup(cls.browser.quit)

    def open(self, place="", page="report.html", width=1200):
        size = {"width": width, "height": 1400, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.browser.get("about:blank")
        self.browser.get(f"{Path(page).resolve().as_uri()}#{place}")
        self.browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])
        self.assertEqual(self.all("#injected"), [])

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.browser.execute_script(script, selector)

    def choose(self, label):
        self.all(".choices label")[self.texts(".choices label").index(label)].click()

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def frame(self):
        return int(self.all(".scrub input")[0].get_property("value"))

    def plotted(self):
        return dict(zip(self.texts(".plots .name"), self.texts(".plots figcaption b")))

    def test_results_and_curves_are_those_of_the_runs(self):
        self.open()
        rules, network = self.runs[:2]
        names = [MARKUP, "the rules before tuning", "network", "an untrained network"]
        self.assertEqual(self.texts(".results th b"), names)
        judged = [rules, rules["baseline"], network, network["baseline"]]
        for shown, wanted in zip(self.texts(".results td b"), judged):
            self.assertAlmostEqual(number(shown), 100 * wanted["success_rate"], delta=0.051)
        self.assertIn("worlds that differ in stride_m.", self.texts(".warning")[0])
        self.assertEqual(len(self.all(".chart .champion")), 4)
        self.choose("Iterations")
        chart = self.all(".chart > svg")[1]
        near_the_end = chart.size["width"] // 2 - 20
        webdriver.ActionChains(self.browser).move_to_element_with_offset(
            chart, near_the_end, 0
        ).perform()
        wanted = [metrics(MARKUP)[2]["champion_return"], metrics("network")[3]["champion_return"]]
        self.assertEqual(len(self.texts(".tip b")), 2)
        for shown, value in zip(self.texts(".tip b"), wanted):
            self.assertAlmostEqual(number(shown), float(value), delta=0.02)
        self.all(".legend input")[0].click()
        self.assertEqual(len(self.all(".chart .champion")), 2)

    def test_the_picture_plots_and_rules_follow_the_scrubber(self):
        self.open("tick=0")
        self.assertEqual(self.texts(".pictures figcaption"), ['<h1 id="injected">pane</h1>'])
        self.assertEqual(len(self.all("#replays canvas")), 2)
        start_m = number(self.plotted()["left_m"])
        self.press(Keys.SHIFT, Keys.RIGHT, Keys.NULL, Keys.RIGHT, Keys.RIGHT, Keys.LEFT)
        self.assertEqual(self.texts(".clock"), ["1.10 / 2.00 s · tick 11"])
        self.assertAlmostEqual(self.browser.execute_script(FIND_PUCK), (1 + 1.1) / 4, delta=0.004)
        plotted = self.plotted()
        self.assertAlmostEqual(number(plotted["left_m"]), start_m - 1.1, delta=0.01)
        self.assertEqual(plotted["<img id=injected> a name that is cut: "], "1,100,000")

        far = (start_m - 1.1 + 1.5) / 4
        bars = self.all(".rules td:nth-child(3) .bar > i")
        shares = [float(bar.get_attribute("style")[7:-2]) / 100 for bar in bars]
        for share, wanted in zip(shares, [1 - far, far, 0]):
            self.assertAlmostEqual(share, wanted, delta=0.01)
        self.assertEqual(self.texts(".rules td.number"), ["100.0%", "100.0%", "0.0%"])
        self.assertEqual(len(self.all(".sets .area")), 3)

        self.all(".plots .field")[0].click()
        self.assertEqual(self.frame(), 10)
        self.all(".scrub input")[0].send_keys(Keys.END)
        wanted = self.runs[0]["replays"]["typical"]["return"]
        self.assertAlmostEqual(number(self.plotted()["return so far"]), wanted, delta=0.06)

    def test_height_is_shown_from_a_slant_and_from_the_side(self):
        stampede("train", ROOT / "tests/tasks/moth.yaml", "--out", "moth", *TWIN)
        stampede("report", "moth", "--episodes", 4, "-o", "moth.html", *TWIN)
        self.open("tick=0", "moth.html")
        self.assertEqual(self.texts(".pictures figcaption"), ["from the side"])
        # The view is 12 by 10 by 8, with a margin of 2% of its width. The moth starts at 1, 1, 6.
        east, north, up = sin(0.45) * sin(0.5), cos(0.45) * sin(0.5), cos(0.5)
        room = 0.02 * (12 * cos(0.45) + 10 * sin(0.45))
        wanted = (room + east + north + 6 * up) / (2 * room + 12 * east + 10 * north + 8 * up)
        self.assertAlmostEqual(self.browser.execute_script(FIND_HEIGHTS)[0], wanted, delta=0.01)
        for _ in range(3):  # the side view is only 120 pixels high
            wanted = (number(self.plotted()["z"]) + 0.24) / 8.48
            self.assertAlmostEqual(self.browser.execute_script(FIND_HEIGHTS)[1], wanted, delta=0.02)
            self.press(Keys.RIGHT, Keys.RIGHT, Keys.RIGHT)

    def test_it_plays_pauses_and_keeps_its_place(self):
        self.open("tick=0")
        self.choose("network")
        self.choose("Worst")
        self.assertIn(
            f"episode {self.runs[1]['replays']['worst']['episode']} ", self.texts(".outcome")[0]
        )
        self.press(Keys.SPACE)
        wait_for(lambda: self.frame() == 20)
        self.assertEqual(self.texts(".play"), ["Play"])
        self.all("option")[0].click()
        self.all(".play")[0].click()
        wait_for(lambda: self.frame() < 20)
        self.assertEqual(self.texts(".play"), ["Pause"])
        self.all(".play")[0].click()
        paused = self.frame()
        wait_for(lambda: f"tick={paused}" in self.browser.current_url)
        self.browser.refresh()
        self.assertEqual(self.frame(), paused)
        self.assertEqual(self.texts("#replays :checked + span"), ["network", "Worst"])

    def test_another_task_has_its_own_tab_and_plots_without_a_drawing(self):
        self.open()
        self.choose("dial.c")
        self.assertEqual(self.texts(".results th b"), ["dial", "an untrained network"])
        self.assertEqual(self.all("canvas"), [])
        self.assertEqual(list(self.plotted()), ["return so far", "reward"])
        self.assertRegex(self.texts(".plots .legend")[0], "Constant: dial .* target ")

    def test_a_behaviour_shows_its_state_through_a_thinned_episode(self):
        self.open("tick=0", "states.html")
        self.assertEqual(self.all("#learning"), [])
        self.assertIn("5,000 ticks, one in 3 shown", self.texts(".outcome")[0])
        for state in "wait", "slide":
            self.assertEqual(self.texts("#state"), [state])
            self.assertEqual(self.texts(".node.active text"), [state])
            self.press(Keys.RIGHT, Keys.RIGHT, Keys.RIGHT)
        self.assertIn("the return was not finite in", self.texts(".warning")[0])
        self.choose("Worst")
        self.assertIn("Return not finite", self.texts(".outcome")[0])

    def test_a_sweep_is_ranked_with_a_dot_for_each_seed(self):
        shutil.copy(DIAL.with_suffix(".c"), "<b id=injected>.c")
        varied = ["--vary", f"task={Path('<b id=injected>.c').resolve()}"]
        varied += ["--vary", "learner.population=4,16", "--seeds", 5, "--iterations", 2]
        table = stampede("sweep", DIAL, *varied, "--out", "grid", *TWIN)
        stampede("report", "grid", "--episodes", 8, "-o", "grid.html", *TWIN)
        self.assertNotIn(Path.cwd().name, Path("grid.html").read_text())
        self.open(page="grid.html")
        cells = self.texts(".card > .scrolls .sweep td b:not([style])")
        for row, shown in zip(table["settings"], (cells[:3], cells[3:]), strict=True):
            self.assertEqual(
                shown[:2], ["<b id=injected>.c", row["settings"]["learner.population"]]
            )
            self.assertAlmostEqual(number(shown[2]), row["validation_return"], delta=0.01)
        self.assertEqual((len(self.all(".seeds i")), len(self.all(".seeds .played"))), (10, 8))

    def test_failures_are_shown_on_the_level_and_lead_to_their_replays(self):
        tasks = ROOT / "tests/tasks"
        walk = [tasks / "trap-walker.yaml", "--config", tasks / "trap.yaml"]
        found = stampede("eval", *walk, "--episodes", 100_000, "--report", "trap.html", *TWIN)
        trap = found["failures"]["groups"][0]
        self.open(page="trap.html")
        self.assertEqual(self.texts("#failures td")[:2], ["1", "stopped moving"])
        x, y = self.browser.execute_script(FIND_RING)
        self.assertAlmostEqual(x, 9 / 16, delta=0.02)
        self.assertAlmostEqual(y, 7.25 / 12, delta=0.02)
        self.all("#failures button")[0].click()
        self.assertIn(f"episode {trap['episodes'][0]} · 100 ticks", self.texts(".outcome")[0])
        self.assertEqual(self.texts(".badge"), ["Failure"])

    def test_a_page_that_follows_reloads_and_keeps_the_readers_place(self):
        def start(*arguments):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen([STAMPEDE, *map(str, arguments), *TWIN], **quiet)
            self.addCleanup(process.wait)
            self.addCleanup(process.kill)
            return process

        endless = ["--iterations", 10**8, *sets("parameters.stride_m=0.12")]
        trainer = start("train", SLIDE, "--out", "live", *endless)
        wait_for(lambda: Path("live/best.h5").exists() and len(metrics("live")) > 3)
        trainer.send_signal(signal.SIGSTOP)
        follower = start("report", "live", "--follow", "--episodes", 20, "-o", "live.html")
        wait_for(Path("live.html").exists)
        self.open(page="live.html", width=500)
        self.assertEqual(len(self.all("#following")), 1)
        place = """return [scrollY, document.querySelector(".scrub input").value,
          [...document.querySelectorAll(":checked, [open]")].map((e) => e.parentNode.textContent)]
        """
        self.choose("Seconds")
        self.choose("Worst")
        self.all("summary")[-1].click()
        self.all("#replays h2")[0].click()
        self.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT)
        self.browser.execute_script("scrollTo(0, 321)")
        before = self.browser.execute_script(place)
        self.assertEqual(before[:2], [321, "2"])
        trainer.kill()
        self.assertEqual(follower.wait(), 0)
        wait_for(lambda: time.sleep(0.2) or self.all("body:not(:has(#following)) .card"))
        self.assertEqual(self.browser.execute_script(place), before)

    def test_it_suits_a_phone_and_a_dark_room(self):
        self.open(width=340)
        self.assertLessEqual(
            self.browser.execute_script("return document.documentElement.scrollWidth"), 340
        )
        self.assertEqual(self.all("body")[0].value_of_css_property("color"), "rgba(31, 41, 55, 1)")
        self.all("#theme")[0].click()
        self.assertEqual(
            self.all("body")[0].value_of_css_property("color"), "rgba(230, 233, 238, 1)"
        )

    def test_a_grid_of_styles_shows_each_cell_and_replays_some(self):
        grid = ["learner.metrics=[across, up, daring]", "learner.cells=[4, 3, 2]"]
        stampede("train", GAMBLE, "--out", "styles", *sets(*grid), *TWIN)
        listed = {cell["name"]: cell for cell in stampede("inspect", "styles")["grid"]["cells"]}
        report = ["report", "styles", "styles@3-0-1", "-o", "styles.html", "--episodes", 2]
        whole, one = stampede(*report, "--baseline", "styles", *TWIN)["runs"]
        self.assertEqual(one["name"], "styles@3-0-1")
        replayed = [name for name in whole["replays"] if name in listed]
        self.assertEqual(len(replayed), 8)
        for name in replayed:
            self.assertAlmostEqual(whole["replays"][name]["return"], listed[name]["mean_return"], 5)
        self.open(page="styles.html")
        self.assertEqual(self.texts(".styles h3"), ["daring 0 to 0.5", "daring 0.5 to 1"])
        # The bottom right corner of the second map.
        self.browser.execute_script(
            """const canvas = document.querySelectorAll(".styles canvas")[1];
            const {right, bottom} = canvas.getBoundingClientRect();
            canvas.dispatchEvent(
              new PointerEvent("pointermove", {clientX: right - 2, clientY: bottom - 2}));"""
        )
        name, shown = self.texts(".styles + .readout")[0].split(": ")
        self.assertEqual(name, "styles@3-0-1")
        across = number(shown.split()[1].rstrip(","))
        self.assertAlmostEqual(across, listed["@3-0-1"]["metrics"][0], 2)
        button = self.all(".styles button")[-1]
        button.click()
        chosen = button.get_attribute("aria-label").split()[-1]
        self.assertIn(chosen, self.texts("#replays :checked + span"))
        played = number(self.texts(".outcome b")[0])
        self.assertAlmostEqual(played, listed[chosen]["mean_return"], 3)


if __name__ == "__main__":
    unittest.main()
