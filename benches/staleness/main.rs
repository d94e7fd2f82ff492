//! How often staleness is judged wrongly on real projects. `docs/benchmarks.md` has the method and the figures.
//!
//!     cargo bench --bench staleness -- releases OLD NEW
//!     cargo bench --bench staleness -- formatter FOLDER EXTENSION COMMAND…

mod formatter;
mod project;
mod releases;

use std::collections::BTreeMap;

/// How often each thing happened.
#[derive(Default)]
struct Tally(BTreeMap<&'static str, usize>);

impl Tally {
    fn count(&mut self, what: &'static str, has_happened: bool) {
        *self.0.entry(what).or_default() += usize::from(has_happened);
    }
}

fn main() {
    // Cargo adds `--bench` after the arguments that it was given.
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    let tally = match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["releases", old, new] => releases::compare(old.as_ref(), new.as_ref()),
        ["formatter", folder, extension, program, ref rest @ ..] => {
            formatter::run(folder.as_ref(), extension, program, rest)
        }
        _ => return eprintln!("give `releases OLD NEW`, or `formatter FOLDER EXTENSION COMMAND…`"),
    };
    tally.0.iter().for_each(|(what, count)| println!("{count:>6}  {what}"));
}
