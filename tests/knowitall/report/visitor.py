"""What a person does with a report, on either screen."""

import shlex
from contextlib import chdir
from itertools import count

import pytest

from tests.made_runs import knowitall

SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 375, "height": 553}, "has_touch": True, "is_mobile": True},
}

# For what no size of screen bears on.
one_screen = pytest.mark.parametrize("tab", ["desktop"], indirect=True)


class Visitor:
    def __init__(self, page):
        self.page, self.faults, self._visits = page, [], count()
        self.is_on_phone = page.viewport_size == SCREENS["phone"]["viewport"]
        self.names = page.locator("#rows .name")
        self.selected = page.locator("#rows [aria-selected=true] .name")
        page.on("pageerror", self.faults.append)
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("request", lambda request: ".html" in request.url or self.faults.append(request.url))

    def open(self, run, *options):
        knowitall("report", run, *options)
        return self.reopen(run)

    def reopen(self, run):
        # Without a new address, the browser would keep the page that it has.
        self.page.goto(f"{(run / 'report.html').as_uri()}?{next(self._visits)}")
        self.page.wait_for_selector("#details h2", state="attached")
        return self.page

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def touch(self, selector, **where):
        """Taps or clicks."""
        (self.page.tap if self.is_on_phone else self.page.click)(selector, **where)

    def go_to(self, section):
        self.touch(f"nav a[href='#{section}']")
        self.page.wait_for_selector(f"#{section}")

    def look_at(self, name):
        """Opens the pane of the row that has this text."""
        self.back_to_list()
        self.touch(f"#rows .row:has(bdi:text-is('{name}')) .name")
        self.page.wait_for_selector(f"#details .body:has-text('{name}')")

    def back_to_list(self):
        if self.page.is_visible("#details button:text('List')"):
            self.touch("#details button:text('List')")
            self.page.wait_for_selector("#list")

    def judge(self, name, verdict):
        self.look_at(name)
        self.touch(f"#details .actions .{verdict}")
        self.back_to_list()

    def marks(self):
        """The verdict on each row of the list that has one."""
        rows = "rows => rows.map(row => [row.querySelector('bdi').textContent, row.classList[1]])"
        return {
            name: verdict for name, verdict in self.page.locator("#rows .row").evaluate_all(rows) if verdict
        }

    def save(self, folder):
        with self.page.expect_download() as download:
            self.touch("#save")
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def save_and_load(self, folder):
        """Runs the command that the page shows."""
        self.save(folder)
        program, *arguments = shlex.split(self.page.inner_text("#command"))
        assert program == "knowitall"
        with chdir(folder):
            return knowitall(*arguments)

    def left_to_right(self, selector, *texts):
        """Whether these texts stand in this order on the screen, in the first element that matches."""
        lefts = self.page.locator(selector).first.evaluate(_LEFT_EDGES, texts)
        return lefts == sorted(set(lefts))

    def overflows(self):
        """Whether the page or a section of it scrolls sideways."""
        boxes = self.page.locator("html, main:visible, .body:visible")
        return boxes.evaluate_all("boxes => boxes.some(box => box.scrollWidth > box.clientWidth + 1)")


_LEFT_EDGES = """(box, texts) => texts.map((text) => {
  const nodes = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode() && !nodes.currentNode.data.includes(text));
  const [node, range] = [nodes.currentNode, new Range()];
  range.setStart(node, node.data.indexOf(text));
  range.setEnd(node, node.data.indexOf(text) + text.length);
  return range.getBoundingClientRect().left;
})"""
