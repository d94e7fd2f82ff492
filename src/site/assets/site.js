// @ts-check
// The navigation tree, the header's buttons and the citations. Text only ever goes into the page as text.
"use strict";

const ROOT = document.body.dataset.root ?? "";

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Partial<HTMLElementTagNameMap[Name]>} properties
 * @param {(Node | string)[]} children
 */
function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** A part of the frame. Pages can't set data attributes, so none of them can pose as one. @param {string} name */
function part(name) {
  return /** @type {HTMLElement} */ (document.querySelector(`[data-${name}]`));
}

/** @param {number} page */
function pageLink(page) {
  return element("a", { href: ROOT + PAGES[page][0] }, PAGES[page][1]);
}

/** @param {string} state */
function badge(state, label = state) {
  return element("span", { className: `state ${state}` }, label);
}

/** @typedef {{ page?: number, children: Map<string, Branch> }} Branch */

/** `a.html` is the parent of `a/b.html`. */
function tree() {
  /** @type {Branch} */
  const top = { children: new Map() };
  PAGES.forEach(([href, , state], page) => {
    if (state === "archived") return;
    let branch = top;
    for (const name of href.slice("wiki/".length, -".html".length).split("/")) {
      const child = branch.children.get(name) ?? { children: new Map() };
      branch.children.set(name, child);
      branch = child;
    }
    branch.page = page;
  });
  return top;
}

/** A folder's pages are made only when it is opened. @param {Branch} branch @param {string[]} current @param {number} depth */
function list(branch, current, depth) {
  const title = (/** @type {[string, Branch]} */ [name, { page }]) => (page === undefined ? decodeURIComponent(name).replaceAll("-", " ") : PAGES[page][1]);
  const rank = (/** @type {[string, Branch]} */ [name, { page }]) => (name === "overview" ? 0 : page !== undefined ? 1 : name === "topics" ? 2 : name === "sources" ? 4 : 3);
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const items = element("ul");
  for (const entry of [...branch.children].sort((a, b) => rank(a) - rank(b) || compare(title(a), title(b)))) {
    const [name, child] = entry;
    const isOnPath = current[depth] === name;
    const label = child.page === undefined ? element("span", { className: "folder" }, title(entry)) : pageLink(child.page);
    if (child.page !== undefined && PAGES[child.page][2] !== "active") Object.assign(label, { className: `dot ${PAGES[child.page][2]}`, title: PAGES[child.page][2] });
    if (isOnPath && depth === current.length - 1) label.setAttribute("aria-current", "page");
    if (child.children.size === 0) {
      items.append(element("li", {}, label));
      continue;
    }
    const folder = element("details", { open: isOnPath || (depth === 0 && PAGES.length <= 30) }, element("summary", {}, label));
    const fill = () => folder.open && folder.children.length === 1 && folder.append(list(child, isOnPath ? current : [], depth + 1));
    folder.addEventListener("toggle", fill);
    fill();
    items.append(element("li", {}, folder));
  }
  return items;
}

function showTree() {
  const own = document.body.dataset.page;
  const current = own ? PAGES[Number(own)][0].slice("wiki/".length, -".html".length).split("/") : [];
  const nav = part("tree");
  nav.append(list(tree(), current, 0));
  const here = /** @type {HTMLElement | null} */ (nav.querySelector("[aria-current]"));
  if (here && here.offsetTop > nav.clientHeight - 40) nav.scrollTop = here.offsetTop - nav.clientHeight / 2;
}

function wireHeader() {
  part("menu").addEventListener("click", () => part("menu").setAttribute("aria-expanded", String(document.body.classList.toggle("menu-open"))));
  part("theme-switch").addEventListener("click", () => {
    const theme = document.documentElement.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    applyTheme(theme === "dark" ? "light" : "dark");
  });
}

/** Hovering over a citation, focusing it or tapping it shows its lines beside it. */
function wireCitations() {
  const card = element("aside", { className: "popover", id: "popover", hidden: true, role: "tooltip" });
  document.body.append(card);
  let leaving = 0;
  const stay = () => clearTimeout(leaving);
  const leave = () => (stay(), (leaving = setTimeout(() => (card.hidden = true), 200)));
  /** @param {HTMLAnchorElement} citation */
  const show = (citation) => {
    const exhibit = part("evidence")?.querySelector(`#${CSS.escape(citation.hash.slice(1))}`);
    if (!exhibit) return;
    stay();
    const [summary, ...rest] = [...exhibit.children].map((child) => child.cloneNode(true));
    card.replaceChildren(element("p", { className: "place" }, ...summary.childNodes), ...rest);
    card.hidden = false;
    citation.setAttribute("aria-describedby", card.id);
    const { left, top, bottom } = citation.getBoundingClientRect();
    const fitsBelow = bottom + card.offsetHeight + 12 < innerHeight || top < card.offsetHeight + 70;
    card.style.left = `${Math.max(8, Math.min(left - 60, document.documentElement.clientWidth - card.offsetWidth - 8))}px`;
    card.style.top = `${scrollY + (fitsBelow ? bottom + 6 : top - card.offsetHeight - 6)}px`;
  };
  for (const citation of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll("article a.cite"))) {
    for (const event of ["mouseenter", "focus"]) citation.addEventListener(event, () => show(citation));
    for (const event of ["mouseleave", "blur"]) citation.addEventListener(event, leave);
    citation.addEventListener("click", (event) => (event.preventDefault(), show(citation)));
  }
  card.addEventListener("mouseenter", stay);
  card.addEventListener("mouseleave", leave);
  addEventListener("keydown", (event) => event.key === "Escape" && (card.hidden = true));
}

showTree();
wireHeader();
wireCitations();
