// On a screen too small for every panel, tabs choose one.

import { byId } from "./dom.js";

/** @param {string} name The id of a panel. */
export function showTab(name) {
  document.body.dataset.tab = name;
  for (const tab of byId("tabs").querySelectorAll("button"))
    tab.setAttribute("aria-pressed", String(tab.value === name));
}

export function setUpLayout() {
  for (const tab of byId("tabs").querySelectorAll("button")) tab.addEventListener("click", () => showTab(tab.value));
  showTab("board");
  // Open, the legend would cover a small map.
  const roomy = matchMedia("(min-width: 700px) and (min-height: 700px)");
  const fitLegend = () => (byId("legend", HTMLDetailsElement).open = roomy.matches);
  roomy.addEventListener("change", fitLegend);
  fitLegend();
}
