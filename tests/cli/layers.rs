//! The shape of the code is what docs/architecture.md says.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex::Regex;

use crate::harness::CHECKOUT;
use std::sync::LazyLock;

/// A module, as its path from the crate's root.
type Module = Vec<String>;

/// Each module's code, without its tests.
fn modules() -> BTreeMap<Module, String> {
    let top = format!("{CHECKOUT}/src");
    let mut modules = BTreeMap::new();
    for entry in walkdir::WalkDir::new(&top).min_depth(2).into_iter().map(Result::unwrap) {
        let path = entry.path();
        if path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs") {
            let name = path.strip_prefix(&top).unwrap().with_extension("");
            let module = name.iter().map(|part| part.display().to_string()).filter(|part| part != "mod").collect();
            let code = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
            // A `mod tests;` may have more code after it. A module that is written out ends its file.
            let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
            modules.insert(module, code.to_owned());
        }
    }
    modules
}

/// `a::{b, c::{d, e}}` as `a::b`, `a::c::d` and `a::c::e`.
fn expand(tree: &str) -> Vec<String> {
    let Some(open) = tree.rfind('{') else { return vec![tree.to_owned()] };
    let close = open + tree[open..].find('}').unwrap();
    let start = tree[..open].rfind(['{', ',']).map_or(0, |at| at + 1);
    let names = tree[open + 1..close].split(',').filter(|name| !name.is_empty());
    let paths: Vec<String> = names.map(|name| format!("{}{name}", &tree[start..open])).collect();
    if start == 0 { paths } else { expand(&format!("{}{}{}", &tree[..start], paths.join(","), &tree[close + 1..])) }
}

/// The paths within the crate that a module names, in `use` or in place.
fn named_by(module: &Module, code: &str, modules: &BTreeMap<Module, String>) -> Vec<Module> {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u:\b)(?:use ([^;\n{]*(?:\{[^;]*)?);|((?:crate|super)(?:::(?-u:\w)+)+))").unwrap()
    });
    let code: Vec<&str> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let mut named = Vec::new();
    for found in PATH.captures_iter(&code.join("\n")) {
        let tree: String = found.get(1).or(found.get(2)).unwrap().as_str().split_whitespace().collect();
        for path in expand(&tree) {
            let mut full = module.clone();
            for (at, part) in path.split("::").enumerate() {
                match part {
                    "crate" => full.clear(),
                    "super" => drop(full.pop()),
                    "self" => {}
                    _ => full.push(part.to_owned()),
                }
                if at == 0 && !full.is_empty() && !modules.contains_key(&full) {
                    full.clear();
                    break;
                }
            }
            named.extend(Some(full).filter(|full| !full.is_empty()));
        }
    }
    named
}

/// The module that defines what a path names, behind any re-export.
fn definer(path: &Module, named: &BTreeMap<Module, Vec<Module>>) -> Option<Module> {
    let length = (1..=path.len()).rev().find(|length| named.contains_key(&path[..*length]))?;
    let module = &path[..length];
    let is_exported =
        |other: &&Module| other.len() > length + 1 && other.starts_with(module) && other.last() == path.get(length);
    named[module].iter().find(is_exported).map_or(Some(module.to_vec()), |original| definer(original, named))
}

fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let modules = modules();
    let named: BTreeMap<Module, Vec<Module>> =
        modules.iter().map(|(module, code)| (module.clone(), named_by(module, code, &modules))).collect();
    let defined = |paths: &[Module]| paths.iter().filter_map(|path| definer(path, &named)).collect();
    named.iter().map(|(module, paths)| (module.clone(), defined(paths))).collect()
}

#[test]
fn each_folder_uses_only_those_below_it() {
    let architecture = fs::read_to_string(format!("{CHECKOUT}/docs/architecture.md")).unwrap();
    let rows = architecture.lines().filter_map(|line| line.strip_prefix("| `src/")?.split('/').next());
    let layers: Vec<&str> = rows.collect();
    let depth = |module: &Module| layers.iter().position(|layer| *layer == module[0]).expect(&module[0]);
    let imports = imports();
    assert!(imports[&vec!["cli".to_owned(), "lint".to_owned()]].iter().any(|used| used[0] == "lint"));
    for (module, used) in &imports {
        for used in used {
            assert!(depth(used) >= depth(module), "{} uses {}", module.join("::"), used.join("::"));
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut left = imports();
    // A folder's own file names the files in it, so that is no import.
    left.iter_mut().for_each(|(module, used)| used.retain(|used| !used.starts_with(module)));
    loop {
        let known: BTreeSet<Module> = left.keys().cloned().collect();
        let wanted: BTreeSet<Module> = left.values().flatten().cloned().collect();
        left.retain(|module, used| wanted.contains(module) && !used.is_disjoint(&known));
        if left.len() == known.len() {
            break;
        }
    }
    let names = |modules: Vec<&Module>| modules.iter().map(|module| module.join("::")).collect::<Vec<_>>().join(", ");
    let describe = |(module, used): (&Module, &BTreeSet<Module>)| {
        format!("{} uses {}", module.join("::"), names(used.iter().filter(|used| left.contains_key(*used)).collect()))
    };
    assert!(left.is_empty(), "{}", left.iter().map(describe).collect::<Vec<_>>().join("\n"));
}
