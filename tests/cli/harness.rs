use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_llmwiki");
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
pub const NOW: &str = "2026-12-25T10:00:00Z";

/// Line 3 and line 4 are the ones that tests cite.
pub const RETRIES: &str = "# Retries\n\nA failed call is retried three times.\nNever retry a billing error.\n\nThe delay doubles each time.\n";
pub const HTTP: &str = "use std::time::Duration;\n\nconst RETRIES: u32 = 3;\n\nfn backoff(attempt: u32) -> Duration {\n    \
                        Duration::from_secs(1 << attempt)\n}\n\nfn is_fatal(status: u16) -> bool {\n    status == 402\n}\n";

/// Made of parts, so that no file of ours holds something that looks like a credential.
pub fn fake_token() -> String {
    ["gh", "p_", &"a1B2c3".repeat(6)].concat()
}

pub struct Project {
    scratch: TempDir,
    pub root: PathBuf,
    pub variables: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub uuid: String,
    pub page: String,
    pub kind: String,
    pub prompt: String,
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert_has(&format!("{}{}", self.stdout, self.stderr), words);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}{}", self.stdout, self.stderr))
    }

    /// The rules of the findings with this severity.
    #[track_caller]
    pub fn rules(&self, severity: &str) -> Vec<String> {
        let findings = self.json()["findings"].as_array().unwrap().clone();
        findings
            .iter()
            .filter(|finding| finding["severity"] == severity)
            .map(|finding| text(&finding["rule"]))
            .collect()
    }
}

#[track_caller]
pub fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, words: &str) {
    assert!(!text.contains(words), "{words:?} in:\n{text}");
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}")).to_owned()
}

/// One field of each item of a JSON list.
#[track_caller]
pub fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}")).iter().map(|item| text(&item[field])).collect()
}

pub fn finish(mut command: Command, input: &str) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that fails early never reads its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert_lacks(&stderr, "panicked");
    Output { code: output.status.code().unwrap_or(-1), stdout, stderr }
}

impl Project {
    pub fn empty() -> Self {
        let scratch = TempDir::new().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("project");
        fs::create_dir_all(&root).unwrap();
        fs::create_dir_all(scratch.path().join("home")).unwrap();
        Self { scratch, root, variables: Vec::new() }
    }

    pub fn new() -> Self {
        let project = Self::empty();
        project.ok(&["init"]);
        project
    }

    /// With `src/http.rs` as code.
    pub fn with_code() -> Self {
        let project = Self::empty();
        project.write("src/http.rs", HTTP).ok(&["init", "--code", "src"]);
        project
    }

    /// With `raw/retries.md` staged.
    pub fn staged() -> (Self, Task) {
        let project = Self::new();
        project.write("raw/retries.md", RETRIES).ok(&["synth"]);
        let task = project.task("wiki/sources/retries.md");
        (project, task)
    }

