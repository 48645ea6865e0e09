"""Paint configs/drawing.csv on the drawing page, with a scripted mouse, and save it from there.

The EPFL practical asks for a drawn dataset with overlap, noise and imbalance. Needs the `draw`
extra, Playwright, and Chromium on PATH.
"""

import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from ensembench.playground.questions import EXTENT

OUTPUT = Path(__file__).resolve().parent.parent / "configs" / "drawing.csv"

# The class, and the corners of the brush's path. A single corner is one dab.
STROKES = [
    (0, [(-2.4, -1.8), (-2.0, 0.4), (-1.0, 1.9), (0.4, 2.1), (1.7, 1.2), (2.3, -0.4), (2.0, -2.0)]),
    (0, [(-2.3, -2.2), (-0.8, -1.9), (0.6, -2.2), (1.8, -1.9)]),
    (0, [(-1.7, -1.2), (-1.4, 0.2), (-0.6, 1.3), (0.6, 1.4), (1.4, 0.4), (1.5, -1.2)]),
    (1, [(-0.5, -0.9), (0.1, -0.1), (0.9, 0.8), (2.2, 2.1)]),
    (1, [(-1.9, -1.6)]),
    (0, [(-0.2, -0.5)]),
]
# The brush sprays with Math.random, which takes no seed. This is Park and Miller's generator.
SEEDED = (
    "{ let state = 1; Math.random = () => (state = (state * 16807) % 2147483647) / 2147483647; }"
)


def paint(page: Page, label: int, corners: list[tuple[float, float]]) -> None:
    page.get_by_role("radio", name=f"Class {label}").check()
    box = page.locator("#sheet").bounding_box()
    for step, (x1, x2) in enumerate(corners):
        across, down = (EXTENT + x1) / (2 * EXTENT), (EXTENT - x2) / (2 * EXTENT)
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
        if step == 0:
            page.mouse.down()
    page.mouse.up()


def main() -> None:
    # A background job ignores Ctrl-C, and the server would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    command = [sys.executable, "-m", "ensembench", "draw", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1200, "height": 900})
                page.add_init_script(SEEDED)
                page.goto(re.search(r"http://\S+", server.stdout.readline())[0])
                page.locator(".panel").first.wait_for()
                page.wait_for_load_state("networkidle")
                if page.locator("#clear").is_enabled():
                    page.locator("#clear").click()
                for stroke in STROKES:
                    paint(page, *stroke)
                with page.expect_download() as download:
                    page.locator("#save").click()
                download.value.save_as(OUTPUT)
        finally:
            server.send_signal(signal.SIGINT)
    print(f"Wrote {OUTPUT}.")


if __name__ == "__main__":
    main()
