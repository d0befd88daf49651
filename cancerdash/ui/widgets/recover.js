// When runs overtake each other, Streamlit can send an element to a place that the page no longer has, and the whole page
// goes blank. A reload loses nothing, since the draft is on the server.
export default function () {
  if (window.recovers) return;
  window.recovers = true;
  window.addEventListener("error", ({ message }) => message?.includes("delta path") && location.reload());
}
