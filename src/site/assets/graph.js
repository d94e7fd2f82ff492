// @ts-check
// The graph: drag to move, scroll or pinch to zoom, click a node for its panel. The layout comes ready made.
"use strict";

(() => {
  const MOST_LABELS = 70;
  const [svg, panel, tools] = ["graph", "panel", "graph-tools"].map(part);
  const finder = /** @type {HTMLInputElement} */ (tools.querySelector("input"));

  /** @param {string} name @param {Element} parent @param {Record<string, string | number>} attributes */
  function shape(name, parent, attributes = {}) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
    return parent.appendChild(made);
  }

  const nodes = GRAPH.map(([x, y, outbound, shellPath, description], page) => {
    return { page, x, y, outbound, shellPath, description, inbound: /** @type {number[]} */ ([]), radius: 0, title: PAGES[page][1], state: PAGES[page][2] };
  });
  /** @typedef {typeof nodes[number]} Dot */
  for (const node of nodes) for (const to of node.outbound) nodes[to].inbound.push(node.page);
  const segments = (/** @type {Dot} */ from, /** @type {number[]} */ others) => others.map((to) => `M${from.x} ${from.y}L${nodes[to].x} ${nodes[to].y}`).join("");

  const world = shape("g", svg);
  const edgeCount = nodes.reduce((sum, node) => sum + node.outbound.length, 0);
  // One path for each node: a browser takes far longer over a single path that crosses itself so often.
  const edges = shape("g", world, { class: "edges", "stroke-opacity": Math.max(0.08, Math.min(0.55, 12 / Math.sqrt(edgeCount + 1))) });
  for (const node of nodes) if (node.outbound.length > 0) shape("path", edges, { d: segments(node, node.outbound) });
  const ownEdges = shape("path", world, { class: "own-edges" });
  const circles = nodes.map((node) => {
    node.radius = Math.min(14, (nodes.length > 100 ? 7 : 2.5) + Math.sqrt(node.inbound.length));
    const circle = shape("circle", world, { cx: node.x, cy: node.y, r: node.radius, class: node.state, "data-node": node.page });
    shape("title", circle).textContent = node.title;
    return circle;
  });
  const labels = shape("g", svg, { class: "labels" });
  const byImportance = [...nodes].sort((a, b) => b.inbound.length - a.inbound.length);

  const view = { x: 0, y: 0, scale: 1 };
  /** @type {Dot | undefined} */
  let selected;
  /** @type {Set<string>} */
  const hiddenStates = new Set();
  let isDue = false;

  function redraw() {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  }

  /** Labels go to the most linked pages in view, as long as they don't overlap. */
  function draw() {
    isDue = false;
    world.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
    labels.replaceChildren();
    const { clientWidth, clientHeight } = svg;
    const candidates = selected ? [...new Set([selected.page, ...selected.outbound, ...selected.inbound])].map((page) => nodes[page]) : byImportance;
    /** @type {{ x: number, y: number, half: number }[]} */
    const placed = [];
    for (const node of candidates) {
      const text = node.title.length > 32 ? `${node.title.slice(0, 31)}…` : node.title;
      const [middle, level, reach] = [view.x + node.x * view.scale, view.y + node.y * view.scale, node.radius * view.scale];
      if (middle < 0 || level < 0 || middle > clientWidth || level > clientHeight || hiddenStates.has(node.state)) continue;
      const half = text.length * 3.4 + 4;
      const x = Math.max(half, Math.min(clientWidth - half, middle));
      const isFree = (/** @type {number} */ y) => placed.every((other) => Math.abs(other.y - y) >= 16 || Math.abs(other.x - x) >= other.half + half);
      const y = [level + reach + 14, level - reach - 6].find(isFree);
      if (y === undefined) continue;
      shape("text", labels, { x, y }).textContent = text;
      if (placed.push({ x, y, half }) === MOST_LABELS) break;
    }
  }

  /** @param {number} factor */
  function zoom(factor, x = svg.clientWidth / 2, y = svg.clientHeight / 2) {
    const change = Math.max(0.02, Math.min(8, view.scale * factor)) / view.scale;
    Object.assign(view, { x: x - (x - view.x) * change, y: y - (y - view.y) * change, scale: view.scale * change });
    redraw();
  }

  /** @param {number} x @param {number} y @param {number} scale */
  function centre(x, y, scale) {
    Object.assign(view, { x: svg.clientWidth / 2 - x * scale, y: svg.clientHeight / 2 - y * scale, scale });
    draw();
  }

  /** @param {string} label @param {string} command @param {HTMLElement} output */
  function chip(label, command, output) {
    const onclick = async () => {
      const shown = element("code", {}, command);
      output.replaceChildren(shown);
      getSelection()?.selectAllChildren(shown);
      const isCopied = await Promise.resolve().then(() => navigator.clipboard.writeText(command)).then(() => true, () => document.execCommand("copy"));
      output.prepend(isCopied ? "Copied: " : "Copy this: ");
    };
    return element("button", { className: "chip", title: command, onclick }, label);
  }

  /** @param {string} heading @param {number[]} pages */
  function neighbours(heading, pages) {
    const item = (/** @type {number} */ page) => element("li", {}, element("button", { onclick: () => visit(nodes[page]) }, nodes[page].title));
    return pages.length === 0 ? [] : [element("h3", {}, `${heading} (${pages.length})`), element("ul", {}, ...pages.slice(0, 100).map(item))];
  }

  /** @param {Dot | undefined} node */
  function select(node) {
    if (selected) circles[selected.page].classList.remove("selected");
    selected = node;
    panel.hidden = !node;
    ownEdges.setAttribute("d", node ? segments(node, [...node.outbound, ...node.inbound]) : "");
    redraw();
    if (!node) return;
    circles[node.page].classList.add("selected");
    const output = element("output");
    panel.replaceChildren(
      element("button", { className: "close", ariaLabel: "Close", onclick: () => select(undefined) }, "×"),
      element("h2", {}, pageLink(node.page)),
      badge(node.state),
      element("p", {}, node.description),
      chip("Check this page for issues", `llmwiki maintain check-page ${node.shellPath}`, output),
      chip("Re-ingest this page", `llmwiki maintain refresh-page ${node.shellPath}`, output),
      output,
      ...neighbours("Links to", node.outbound),
      ...neighbours("Linked from", node.inbound),
    );
    // On a phone the panel lies across the bottom, and would cover the node.
    if (panel.offsetWidth > svg.clientWidth * 0.8) view.y = panel.offsetTop * 0.6 - node.y * view.scale;
  }

  /** @param {Dot} node */
  function visit(node) {
    centre(node.x, node.y, Math.max(view.scale, 0.8));
    select(node);
  }

  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  let dragged = 0;
  svg.addEventListener("pointerdown", (event) => (pointers.set(event.pointerId, event), (dragged = 0)));
  addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    pointers.set(event.pointerId, event);
    dragged += Math.hypot(dx, dy);
    if (!other) return Object.assign(view, { x: view.x + dx, y: view.y + dy }), redraw();
    const span = (/** @type {PointerEvent} */ { clientX, clientY }) => Math.hypot(clientX - other.clientX, clientY - other.clientY) || 1;
    zoom(span(event) / span(last));
  });
  for (const name of /** @type {const} */ (["pointerup", "pointercancel"])) addEventListener(name, (event) => pointers.delete(event.pointerId));
  svg.addEventListener("click", ({ target }) => dragged < 5 && select(nodes[Number(/** @type {Element} */ (target).getAttribute("data-node") ?? -1)]));
  svg.addEventListener("wheel", (event) => {
    const { left, top } = svg.getBoundingClientRect();
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
  }, { passive: false });
  addEventListener("keydown", (event) => event.key === "Escape" && select(undefined));
  addEventListener("resize", redraw);

  const matches = () => nodes.filter((node) => node.title.toLowerCase().includes(finder.value.trim().toLowerCase()));
  finder.addEventListener("input", () => finder.list?.replaceChildren(...matches().slice(0, 12).map((node) => element("option", { value: node.title }))));
  const find = (/** @type {Event} */ event) => {
    event.preventDefault();
    const found = nodes.find((node) => node.title === finder.value) ?? matches()[0];
    if (found && finder.value) visit(found);
  };
  finder.addEventListener("change", find);
  tools.addEventListener("submit", find);
  for (const button of tools.querySelectorAll("button")) button.addEventListener("click", () => zoom(Number(button.dataset.zoom)));
  for (const state of new Set(nodes.map((node) => node.state))) {
    const own = nodes.filter((node) => node.state === state);
    const toggle = element("button", { type: "button", className: `state ${state}`, ariaPressed: "true" }, `${own.length} ${state}`);
    toggle.addEventListener("click", () => {
      if (!hiddenStates.delete(state)) hiddenStates.add(state);
      toggle.ariaPressed = String(!hiddenStates.has(state));
      for (const node of own) circles[node.page].classList.toggle("faded", hiddenStates.has(state));
      redraw();
    });
    tools.append(toggle);
  }

  const extent = (/** @type {"x" | "y"} */ axis) => nodes.reduce(([low, high], node) => [Math.min(low, node[axis]), Math.max(high, node[axis])], [0, 0]);
  const [[left, right], [top, bottom]] = [extent("x"), extent("y")];
  centre((left + right) / 2, (top + bottom) / 2, Math.min(3, (svg.clientWidth - 130) / (right - left + 1), (svg.clientHeight - 150) / (bottom - top + 1)));
})();
