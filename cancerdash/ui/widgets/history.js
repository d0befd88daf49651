// Streamlit changes the path and the query of an address in two steps, and each would take a press of Back to undo.
// So only the first change after a click or a key adds to the browser's history. The others amend that entry.
let acted = false;

export default function () {
  if (window.amendsHistory) return;
  window.amendsHistory = true;
  for (const kind of ["click", "keydown"]) document.addEventListener(kind, () => (acted = true), true);
  window.addEventListener("popstate", () => (acted = false));
  const add = history.pushState.bind(history);
  history.pushState = (...entry) => {
    if (acted) add(...entry);
    else history.replaceState(...entry);
    acted = false;
  };
}
