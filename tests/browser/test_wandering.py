"""An impatient visitor, after each of whose steps the screens must show what was last chosen."""

import random
import re

from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from cancerdash.study.recipe import Recipe
from tests.browser import studies
from tests.browser.driver import button, chips, choose, go_to, press, roc_curve, settled, unfold, upload
from tests.browser.studies import patients, written

SEED, ROUNDS = 17, 1
SELECTORS = {"fisher": "Fisher score", "anova": "ANOVA F"}


class Visitor:
    """Each step notes what it chose, and `check` holds the screen against that."""

    def __init__(self, page, server, folder):
        self.page, self.other_tab, self.server, self.folder = page, None, server, folder
        self.random, self.studies = random.Random(SEED), studies.names(server)
        self.rows, self.positive, self.select, self.folds, self.size = 60, "malignant", (), 10, ""
        self.trained = {}  # each of the visitor's studies, with its rows

    def visit(self, screen):
        go_to(self.page, screen)
        expect(self.page.get_by_role("heading", name=screen, exact=True)).to_be_visible()
        self.check()

    def upload(self):
        if self.page.url != "about:blank" and self.page.url.count("/data") == 0:
            self.visit("Data")
        self.rows, self.positive = self.rows + 10, "malignant"
        upload(self.page, written(patients(self.rows), self.folder / f"{self.rows}.csv"))

    def flip_the_classes(self):
        self.visit("Data")
        self.positive = "benign" if self.positive == "malignant" else "malignant"
        choose(self.page, "Positive class", self.positive)

    def select_features(self):
        self.visit("Train")
        name = next(name for name in SELECTORS if name not in self.select)
        self.select += (name,)
        choose(self.page, "Feature selection", SELECTORS[name])

    def type_folds_and_leave(self):
        self.visit("Train")
        self.folds = self.random.choice([each for each in (3, 4, 5) if each != self.folds])
        if not (box := self.page.get_by_role("spinbutton", name="Folds")).is_visible():
            unfold(self.page, "Validation")
        box.fill(str(self.folds))
        self.visit("Data")

    def train_twice_over(self):
        self.visit(self.random.choice(["Data", "Train"]))
        button(self.page, "Train").dblclick(delay=self.random.choice([0, 60]))
        expect(roc_curve(self.page)).to_be_attached()
        folder = studies.in_address(self.page, self.server)
        self.studies.add(folder.path.name)
        self.trained[folder.path.name] = self.rows
        study = folder.load()
        assert (len(study.cohort), study.cohort.outcome.labels[1]) == (self.rows, self.positive)
        assert study.recipe == Recipe(select=self.select, folds=self.folds).for_cohort(study.cohort)

    def type_a_patient_and_leave(self):
        self.visit("Predict")
        self.size = str(self.random.randrange(15, 30))
        self.page.get_by_role("spinbutton", name="tumour_size").fill(self.size)
        self.visit("Results")
        self.visit("Predict")

    def delete_a_new_study(self):
        self.page.wait_for_timeout(3000)  # or its click would be part of the last double click
        self.train_twice_over()
        self.studies.remove(studies.in_address(self.page, self.server).path.name)
        settled(self.page, 0)
        press(self.page, "Delete")
        button(self.page, "Delete for good").dblclick(delay=100)
        expect(self.page.get_by_text("” is deleted")).to_be_visible()
        self.page.goto(f"/results?study={next(iter(self.trained))}")

    def reload(self):
        self.page.reload()

    def back(self):
        self.visit("Train")
        self.visit("Data")
        self.page.go_back()
        expect(self.page.get_by_role("heading", name="Train", exact=True)).to_be_visible()

    def change_tab(self):
        if not self.other_tab:
            self.other_tab = self.page.context.new_page()
            self.other_tab.goto(self.page.url)
        self.page, self.other_tab = self.other_tab, self.page
        self.page.bring_to_front()
        self.visit("Train")

    def check(self):
        page = self.page
        title = page.get_by_role("heading", level=1)
        expect(title).to_be_visible()
        settled(page, 0)
        screen = title.text_content()
        if screen in ("Data", "Train"):
            said = rf"{self.rows} rows and 4 features.*“{self.positive}” in {self.rows // 2} \(positive\)"
            expect(page.get_by_text(re.compile(said))).to_be_visible()
        if screen == "Train":
            expect(chips(page, "Feature selection")).to_have_text([SELECTORS[name] for name in self.select])
            expect(page.get_by_text(f"by {self.folds}-fold cross-validation")).to_be_visible()
        if screen == "Predict":
            expect(page.get_by_role("spinbutton", name="tumour_size")).to_have_value(self.size)
        if screen in ("Results", "Predict"):
            rows = self.trained[studies.in_address(page, self.server).path.name]
            expect(page.get_by_role("combobox", name="Study")).to_have_value(re.compile(rf"^{rows}\b"))
        assert studies.names(self.server) == self.studies


def test_a_wandering_visitor_loses_nothing(page, server, tmp_path):
    studies.begun(server, patients())
    visitor = Visitor(page, server, tmp_path)
    page.goto("/data")
    steps = [
        *("upload", "flip_the_classes", "select_features", "type_folds_and_leave", "type_a_patient_and_leave"),
        *("reload", "reload", "back", "change_tab"),
    ] * ROUNDS + ["delete_a_new_study"]
    visitor.random.shuffle(steps)
    for step in ["upload", "train_twice_over", *steps]:
        print(step)
        getattr(visitor, step)()
        visitor.check()


def test_a_page_that_an_overtaken_run_blanks_comes_back_with_its_upload(page, tmp_path):
    misplaced = []

    def connect(browser_end):
        def relay(frame):
            message = ForwardMsg.FromString(frame)
            if misplaced == ["wanted"] and message.HasField("delta"):
                message.metadata.delta_path[:] = [0, 99]
                misplaced.append("sent")
            browser_end.send(message.SerializeToString())

        browser_end.connect_to_server().on_message(relay)

    page.route_web_socket("**/stream", connect)
    page.goto("/data")
    upload(page, written(patients(70), tmp_path / "70.csv"))
    expect(page.get_by_text("70 rows and 4 features")).to_be_visible()
    with page.expect_event("load"):
        misplaced.append("wanted")
        button(page, "Train").click()
    go_to(page, "Data")
    expect(page.get_by_text("70 rows and 4 features")).to_be_visible()
