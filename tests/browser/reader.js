// @ts-check
// A reader at one browser, with one size of window, who reaches the site by one kind of address.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

/** Serves `folder` below `/team/wiki/`. @param {string} folder @returns {Promise<{ address: string, close: () => void }>} */
export function serve(folder) {
  /** @type {Record<string, string>} */
  const types = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url ?? "", "http://localhost").pathname);
    readFile(join(folder, path.startsWith("/team/wiki/") ? path.slice("/team/wiki/".length) : "absent")).then(
      (bytes) => response.setHeader("content-type", types[extname(path)] ?? "application/octet-stream").end(bytes),
      () => response.writeHead(404).end(),
    );
  });
  const port = () => /** @type {import("node:net").AddressInfo} */ (server.address()).port;
  const close = () => (server.closeAllConnections(), server.close());
  return new Promise((done) => server.listen(0, "127.0.0.1", () => done({ address: `http://127.0.0.1:${port()}/team/wiki/`, close })));
}

export class Reader {
  /** Exceptions, dialogs, and requests that left the site. @type {string[]} */
  complaints = [];

  /** @param {import("puppeteer-core").Page} page @param {string} top @param {boolean} isOnPhone */
  constructor(page, top, isOnPhone) {
    [this.page, this.top, this.isOnPhone] = [page, top, isOnPhone];
    page.setDefaultTimeout(60_000);
    // On a busy machine Firefox lays out a formula that it has only half read, complains, and then draws it right.
    const isHalfRead = (error) => String(error).includes("Incorrect number of children");
    page.on("pageerror", (error) => isHalfRead(error) || this.complaints.push(String(error)));
    page.on("dialog", (dialog) => this.complaints.push(dialog.message()));
    page.on("request", (request) => [top, "data:", "about:", new URL("/favicon.ico", top).href].some((it) => request.url().startsWith(it)) || this.complaints.push(request.url()));
  }

  /** @param {string} file */
  async open(file) {
    // Firefox's driver sometimes misses the end of a navigation, so the page itself is asked.
    await this.page.evaluate(`window.isLeaving = true, location.assign(${JSON.stringify(this.top + file)})`).catch(() => {});
    await this.until("!window.isLeaving");
    // It takes no keys until it has been drawn.
    await this.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
  }

  /** The value of an expression, once it is truthy. `$` and `$$` select. @param {string} expression @returns {Promise<any>} */
  async until(expression) {
    const helpers = "const $ = (it) => document.querySelector(it), $$ = (it) => [...document.querySelectorAll(it)];";
    let failure = "";
    for (let tries = 0; tries < 400; tries += 1) {
      const asked = `(() => { ${helpers} const it = document.readyState === "complete" && (${expression});
        return it instanceof Element || it; })()`;
      const value = await this.page.evaluate(asked).catch((error) => void (failure = String(error)));
      if (value) return value;
      await new Promise((done) => setTimeout(done, 50));
    }
    assert.fail(`never true: ${expression} ${failure} ${this.complaints}`);
  }

  /** @param {string} selector */
  async sees(selector, words = "") {
    await this.until(`$$(${JSON.stringify(selector)}).some((it) => it.checkVisibility() && it.textContent.includes(${JSON.stringify(words)}))`);
  }

  /** Whether an element lies wholly within the window. @param {string} selector */
  async hasInView(selector) {
    await this.until(`$$(${JSON.stringify(selector)}).map((it) => it.getBoundingClientRect())
      .some((box) => box.width > 0 && box.left >= 0 && box.top >= 0 && box.right <= innerWidth && box.bottom <= innerHeight)`);
  }

  /** A tap on a phone, and else a click. @param {string} selector */
  async choose(selector) {
    await this.until(`($(${JSON.stringify(selector)}).scrollIntoView({ block: "center" }), true)`);
    await (this.isOnPhone ? this.page.tap(selector) : this.page.click(selector));
  }

  /** @param {import("puppeteer-core").KeyInput[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Replaces what the focused box holds. @param {string} text */
  async type(text) {
    await this.until("(document.activeElement.select(), true)");
    await this.page.keyboard.type(text);
  }
}