    /// A path beside the root.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn command(&self, program: &str) -> Command {
        let search = std::env::var_os("PATH").unwrap_or_default();
        let folders =
            [Path::new(PROGRAM).parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&search));
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().env("PATH", std::env::join_paths(folders).unwrap());
        // Windows has its own names for the home and temporary folders, and programs there need to know where the system is.
        command.env("USERPROFILE", self.outside("home")).env("TMP", self.scratch.path());
        command.envs(["SystemRoot", "PATHEXT"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("HOME", self.outside("home")).env("LLMWIKI_NOW", NOW).env("GIT_CONFIG_NOSYSTEM", "1");
        // Zeroing huge pages is a tenth of a short run.
        command.env("MIMALLOC_ALLOW_THP", "0");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Output {
        let mut command = self.command(PROGRAM);
        command.args(arguments);
        finish(command, input)
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.run_with_input(arguments, "")
    }

    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> Output {
        self.run(arguments).exits(0)
    }

    /// The command's JSON, whatever its exit status.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[&["--json"], arguments].concat()).json()
    }

    pub fn try_git(&self, arguments: &[&str]) -> Output {
        let mut command = self.command("git");
        command.args(arguments);
        finish(command, "")
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.try_git(arguments).exits(0).stdout
    }

    /// Commits everything, making the repository if there is none.
    #[track_caller]
    pub fn commit(&self) -> &Self {
        if !self.has(".git") {
            self.git(&["init", "-q", "-b", "main"]);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--no-verify", "-m", "change"]);
        self
    }

    /// A shallow clone in another folder.
    pub fn cloned(&self) -> Self {
        let clone = Self::empty();
        clone.git(&["clone", "-q", "--depth", "1", &format!("file://{}", self.root.display()), "."]);
        clone
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) -> &Self {
        let content = self.read(path);
        assert_has(&content, old);
        self.write(path, content.replacen(old, new, 1))
    }

    pub fn append(&self, path: &str, more: &str) -> &Self {
        self.write(path, self.read(path) + more)
    }

    pub fn prepend(&self, path: &str, more: &str) -> &Self {
        self.write(path, more.to_owned() + &self.read(path))
    }

    pub fn remove(&self, path: &str) -> &Self {
        let path = self.root.join(path);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
        self
    }

    pub fn rename(&self, old: &str, new: &str) -> &Self {
        fs::create_dir_all(self.root.join(new).parent().unwrap()).unwrap();
        fs::rename(self.root.join(old), self.root.join(new)).unwrap();
        self
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    /// The text of a page's record.
    #[track_caller]
    pub fn record(&self, page: &str) -> String {
        self.read(&record_of(page))
    }

    /// Every file outside `.git`, with its content.
    pub fn files(&self) -> BTreeMap<String, String> {
        let entries = walkdir::WalkDir::new(&self.root).into_iter().filter_entry(|entry| entry.file_name() != ".git");
        let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
        let read = |path: PathBuf| {
            let name = path.strip_prefix(&self.root).unwrap().to_string_lossy().replace('\\', "/");
            (name, String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned())
        };
        files.map(|entry| read(entry.into_path())).collect()
    }

    /// Runs a command that must leave every file as it is.
    #[track_caller]
    pub fn unchanged_by(&self, arguments: &[&str]) -> Output {
        let before = self.files();
        let output = self.run(arguments);
        assert_eq!(before, self.files());
        output
    }

    /// Writes a page by hand, and pins its citations.
    #[track_caller]
    pub fn page(&self, path: &str, body: &str) -> &Self {
        self.write(path, format!("---\ntype: topic\n---\n{body}\n")).ok(&["pin", path]);
        self
    }

    pub fn tasks(&self) -> Vec<Task> {
        let task = |task: &Value| Task {
            uuid: text(&task["uuid"]),
            page: text(&task["page"]),
            kind: text(&task["kind"]),
            prompt: text(&task["prompt"]),
        };
        self.ok(&["pending", "--json"]).json()["tasks"].as_array().unwrap().iter().map(task).collect()
    }

    #[track_caller]
    pub fn task(&self, page: &str) -> Task {
        let tasks = self.tasks();
        tasks
            .iter()
            .find(|task| task.page == page)
            .unwrap_or_else(|| panic!("no task for {page} in {tasks:#?}"))
            .clone()
    }

    pub fn complete(&self, task: &Task, body: &str) -> Output {
        self.run_with_input(&["complete", "--json", &task.uuid, &task.page, "-"], body)
    }

    /// Completes the page's pending task, which must pass.
    #[track_caller]
    pub fn land(&self, page: &str, body: &str) -> &Self {
        self.complete(&self.task(page), body).exits(0);
        self
    }

    #[track_caller]
    pub fn state(&self, page: &str) -> String {
        let status = self.json(&["status"]);
        text(&status["pages"].as_array().unwrap().iter().find(|entry| entry["page"] == page).expect(page)["state"])
    }

    /// `path:line rule` for each error and warning.
    pub fn findings(&self) -> Vec<String> {
        let findings = self.json(&["lint"])["findings"].as_array().unwrap().clone();
        let loud = findings.iter().filter(|finding| finding["severity"] != "info");
        loud.map(|finding| format!("{}:{} {}", text(&finding["path"]), finding["line"], text(&finding["rule"])))
            .collect()
    }

    #[track_caller]
    pub fn assert_clean(&self) {
        self.ok(&["lint", "--strict"]);
    }
}

pub fn record_of(page: &str) -> String {
    let (folder, name) = page.rsplit_once('/').unwrap();
    format!("{folder}/.llmwiki/{name}.pins")
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

impl Project {
    /// `kind page` for each task that `synth` stages with these arguments.
    #[track_caller]
    pub fn stages(&self, arguments: &[&str]) -> Vec<String> {
        let report = self.ok(&[&["synth", "--json"], arguments].concat()).json();
        let (kinds, pages) = (each(&report["staged"], "kind"), each(&report["staged"], "page"));
        kinds.iter().zip(pages).map(|(kind, page)| format!("{kind} {page}")).collect()
    }

    #[track_caller]
    pub fn prompt(&self, page: &str) -> String {
        self.read(&self.task(page).prompt)
    }

    /// A page's body in the writer's syntax.
    #[track_caller]
    pub fn shown(&self, page: &str) -> String {
        self.ok(&["show", page]).stdout
    }

    #[track_caller]
    pub fn assert_settled(&self) {
        self.unchanged_by(&["synth"]).exits(0).says("Nothing to do");
    }
}

impl Project {
    /// With `raw/d0.md` and so on.
    pub fn with_documents(count: usize) -> Self {
        let project = Self::new();
        for number in 0..count {
            project.write(&format!("raw/d{number}.md"), format!("{RETRIES}\nThis is number {number}.\n"));
        }
        project
    }

    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// The server only writes, so that tests can count its requests. `judging.rs` has the whole flow.
    pub fn use_server(&mut self, backend: &str, url: &str) -> &mut Self {
        if !self.read("llmwiki.toml").contains("verify") {
            self.prepend("llmwiki.toml", "verify = false\n");
        }
        self.set("LLMWIKI_BACKEND", backend).set("LLMWIKI_BASE_URL", url)
    }
}

/// The length of each of these lists.
pub fn lengths<const N: usize>(report: &Value, keys: [&str; N]) -> [usize; N] {
    keys.map(|key| report[key].as_array().unwrap_or_else(|| panic!("no {key} in {report}")).len())
}

/// The fenced blocks of one language in a page of the manual.
pub fn examples(file: &str, language: &str) -> Vec<String> {
    let manual = fs::read_to_string(format!("{CHECKOUT}/docs/{file}")).unwrap().replace("\r\n", "\n");
    let opening = format!("```{language}\n");
    manual.split(&opening).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

impl Project {
    pub fn copy_of(folder: &Path) -> Self {
        let project = Self::empty();
        for entry in
            walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file())
        {
            project
                .write(entry.path().strip_prefix(folder).unwrap().to_str().unwrap(), fs::read(entry.path()).unwrap());
        }
        project
    }

    /// Runs llmwiki after a line of shell, such as a `ulimit`.
    pub fn run_after(&self, setup: &str, arguments: &[&str]) -> Output {
        let mut command = self.command("sh");
        command.args(["-c", &format!("{setup}; exec llmwiki \"$@\""), "sh"]).args(arguments);
        finish(command, "")
    }
}
