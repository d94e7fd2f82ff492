use crate::claims::examine;
use crate::evidence::assess;
use crate::wiki::{Page, Snapshot};
use crate::workspace::{Clock, RelPath, Workspace};

/// What is doubted in `body`, where `@` cites all of `source`.
fn doubted_in(name: &str, source: &str, body: &str) -> Vec<String> {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("raw")).unwrap();
    std::fs::write(root.path().join("raw").join(name), source).unwrap();
    let workspace = Workspace::at(root.path(), Clock::System).unwrap();
    let wiki = Snapshot::new(&workspace);
    let mark = format!("^[raw/{name}:1-{}]", source.lines().count());
    let page = Page::new(&RelPath::from("wiki/page.md"), body.replace('@', &mark));
    let freshness = assess(&wiki, &[&page]).remove(0);
    examine(&wiki, &freshness).iter().flat_map(|claim| claim.objections()).map(|doubt| doubt.about.clone()).collect()
}

#[track_caller]
fn assert_doubts(name: &str, cases: &[(&str, &str, &str)]) {
    let wrong = cases.iter().filter_map(|(source, claim, expected)| {
        let found = doubted_in(name, source, &format!("{claim}@")).join("; ");
        (found != *expected).then(|| format!("{claim} on {source:?}: {found:?}, not {expected:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_number_may_be_spelt_or_measured_in_any_way() {
    assert_doubts(
        "a.md",
        &[
            ("It is retried three times.", "There are 3 retries.", ""),
            ("It is retried 3 times.", "It is retried four times.", "four"),
            ("Timeouts are 150–300ms.", "Timeouts are 1500-3000ms.", "1500, 3000ms"),
            ("Timeouts are 150–300ms.", "They take 0.15 to 0.3 seconds.", ""),
            ("It waits 150 ms.", "It waits 150 seconds.", "150 seconds"),
            ("It cost $1,200,000.", "It cost $1.2 million.", ""),
            ("There were 4,987 runs.", "There were about 5,000 runs.", ""),
            ("There were 4,987 runs.", "There were 5,000 runs.", "5,000"),
            ("Released on 2024-03-05.", "It came out on 5 March 2024.", ""),
            ("Released on 2024-03-05.", "It came out on 5 April 2024.", "April"),
            ("It needs version 3.10.", "It needs version 3.1.", "3.1"),
            ("It needs 1.2.3 or later.", "It needs 1.2.4.", "1.2.4"),
            ("It is paid within 14 days.", "It takes one day.", "one day"),
            ("It is paid within 24 hours.", "It takes one day, and one is told.", ""),
            ("It is paid within 14 days.", "The first day counts.", ""),
            ("It needs 50% of the shares.", "It needs one percent.", "one percent"),
            ("It is paid within 14 days.", "It takes a hundred days.", "hundred days"),
            ("There were 1,000 runs.", "There were a thousand runs.", ""),
            ("There were 500,000 runs.", "There were half a million runs.", ""),
            ("There were 412 runs.", "There were several hundred runs.", ""),
            ("It was sold in 2004.", "It was sold in the 2000's.", ""),
            ("A round weighs 23 lb.", "A round weighs 10 kg (23 lb).", ""),
            ("attempts = 3", "A call gets seven tries.", "seven"),
            ("It is sent, and sent again.", "It is sent twice.", ""),
            ("A name holds the height.", "A name such as 720p holds the height.", ""),
            ("Red, green and blue exist.", "There are three colours, as section 4 says.", ""),
        ],
    );
    assert_doubts(
        "a.py",
        &[
            ("redirects: 5,", "The redirect limit is seven.", "seven"),
            ("LINES = 2000 + 9", "It has about 5,000 lines.", "5,000"),
            ("LIMIT = 10 * 1_024 * 1_024", "The limit is 10 GB.", "10 GB"),
            ("# MSRV 1.71", "It needs Rust 1.7.", "1.7"),
            ("sys.exit(2)", "It exits with code 64.", "64"),
            ("LIMIT = 16 * 1024 * 1024", "The limit is 16 MiB.", ""),
            ("TTL = 60 * 60", "It lasts for 60 minutes, which is 3600 seconds.", ""),
            ("timeout_ms = 2000", "It waits 2 seconds.", ""),
            ("timeout_ms = 2000", "It waits 2000 seconds.", "2000 seconds"),
            ("MASK = 0xFF", "The mask is 255.", ""),
        ],
    );
}

#[test]
fn a_name_must_stand_somewhere_in_the_sources() {
    assert_doubts(
        "a.md",
        &[
            ("Paxos was described by Lamport.", "Paxos won Lamport the Turing Award.", "\"Turing Award\""),
            ("The award went to Paxos.", "It got the Turing Award.", "\"Turing Award\""),
            ("It was built in Norway.", "However, the design is Norwegian.", ""),
            ("It was made in Zurich.", "It comes from Zürich.", ""),
            ("It uses remote procedure calls.", "It uses RPCs.", ""),
            ("It is in the National Film Registry.", "It is in the US National Film Registry.", ""),
            ("Calls are retried.", "**Retry Policy**: calls are retried over HTTP.", ""),
        ],
    );
}

#[test]
fn an_identifier_must_stand_whole_in_the_sources() {
    let code = "class Command:\n    def main(self, dry_run):\n        return make_context()";
    assert_doubts(
        "a.py",
        &[
            (code, "`Command.main()` calls `make_context`.", ""),
            (code, "It calls `make_contex`.", "make_contex"),
            (code, "It calls Command.invoke first.", "Command.invoke"),
            (code, "Pass `--dry-run`, or `None`, as in `Command(my example)`.", ""),
            (code, "It is in `raw/a.py`, and not in `raw/b.py`.", "raw/b.py"),
        ],
    );
}

#[test]
fn cited_code_may_be_laid_out_anew_and_not_changed() {
    let doubted = |code: &str| {
        doubted_in(
            "a.py",
            "def wait(n):\n    sleep(2 ** n,\n          'slow')\n    return n",
            &format!("So:@\n\n```\n{code}\n```"),
        )
    };
    assert!(doubted("def wait(n):  # It backs off.\n  sleep(2**n, \"slow\")\n  ...").is_empty());
    assert_eq!(doubted("def wait(n):\n    sleep(3 ** n, 'slow')"), ["sleep(3 ** n, 'slow')"]);
}
