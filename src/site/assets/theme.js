// @ts-check
// Loaded before the page is drawn, so that it never flashes in the other theme.
"use strict";

/** @param {string} [chosen] */
function applyTheme(chosen) {
  try {
    if (chosen) localStorage.setItem("llmwiki-theme", chosen);
    chosen = localStorage.getItem("llmwiki-theme") ?? undefined;
  } catch {
    // A browser may refuse storage to a file; the choice then lasts for this page.
  }
  if (chosen) document.documentElement.dataset.theme = chosen;
}

applyTheme();
