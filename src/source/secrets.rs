//! The one credential detector, for prompts, the gate, lint and redaction.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexBuilder};

use super::Text;

pub const MASK: &str = "[REDACTED]";

pub struct Secret {
    pub kind: &'static str,
    pub range: Range<usize>,
}

impl Secret {
    /// Names a credential without giving it away, for messages and the allow-list.
    pub fn id(&self, text: &str) -> String {
        format!("id:{:08x}", super::Fingerprint::of_parts([&text[self.range.clone()]]).0 >> 32)
    }
}

struct Detector {
    kind: &'static str,
    /// Text that every match holds. Most files have none, and then the pattern is never compiled or run.
    cues: &'static [&'static str],
    /// The secret is the first group that took part, or the whole match.
    pattern: LazyLock<Regex>,
    proof: Proof,
}

/// What it takes, beyond the pattern, for a match to count.
#[derive(Clone, Copy, PartialEq)]
enum Proof {
    Shape,
    /// The value must not look like a stand-in.
    RealValue,
    /// And must be long, because in lower case these names are everyday code.
    LongValue,
}

macro_rules! detector {
    ($kind:literal, $cues:expr, $pattern:literal, $proof:ident) => {
        Detector { kind: $kind, cues: &$cues, pattern: LazyLock::new(|| compile($pattern)), proof: Proof::$proof }
    };
}

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("built-in patterns are valid")
}

