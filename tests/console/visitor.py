"""A browser without script: it reads the console's real pages and sends their own forms."""

import re
from dataclasses import dataclass, field
from html import unescape
from html.parser import HTMLParser

import httpx

from duepost.access import keys
from duepost.store import posts


@dataclass
class Form:
    action: str
    values: dict[str, list[str]] = field(default_factory=dict)
    # By label: the name and value that each sends, and its own action if it has one.
    buttons: dict[str, dict[str, str]] = field(default_factory=dict)


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.response, self.status, self.html = response, response.status_code, response.text
        self.path = response.url.path
        self.forms, self.tags, self._words = [], [], []
        self._form = self._open = self._select = None
        self._templates = 0
        self.feed(response.text.replace("\r\n", "\n"))
        self.text = " ".join("".join(self._words).split())

    def find(self, tag, **wanted):
        return [at for name, at in self.tags if name == tag and wanted.items() <= at.items()]

    @property
    def next_page(self):
        return next((link["href"] for link in self.find("a", rel="next")), None)

    @property
    def buttons(self):
        return {label for form in self.forms for label in form.buttons}

    def link(self, words):
        return unescape(re.search(rf'href="([^"]*)"[^>]*>{words}', self.html)[1])

    def form_with(self, label):
        return next(form for form in self.forms if label in form.buttons)

    def handle_starttag(self, tag, attributes):
        self._templates += tag == "template"
        if self._templates:
            return
        at = dict(attributes)
        self.tags.append((tag, at))
        if tag == "form":
            self.forms.append(form := Form(at.get("action", "")))
            self._form = form
        elif not self._form:
            return
        elif tag == "input" and "name" in at and at.get("type") != "file":
            ticks = at.get("type") in ("checkbox", "radio")
            if not ticks or "checked" in at:
                self._add(at["name"], at.get("value", "on" if ticks else ""))
        elif tag == "select":
            self._select = at["name"]
        elif tag == "option" and self._select:
            if "selected" in at or self._select not in self._form.values:
                self._form.values[self._select] = [at["value"]]
        elif tag == "textarea" or (tag == "button" and at.get("type") != "button"):
            self._open = (at, len(self._words))

    def handle_endtag(self, tag):
        if self._templates:
            self._templates -= tag == "template"
        elif tag == "form":
            self._form = None
        elif tag == "select":
            self._select = None
        elif tag in ("textarea", "button") and self._open:
            (at, start), self._open = self._open, None
            inside = self._words[start:]
            if tag == "textarea":
                self._add(at["name"], "".join(inside).removeprefix("\n").replace("\n", "\r\n"))
            else:
                self._form.buttons[inside[0].strip()] = at

    def handle_data(self, data):
        if not self._templates:
            self._words.append(data)

    def _add(self, name, value):
        self._form.values.setdefault(name, []).append(value)


class Visitor:
    def __init__(self, world, base_url="https://duepost.test"):
        self.http = httpx.Client(
            transport=world.stack.transport(),
            base_url=base_url,
            headers={"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"},
            follow_redirects=True,
        )

    def sign_in(self, role="admin", zone="UTC", accounts=()):
        self.key, secret = keys.create(role, role, accounts=[it.id for it in accounts] or None)
        self.press(self.open("/"), "Sign in", {"key": secret, "zone": zone})
        return self

    def open(self, path):
        return Page(self.http.get(path))

    def press(self, page, label, typed=None, files=None):
        form = page.form_with(label)
        button = form.buttons[label]
        sent = {button["name"]: button["value"]} if "name" in button else {}
        action = button.get("formaction", form.action)
        return Page(self.http.post(action, data=form.values | sent | (typed or {}), files=files))

    def post(self, path, data=None, **options):
        """Sends what no page offered, with this session's own token and the post's revision."""
        token = self.open("/settings").form_with("Save").values["csrf"]
        usual = {"csrf": token, "once": "1"}
        if (found := re.match(r"/posts/(\w+)/", path)) and (post := posts.repo.find(found[1])):
            usual["revision"] = post.revision
        return self.http.post(path, data=usual | (data or {}), **options)

    def ask(self, path, data):
        """As the page's script does."""
        return self.post(path, data, headers={"Accept": "application/json"})
