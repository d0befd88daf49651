// A change of screen makes Streamlit forget the old screen's widgets, and with them a value that is still on its way.
// So a link that is clicked straight after typing waits until the run that the value started has ended.
const LONGEST_WAIT_MS = 4000;
let arriving = null;

function runEnded() {
  const app = document.querySelector("[data-testid=stApp]");
  return new Promise((resolve) => {
    const watcher = new MutationObserver(() => app.dataset.testScriptState === "notRunning" && done());
    const done = () => (watcher.disconnect(), resolve());
    watcher.observe(app, { attributeFilter: ["data-test-script-state"] });
    setTimeout(done, LONGEST_WAIT_MS);
  });
}

function typed({ target }) {
  if (!target.closest("[data-testid=stNumberInput], [data-testid=stTextInput]")) return;
  const own = (arriving = runEnded().then(() => arriving === own && (arriving = null)));
}

function clicked(event) {
  const link = event.target.closest("a[data-testid$=NavLink]");
  if (!link || !arriving || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  event.stopPropagation();
  arriving.then(() => link.click());
}

export default function () {
  if (window.waitsForTyping) return;
  window.waitsForTyping = true;
  document.addEventListener("change", typed, true);
  document.addEventListener("click", clicked, true);
}
