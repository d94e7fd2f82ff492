//! The site in headless Chromium, driven over its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::*;
use crate::site::{HOSTILE, hostile};

struct Browser {
    process: Child,
    output: BufReader<ChildStdout>,
    session: Option<String>,
    calls: u64,
    /// Exceptions, console errors, dialogs, and requests that left the folder.
    complaints: Vec<Value>,
}

impl Browser {
    fn start(project: &Project) -> Self {
        // Chromium speaks on descriptors 3 and 4, and starts as root only without its sandbox.
        let script = r#"[ "$(id -u)" = 0 ] && set -- --no-sandbox
            exec chromium --headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update \
                --disable-sync --window-size=1280,800 --user-data-dir="$HOME/profile" --remote-debugging-pipe "$@" 3<&0 4>&1 >/dev/null 2>&1"#;
        let mut process =
            project.command("sh").args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, output, session: None, calls: 0, complaints: Vec::new() };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].clone();
        browser.session = Some(text(
            &browser.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }))["sessionId"],
        ));
        for domain in ["Runtime", "Log", "Network", "Page"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        browser
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = json!(session);
        }
        write!(self.process.stdin.as_mut().unwrap(), "{request}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.output.read_until(0, &mut bytes).unwrap();
            let message: Value = serde_json::from_slice(bytes.strip_suffix(b"\0").expect("Chromium has quit")).unwrap();
            let is_local = |url: &str| url.starts_with("file:") || url.starts_with("data:");
            match message["method"].as_str() {
                None if message["id"] == self.calls => return message["result"].clone(),
                Some("Page.javascriptDialogOpening") => panic!("a script ran: {message}"),
                Some("Runtime.exceptionThrown" | "Runtime.consoleAPICalled" | "Log.entryAdded") => {
                    self.complaints.push(message)
                }
                Some("Network.requestWillBeSent") if !is_local(&text(&message["params"]["request"]["url"])) => {
                    self.complaints.push(message)
                }
                _ => {}
            }
        }
    }

    /// The expression's value, once it is truthy.
    #[track_caller]
    fn until(&mut self, expression: &str) -> Value {
        for _ in 0..1200 {
            let guarded = format!("document.readyState === 'complete' && ({expression}) || null");
            let value = self.call("Runtime.evaluate", json!({ "expression": guarded, "returnByValue": true }))["result"]["value"].clone();
            if !value.is_null() {
                return value;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("never true: {expression}\n{:#?}", self.complaints);
    }

    #[track_caller]
    fn sees(&mut self, selector: &str, words: &str) {
        self.until(&format!(
            "[...document.querySelectorAll({})].some(e => e.checkVisibility() && e.textContent.includes({}))",
            json!(selector),
            json!(words)
        ));
        self.until("!window.hacked && !document.querySelector('main script, [onerror], [href^=javascript]')");
    }

    fn mouse(&mut self, selector: &str, events: &[&str]) {
        let middle = "(e.scrollIntoView({ block: 'center' }), r = e.getClientRects()[0], [r.x + r.width / 2, r.y + r.height / 2])";
        let place = self.until(&format!("(e = document.querySelector({})) && {middle}", json!(selector)));
        for event in events {
            self.call(
                "Input.dispatchMouseEvent",
                json!({ "type": event, "x": place[0], "y": place[1], "button": "left", "clickCount": 1 }),
            );
        }
    }

    fn click(&mut self, selector: &str) {
        self.mouse(selector, &["mousePressed", "mouseReleased"]);
    }

    fn press(&mut self, key: &str) {
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyDown", "key": key }));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It quits when its pipe closes.
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}

#[test]
fn a_reader_searches_follows_a_link_opens_a_citation_and_clicks_a_node() {
    if !is_installed("chromium") {
        return;
    }
    let (project, page) = hostile();
    project.page("wiki/start.md", "The quokka page links [[odd one|onward]].").ok(&["site"]);
    let mut browser = Browser::start(&project);
    browser.call("Page.navigate", json!({ "url": format!("file://{}/site/index.html", project.root.display()) }));
    browser.sees("nav a", HOSTILE);

    browser.press("/");
    browser.call("Input.insertText", json!({ "text": "onerror" }));
    browser.sees(".hits a", HOSTILE);
    browser.until("!document.querySelector('dialog input').select()");
    browser.call("Input.insertText", json!({ "text": "Quokkas" }));
    browser.sees(".hits mark", "quokka");
    browser.press("Enter");
    browser.sees("h1", "start");
    browser.click("article a");
    browser.sees("h1", HOSTILE);
    browser.sees(".tag", HOSTILE);

    browser.mouse("a.cite", &["mouseMoved"]);
    browser.sees(".popover pre", HOSTILE);
    browser.press("Escape");
    browser.until("document.querySelector('.popover').hidden && !document.querySelector('a.cite').focus()");
    browser.sees(".popover pre", HOSTILE);
    browser.click("[data-theme-switch]");
    browser.until("getComputedStyle(document.body).backgroundColor !== 'rgb(255, 255, 255)'");
    for (view, selector) in [("tags", "h2"), ("health", ".cards a"), ("graph", "svg text")] {
        browser.click(&format!("nav a[href$='{view}.html']"));
        browser.until(&format!("location.pathname.endsWith('/{view}.html')"));
        browser.sees(selector, "<script>");
    }

    browser.click("circle.stale");
    browser.sees("[data-panel] h2", HOSTILE);
    browser.until("navigator.clipboard.writeText = async (text) => { window.copied = text }");
    browser.click(".chip:nth-of-type(3)");
    let copied = text(&browser.until("window.copied"));
    assert_eq!(shell_words::split(&copied).unwrap(), ["llmwiki", "maintain", "refresh-page", &page]);
    assert_eq!(browser.complaints, [Value::Null; 0]);
    let mut shell = project.command("sh");
    shell.args(["-c", &copied]);
    finish(shell, "yes\n").exits(0).says("1 staged");
}
