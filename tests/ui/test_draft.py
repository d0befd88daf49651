import time
import weakref

from cancerdash.ui.draft import MOST_LEFT, Drafts
from tests.waiting import until


class Upload:
    pass


def filled(drafts, browser):
    draft = drafts.open(browser)
    draft.parts[Upload] = Upload()
    return draft, weakref.ref(draft.parts[Upload])


def test_a_draft_lasts_while_a_tab_is_open_and_then_frees_its_memory():
    drafts = Drafts(kept_seconds=0.01)
    draft, upload = filled(drafts, "a")
    drafts.close(drafts.open("a"))
    time.sleep(0.1)
    assert upload()
    drafts.close(draft)
    until(lambda: upload() is None)
    assert drafts.open("a").parts == {}


def test_a_reload_finds_the_draft_and_another_browser_does_not():
    drafts = Drafts(kept_seconds=600)
    draft, upload = filled(drafts, "a")
    drafts.close(draft)
    assert drafts.open("b").parts == {}
    assert drafts.open("a").parts[Upload] is upload()


def test_only_so_many_drafts_wait_for_their_visitors(monkeypatch):
    monkeypatch.setattr("cancerdash.server.memory.release", lambda: None)
    drafts, uploads = Drafts(kept_seconds=600), []
    for browser in map(str, range(MOST_LEFT + 2)):
        draft, upload = filled(drafts, browser)
        uploads.append(upload)
        drafts.close(draft)
    assert [upload() is None for upload in uploads] == [True, True] + [False] * MOST_LEFT
