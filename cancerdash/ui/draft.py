"""What a visitor has uploaded, typed or chosen.

A draft belongs to a browser, so every tab and every reload finds the same one. It is held in the server's memory and
nowhere else, for as long as a tab is open and for half an hour after the last one closes.
"""

import os
import secrets
import threading
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from cancerdash.server import access, memory, visitors
from cancerdash.server.guard import COOKIE

KEPT_SECONDS = float(os.environ.get("CANCERDASH_DRAFT_SECONDS", 1800))
MOST_LEFT = 30  # drafts with no open tab; beyond that, the one left longest ago goes early
Part = TypeVar("Part")


@dataclass(eq=False)
class Draft:
    browser: str
    parts: dict[type, Any] = field(default_factory=dict)
    tabs: int = 0


class Drafts:
    """Every browser's draft."""

    def __init__(self, kept_seconds: float) -> None:
        self.kept_seconds = kept_seconds
        self._drafts: dict[str, Draft] = {}
        self._timers: dict[str, threading.Timer] = {}  # of those with no open tab, oldest first
        self._lock = threading.RLock()

    def open(self, browser: str) -> Draft:
        with self._lock:
            if timer := self._timers.pop(browser, None):
                timer.cancel()
            draft = self._drafts.setdefault(browser, Draft(browser))
            draft.tabs += 1
            return draft

    def close(self, draft: Draft) -> None:
        with self._lock:
            draft.tabs -= 1
            if draft.tabs:
                return
            timer = self._timers[draft.browser] = threading.Timer(self.kept_seconds, self._expire, (draft.browser,))
            timer.daemon = True
            timer.start()
            if len(self._timers) > MOST_LEFT:
                self._expire(next(iter(self._timers)))

    def _expire(self, browser: str) -> None:
        with self._lock:
            if timer := self._timers.pop(browser, None):
                timer.cancel()
                self._drafts.pop(browser).parts.clear()
        memory.release()


@dataclass(eq=False)
class Tab:
    """One connection of a browser, with `parts` of its own that end with it."""

    draft: Draft
    parts: dict[type, Any] = field(default_factory=dict)


_drafts = Drafts(KEPT_SECONDS)


@st.cache_resource(scope="session", on_release=lambda tab: _drafts.close(tab.draft), show_spinner=False)
def _tab() -> Tab:
    # Touching the session's state also stops a run whose tab has closed, which must not open the draft again.
    without_cookie = st.session_state.setdefault("browser", secrets.token_hex(16))
    browser = st.context.cookies.get(COOKIE, without_cookie)
    person = visitors.name() if access.mode() == "sign-in" else ""  # two people may share a browser
    return Tab(_drafts.open(f"{browser} {person}"))


def part(kind: type[Part]) -> Part:
    """The draft's one object of this class, made with no arguments at first. A screen keeps its data in one."""
    return _one(_tab().draft.parts, kind)


def tab_part(kind: type[Part]) -> Part:
    """The same, but for this tab alone, until it is closed or reloaded."""
    return _one(_tab().parts, kind)


def _one(parts: dict[type, Any], kind: type[Part]) -> Part:
    return parts[kind] if kind in parts else parts.setdefault(kind, kind())
