"""The dashboard's entry point: `streamlit run app.py`, or `cancerdash`."""

import streamlit as st
from starlette.middleware import Middleware

from cancerdash.paths import ASSETS
from cancerdash.server import guard, lifespan, routes
from cancerdash.ui.widgets import download, elements, fields, sign_in

SCREENS = {
    "home": "home",
    "scan": "pulmonology",
    "data": "table",
    "train": "tune",
    "results": "monitoring",
    "explore": "explore",
    "recurrence": "timeline",
    "predict": "person_search",
    "papers": "article",
}


def main() -> None:
    st.set_page_config("cancerdash", str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "icon.svg"), size="large")
    pages = [
        st.Page(f"pages/{name}.py", title=name.capitalize(), icon=f":material/{icon}:", default=name == "home")
        for name, icon in SCREENS.items()
    ]
    st.html(ASSETS / "style.css")
    page = st.navigation(pages, position="top")
    sign_in.admit()
    if page.url_path:  # Home draws its doors first
        lifespan.warm_up()
    download.name_after("")
    with fields.page_run():
        page.run()


lifespan.decide_access()
app = st.App(
    main,
    routes=routes.ROUTES,
    middleware=[Middleware(guard.Guard)],
    lifespan=lifespan.lifespan,
    on_script_error=elements.on_error,
)
