// @ts-check
// Search as you type. The pages' text is loaded when the box first opens.
"use strict";

(() => {
  const MOST_HITS = 20;
  const input = element("input", { type: "search", placeholder: "Search the wiki", ariaLabel: "Search the wiki" });
  const hits = element("ul", { className: "hits", ariaLive: "polite" });
  const dialog = element("dialog", { className: "search" }, input, hits);
  document.body.append(dialog);

  /** @type {{ page: number, title: string, about: string, text: string, shown: string }[] | undefined} */
  let entries;
  let isLoading = false;
  let chosen = 0;

  /** Without case and accents, and just as long, so that places in it are places in the original. @param {string} text */
  const fold = (text) => text.replace(/[\u00c0-\u024f]/g, (letter) => letter.normalize("NFD")[0]).toLowerCase();
  /** "retries" finds "retry". @param {string} word */
  const stem = (word) => (word.length > 4 ? word.replace(/(ies|ied|ing|ed|es|s|y|e)$/, "") : word);

  function open() {
    if (!dialog.open) dialog.showModal();
    input.select();
    if (isLoading) return;
    isLoading = true;
    const onload = () => {
      entries = TEXTS.map(([page, about, text]) => ({ page, title: fold(PAGES[page][1]), about: fold(about), text: fold(text), shown: text }));
      search();
    };
    document.head.append(element("script", { src: `${ROOT}assets/search-data.js`, onload }));
  }

  /** @param {string} text @param {string} word */
  function count(text, word) {
    let found = 0;
    for (let at = text.indexOf(word); at >= 0 && found < 8; at = text.indexOf(word, at + word.length)) found += 1;
    return found;
  }

  /** @param {string} text @param {string[]} words @returns {(Node | string)[]} */
  function marked(text, words) {
    const folded = fold(text);
    const [at, word] = words.map((word) => /** @type {const} */ ([folded.indexOf(word), word])).filter(([at]) => at >= 0).sort((a, b) => a[0] - b[0])[0] ?? [];
    if (word === undefined) return [text];
    return [text.slice(0, at), element("mark", {}, text.slice(at, at + word.length)), ...marked(text.slice(at + word.length), words)];
  }

  function search() {
    const query = fold(input.value.trim());
    const words = query.split(/\s+/).filter(Boolean).map(stem);
    if (!entries || words.length === 0) return hits.replaceChildren();
    const scored = entries.flatMap((entry) => {
      let score = entry.title === query ? 20 : 0;
      for (const word of words) {
        const own = (entry.title.includes(word) ? 8 : 0) + (entry.about.includes(word) ? 2 : 0) + Math.sqrt(count(entry.text, word));
        if (own === 0) return [];
        score += own;
      }
      return [{ entry, score }];
    });
    const items = scored.sort((a, b) => b.score - a.score).slice(0, MOST_HITS).map(({ entry }) => {
      const [href, title, state] = PAGES[entry.page];
      const start = Math.max(0, (words.map((word) => entry.text.indexOf(word)).find((at) => at >= 0) ?? 0) - 40);
      const whole = entry.shown.slice(start, start + 170).replace(start > 0 ? /^\S{0,15} / : /^/, "").replace(/(?<=.{130}) \S{0,15}$/, "");
      const snippet = element("p", {}, start > 0 ? "…" : "", ...marked(whole, words), start + 170 < entry.shown.length ? "…" : "");
      const heading = element("b", {}, ...marked(title, words));
      return element("li", {}, element("a", { href: ROOT + href }, heading, " ", state === "active" ? "" : badge(state), snippet));
    });
    hits.replaceChildren(...(items.length > 0 ? items : [element("li", { className: "none" }, "No page matches.")]));
    choose(0);
  }

  /** @param {number} index */
  function choose(index) {
    const links = hits.querySelectorAll("a");
    chosen = (index + links.length) % (links.length || 1);
    links.forEach((link, at) => link.classList.toggle("chosen", at === chosen));
    links[chosen]?.scrollIntoView({ block: "nearest" });
  }

  part("search").addEventListener("click", open);
  input.addEventListener("input", search);
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") choose(chosen + (event.key === "ArrowDown" ? 1 : -1));
    else if (event.key === "Enter") hits.querySelectorAll("a")[chosen]?.click();
    else if (event.key === "Escape") dialog.close();
    else return;
    event.preventDefault();
  });
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLInputElement;
    if ((event.key === "/" && !isTyping) || (event.key === "k" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      open();
    }
  });
})();
