"""Driving the review screen."""

import json

from playwright.sync_api import expect


class Screen:
    def __init__(self, visit, server, project, name="annotator"):
        self.server, self.project = server, project
        self.page = visit(name, f"/projects/{project}/review")
        self.press = self.page.keyboard.press

    @property
    def shown(self):
        return self.page.locator("[data-document-id]").get_attribute("data-document-id")

    @property
    def ticked(self):
        return sorted(self.page.locator("#choices .choice:has(:checked) .name").all_inner_texts())

    def advance(self, key="Enter"):
        """Returns the id of the document that was on the screen."""
        before = self.shown
        self.press(key)
        expect(self.page.locator(f'[data-document-id="{before}"]')).to_have_count(0)
        return before

    def saved(self):
        """The reviewed documents by id, once the server has all that was done."""
        expect(self.page.locator("#screen")).to_have_attribute("data-saved", "true")
        with self.server.api() as api:
            lines = api.get(f"/projects/{self.project}/export", params={"format": "jsonl"}).text.splitlines()
        return {row["id"]: row for row in map(json.loads, lines) if row["source"] == "review"}
