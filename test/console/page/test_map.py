"""The map."""

import re

from support.browser import drawn, expect
from support.console_site import served
from support.memories import seen, writing

from egomas_ros.records import Pose

AREAS = [
    {
        "name": "horseshoe",
        "corners": [[0, 0], [30, 0], [30, 20], [22, 20], [22, 6], [8, 6], [8, 20], [0, 20]],
    },
    {"name": "wedge", "corners": [[32, 0], [50, 0], [32, 20]]},
    {"name": "north corridor", "corners": [[52, 0], [56, 20]]},
    {"name": "a store with a very long name", "corners": [[0, 22], [12, 26]]},
]
_INSIDE = """() => [...document.querySelectorAll("#map .area-name")].map((label) => {
  const [box, map] = [label, label.ownerSVGElement].map((one) => one.getBoundingClientRect());
  const corners = [box.left + 1, box.right - 1].flatMap((x) =>
    [box.top + 1, box.bottom - 1].map((y) => new DOMPoint(x - map.left, y - map.top)));
  const areas = [...document.querySelectorAll("#map .area")];
  const holds = (area) => corners.every((at) => area.isPointInFill(at));
  return [label.textContent, areas.findIndex(holds)];
})"""


def test_it_keeps_a_short_visit_zooms_and_labels_each_area_inside(tmp_path, visit, monkeypatch):
    monkeypatch.setattr("egomas_ros.console.tracks.MOST_POINTS", 60)
    with writing(tmp_path / "m.db") as writer:
        writer.add(seen(n, pose=Pose("/map", n % 30, n // 30 / 2)) for n in range(300))
        writer.add([seen(150.5, "One look inside.", pose=Pose("map", 54, 19))])
    with served(tmp_path / "m.db", areas=AREAS) as console:
        page = visit(console, "timeline")
        drawn(page)
        note, spots = page.locator("#map-note"), page.locator(".spot")
        expect(note).to_contain_text("Showing 60 of 301 positions")
        labels = {area: name for name, area in page.evaluate(_INSIDE)}
        assert labels.pop(3).startswith("a store")
        assert labels == {0: "horseshoe", 1: "wedge", 2: "north corridor"}

        xs = spots.evaluate_all("all => all.map((spot) => spot.cx.baseVal.value)")
        spots.nth(xs.index(max(xs))).click()
        expect(page.locator("dialog")).to_contain_text("One look inside.")
        page.keyboard.press("Escape")

        box = spots.nth(xs.index(min(xs))).bounding_box()
        page.mouse.move(box["x"], box["y"])
        page.keyboard.down("Control")
        page.mouse.wheel(0, -700)
        page.keyboard.up("Control")
        expect(note).to_have_text(re.compile(r"Frame map · \d+ positions in this part"))
        assert {area for _, area in page.evaluate(_INSIDE)} == {0}
        page.get_by_role("button", name="Fit").click()
        expect(note).to_contain_text("Showing 60 of 301")
        page.get_by_role("button", name="Zoom in").click()
        expect(note).to_contain_text("in this part")