#[rustfmt::skip]
static DETECTORS: [Detector; 18] = [
    detector!("private key", ["PRIVATE KEY"],
        r#"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?:[\s>"',+|#/*]|\\[rn])*(?:[A-Za-z-]+: [^\n]*|[A-Za-z0-9+/=]{16,}))+(?:(?:[\sA-Za-z0-9>"',+/=#*]|\\[rn]){0,80}-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----)?"#, Shape),
    detector!("API key", ["sk-"], r"\bsk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{20,}[\w-]*)", Shape),
    detector!("AWS access key", ["AKIA", "ASIA"], r"\bA[KS]IA[0-9A-Z]{16}\b", Shape),
    detector!("GitHub token", ["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,})", Shape),
    detector!("GitLab token", ["glpat-"], r"\bglpat-[\w-]{20,}", Shape),
    detector!("Slack token", ["xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "hooks.slack"],
        r"\bxox[abprs]-\d[A-Za-z0-9-]{9,}|hooks\.slack\.com/services/(T\w+/B\w+/\w{16,})", Shape),
    detector!("Google API key", ["AIza"], r"\bAIza[\w-]{30,}", Shape),
    detector!("Stripe key", ["k_live_", "k_test_", "whsec_"], r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}", Shape),
    detector!("service token", ["npm_", "pypi-", "hf_", "gsk_", "xai-", "SG."],
        r"\b(?:(?:npm_|hf_|gsk_|xai-)[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}|SG\.[\w-]{20,}\.[\w-]{30,})", Shape),
    detector!("JSON web token", [".eyJ"], r"\beyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{8,}", Shape),
    detector!("password in a URL", ["@"],
        r#"://[^\s:/@"'<>\[\]]*:(?:([^\s/"'<>`\[\],]+)|([^\s/\d@"'<>`\[\]][^\s@"'<>`\[\],]*))@[\w\[]"#, RealValue),
    detector!("bearer token", ["Bearer ", "bearer "], r"\b[Bb]earer ([\w.~+/-]{20,}=*)", RealValue),
    detector!("credential in a header", ["uthorization", "ookie:"],
        r#"(?i:authorization)\\?["']?\s*[:=]\s*\\?["']?(?:Basic|[Tt]oken) ([\w+/-]{16,}=*)|[Cc]ookie:[^\n]*?(?i:sess|sid|auth|token)\w*=([\w%.+/-]{16,}=*)"#, RealValue),
    detector!("password in a command", ["curl ", "mysql", "assw"],
        r#"\bcurl [^\n]*?(?:-u|--user) ["']?[\w.@-]+:([^\s"'`]+)|\bmysql\w* (?:[^\n]*? )?-p["']?([^\s"'`]+)|--password[ =]["']?([^\s"'`]*\d[^\s"'`]*)"#, RealValue),
    detector!("signed URL", ["sig=", "ignature="], r"[?&](?:sig|(?:X-Amz-|X-Goog-)?Signature)=([\w%+/-]{20,}=*)", RealValue),
    detector!("password", ["assw"],
        r#"(?i:passw(?:or)?d)\\?["']?[ \t]*[=:][ \t]*(?:\\?["']([^\s"'`\\]{3,}\d[^\s"'`\\]*)\\?["']|([\w!@#%&*+-]*\d[A-Za-z!@#%&*+-]+\d[\w!@#%&*+-]*)(?:[\s;,"'`]|$))"#, RealValue),
    detector!("secret in an assignment", ["SECRET", "TOKEN", "PASSW", "_KEY", "APIKEY", "_PASS", "_PWD"],
        r#"\b[A-Z0-9_]*(?:SECRET|TOKEN|PASSWORD|PASSWD|(?:DB|SQL|PG|REDIS|SMTP|ADMIN|USER|ROOT)_(?:PASS|PWD)|(?:API|ACCESS|SECRET|PRIVATE|SIGNING|ENCRYPTION)_?KEY)(?:_BASE)?(?:=([\w+/!@#&^][^\s"'`\\]*[^\s"'`\\,;)])(?:\s|$)|=([\w+/][^\s"'`,;()\\]*)(?:[\s"'`,;)\\]|$)|="([^"\n]+)"|='([^'\n]+)'|\\?["']?[ \t]*[=:][ \t]*\\?["']([^\s"'`\\]+)\\?["']|:[ \t]+([\w+/=-]{16,}|[\w!@#+/=-]{4,}\d[\w!@#+/=-]*)[ \t\r]*(?m:$))"#, RealValue),
    detector!("secret in an assignment", ["ecret", "oken", "assw", "_key", "iKey", "ikey", "i-key", "sKey", "tKey"],
        r#"(?i:secret|token|password|passwd|(?:api|access|secret|account)[_-]?key)\\?["']?[ \t]*[=:][ \t]*\\?["']?((?:[A-Za-z+/_-]*\d){3}[\w+/=-]*)"#, LongValue),
];

/// Each cue comes with the detectors that it calls for, as bits.
struct Cues {
    long: (AhoCorasick, Vec<u32>),
    /// Among the others, one of these would make the search for all several times slower.
    short: Vec<(Finder<'static>, u32)>,
}

static CUES: LazyLock<Cues> = LazyLock::new(|| {
    let all: BTreeSet<&str> = DETECTORS.iter().flat_map(|detector| detector.cues).copied().collect();
    let (short, long): (Vec<&str>, Vec<&str>) = all.into_iter().partition(|cue| cue.len() < 4);
    // Matches don't overlap, so a cue also stands for those that could start within it.
    let hides = |cue: &str, other: &str| {
        (0..cue.len() - 2).any(|at| other.starts_with(&cue[at..]) || cue[at..].starts_with(other))
    };
    let owners = long.iter().map(|cue| bits(|detector| detector.cues.iter().any(|other| hides(cue, other)))).collect();
    let searcher = AhoCorasick::builder().match_kind(aho_corasick::MatchKind::LeftmostLongest).build(long);
    let short =
        short.into_iter().map(|cue| (Finder::new(cue), bits(|detector| detector.cues.contains(&cue)))).collect();
    Cues { long: (searcher.expect("a few short cues always fit"), owners), short }
});

fn bits(is_set: impl Fn(&Detector) -> bool) -> u32 {
    DETECTORS.iter().enumerate().map(|(at, detector)| u32::from(is_set(detector)) << at).sum()
}

/// The credentials in `text`, in order and not overlapping.
pub fn find(text: &str) -> Vec<Secret> {
    // Markdown escapes the `_` and `-` of a token, and shows it whole all the same.
    let is_escape = |at: &usize| matches!(text.as_bytes().get(at + 1), Some(b'_' | b'-'));
    let escapes = Vec::from_iter(memchr::memchr_iter(b'\\', text.as_bytes()).filter(is_escape));
    if escapes.is_empty() {
        return find_as_written(text);
    }
    let shown_at = Vec::from_iter(escapes.iter().zip(0..).map(|(at, before)| at - before));
    let origin = |offset: usize| offset + shown_at.partition_point(|at| *at < offset);
    let found = find_as_written(&text.replace("\\_", "_").replace("\\-", "-")).into_iter();
    found.map(|Secret { kind, range }| Secret { kind, range: origin(range.start)..origin(range.end) }).collect()
}

fn find_as_written(text: &str) -> Vec<Secret> {
    let Cues { long: (long, owners), short } = &*CUES;
    let short = short.iter().filter(|(cue, _)| cue.find(text.as_bytes()).is_some()).map(|(_, owners)| *owners);
    let cued = long.find_iter(text).map(|cue| owners[cue.pattern()]).chain(short).fold(0, |cued, owners| cued | owners);
    let mut found = Vec::new();
    for (_, detector) in DETECTORS.iter().enumerate().filter(|(at, _)| cued >> at & 1 == 1) {
        for groups in detector.pattern.captures_iter(text.as_bytes()) {
            let Some(value) = groups.iter().skip(1).flatten().next().or(groups.get(0)) else { continue };
            let Some(written) = text.get(value.range()) else { continue };
            let too_plain = detector.proof == Proof::LongValue && written.len() < 16;
            if !(too_plain || is_filler(written) || (detector.proof != Proof::Shape && is_stand_in(written))) {
                found.push(Secret { kind: detector.kind, range: value.range() });
            }
        }
    }
    found.retain(|secret| !is_in_pin(text, &secret.range));
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}

/// The credentials in `text` that the user has not vouched for.
pub fn find_unless_allowed(text: &str, allowed: &[String]) -> Vec<Secret> {
    let mut found = find(text);
    found.retain(|secret| {
        !allowed.iter().any(|allowed| *allowed == text[secret.range.clone()] || *allowed == secret.id(text))
    });
    found
}

/// `text` with each credential masked. Every line keeps its number.
pub fn mask<'a>(text: &'a str, allowed: &[String]) -> Cow<'a, str> {
    let found = find_unless_allowed(text, allowed);
    if found.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for Secret { range, .. } in found {
        masked.push_str(&text[done..range.start]);
        masked.push_str(&vec![MASK; text[range.clone()].split('\n').count()].join("\n"));
        done = range.end;
    }
    Cow::Owned(masked + &text[done..])
}

/// A pin is a run of random-looking characters, so now and then one starts as a key does.
fn is_in_pin(text: &str, found: &Range<usize>) -> bool {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let before = text[..found.start].trim_end_matches(is_base64);
    let end = text.len() - text[found.start..].trim_start_matches(is_base64).len();
    let sizes = if before.ends_with("v1:") { 64..=64 } else { 66..=130 };
    let key = before
        .strip_suffix("v1:")
        .or(before.strip_suffix("v2:"))
        .map(|key| key.trim_end_matches(['"', '\'', ' ', ':']));
    key.is_some_and(|key| key.ends_with("x-llmwiki-pin")) && sizes.contains(&(end - before.len())) && found.end <= end
}

/// `sk-xxxxxxxxxxxx` and its like.
fn is_filler(value: &str) -> bool {
    ["xxxxxxxxxxxx", "XXXXXXXXXXXX"].iter().any(|filler| value.contains(filler))
}

/// What documentation and code put where a secret would go.
fn is_stand_in(value: &str) -> bool {
    const WORDS: &[&str] = &[
        "password", "passwd", "pass", "pwd", "pw", "secret", "token", "key", "true", "false", "none", "null", "value",
        "string", "test", "bar", "user", "username",
    ];
    const PARTS: &[&str] = &["your", "changeme", "placeholder", "redacted", "xxx", "***", "...", "…", "_here", "-here"];
    let lower = value.to_lowercase();
    let is_name = value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let is_count = value.len() < 8 && value.bytes().all(|byte| byte.is_ascii_digit());
    value.len() < 4
        || is_name
        || is_count
        || value.starts_with(['$', '%', '{', '<', '['])
        || WORDS.contains(&lower.as_str())
        || PARTS.iter().any(|part| lower.contains(part))
        || ["process.env", "os.environ", "env."].iter().any(|lookup| lower.starts_with(lookup))
}

impl Text {
    /// This text with its credentials masked and its lines in place; `None` if it holds none.
    pub fn masked(&self, allowed: &[String]) -> Option<Self> {
        match mask(self.as_str(), allowed) {
            Cow::Owned(masked) => Some(Self::new(masked)),
            Cow::Borrowed(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn passwords_are_found_in_the_forms_that_people_type_and_code_is_left_alone() {
        let (short, long) = (["Tr0u", "b4dor"].concat(), "Zx81Qw".repeat(4));
        for (form, value) in [
            ("export DB_PASSWORD=\"{}\"", "four plain old words"),
            ("DB_PASSWORD={}", "Xk9(mP2&vL"),
            ("MYSQL_PWD={}", &short),
            ("postgres://app:{}@db:5432/x", "p@ss!w0rd"),
            ("postgres://app:{}@db/x", "ab/cd+ef12"),
            ("POSTGRES_PASSWORD: {}", "hunter22"),
            ("{\"password\": \"{}\"}", &short),
            ("password: {}", &short),
            ("User Id=sa;Password={};", &short),
            ("--password {}", &short),
            ("curl -s -u admin:{} x", &short),
            ("mysql -uroot -p{}", &short),
            ("Authorization: Token {}", &long),
            ("AccountKey={};", &long),
            ("\\\"access_token\\\": \\\"{}\\\"", &long),
            ("?sv=1&sig={}", &long),
            ("Cookie: a=b; sessionid={}", &long),
        ] {
            assert_eq!(mask(&form.replace("{}", value), &[]), form.replace("{}", MASK));
        }
        for code in [
            "password: Vec<u8>",
            "password = sha256(args[0])",
            "API_TOKEN=load()",
            "http://host:8080/a@b",
            "mysql -u root -p db",
            "RENDER_PASS=forward",
            "curl -u user:$PW x",
        ] {
            assert_eq!(mask(code, &[]), code);
        }
    }

    use super::*;

    /// Assembled here, so that this file holds nothing that looks like a credential.
    fn fake(prefix: &str, length: usize) -> String {
        prefix.chars().chain("a1B2c3D4e5".chars().cycle().take(length)).collect()
    }

    #[test]
    fn credentials_are_masked() {
        let jwt = format!("{}.{}.{}", fake("eyJ", 12), fake("eyJ", 12), fake("", 20));
        let aws = fake("AKIA", 16).to_uppercase();
        for key in [fake("sk-ant-api03-", 40), fake("sk-", 48), fake("ghp_", 36), fake("AIza", 35), aws, jwt] {
            assert_eq!(mask(&format!("use {key} here"), &[]), "use [REDACTED] here");
        }
        for (text, masked) in [
            ("postgres://app:hunter2@db/x".to_owned(), "postgres://app:[REDACTED]@db/x"),
            ("export DB_PASSWORD=hunter2".to_owned(), "export DB_PASSWORD=[REDACTED]"),
            ("APP_SECRET = \"open-sesame\"".to_owned(), "APP_SECRET = \"[REDACTED]\""),
            (format!("{{\"apiKey\": \"{}\"}}", fake("", 24)), "{\"apiKey\": \"[REDACTED]\"}"),
            (format!("Authorization: Bearer {}", fake("", 30)), "Authorization: Bearer [REDACTED]"),
        ] {
            assert_eq!(mask(&text, &[]), masked);
        }
    }

    #[test]
    fn a_private_key_keeps_its_lines() {
        let edge = |word| format!("-----{word} RSA {} KEY-----", "PRIVATE");
        let text = format!("before\n{}\n{}\nAb==\n{}\nafter", edge("BEGIN"), fake("", 64), edge("END"));
        assert_eq!(mask(&text, &[]), "before\n[REDACTED]\n[REDACTED]\n[REDACTED]\n[REDACTED]\nafter");
        assert!(find(&format!("Keys open with {}.", edge("BEGIN"))).is_empty());
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in [
            "react@18.2.0 and git@host:o/r.git",
            "commit 5411f11c0ffee5411f11c0ffee5411f11c0ffee1 and 4c16c201-0d89-41e1-a1e3-d5d931026643",
            "token verification; the task-management-and-scheduling-system",
            "https://user:password@example.com and https://host:8080/a@b",
            "API_KEY=$KEY API_KEY=<key> API_KEY=your-key-here MAX_TOKEN=4096 GH_TOKEN=${{ secrets.X }}",
            "let token = parse_token_from_header(request); API_KEY=load(x)",
        ] {
            assert_eq!(mask(text, &[]), text);
        }
    }

    #[test]
    fn a_pin_is_never_a_credential() {
        for pin in [fake("sk-", 61), fake("ab-AIza", 57), fake("ghp_", 60)] {
            assert!(find(&format!("{{id: a-1, x-llmwiki-pin: \"v1:{pin}\"}}")).is_empty());
            assert_eq!(find(&format!("key: \"v1:{pin}\"")).len(), 1);
        }
    }

    #[test]
    fn the_allow_list_names_exact_values() {
        let key = fake("ghp_", 36);
        assert!(find_unless_allowed(&key, std::slice::from_ref(&key)).is_empty());
        assert_eq!(find_unless_allowed(&key, &["ghp_".into()]).len(), 1);
    }
}
