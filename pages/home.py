import streamlit as st

from cancerdash.paths import ASSETS
from cancerdash.server import lifespan

st.title("Cancer prediction that does not flatter", anchor=False)
st.markdown("Every score comes from patients the model never saw, with its interval and a baseline beside it.")

DOORS = [
    ("Read a scan", "Open a chest CT, and get each nodule measured and assessed.", "scan", "Open a scan"),
    ("Train on data", "Upload a table, a gene matrix or images, and watch models train.", "data", "Choose data"),
    ("Explore a trade-off", "Change one thing, and watch what it gains and costs.", "explore", "Start exploring"),
    ("Check a paper", "See five papers' claims beside what their methods score here.", "papers", "See the papers"),
]
for place, (title, about, screen, action) in zip(st.columns(len(DOORS)), DOORS, strict=True):
    with place.container(border=True, height="stretch", vertical_alignment="distribute"):
        with st.container(gap="xsmall"):
            st.image(str(ASSETS / "doors" / f"{screen}.svg"), width="stretch", alt="")
            st.subheader(title, anchor=False)
            st.markdown(about)
        st.page_link(f"pages/{screen}.py", label=f"**{action}**", icon=":material/arrow_forward:")

lifespan.warm_up()
from cancerdash.ui.widgets import studies  # noqa: E402

st.subheader("Train on a sample", anchor=False)
studies.sample_buttons()
studies.links("Recent studies", most=5)
st.caption("Research and teaching software, not a medical device.")
