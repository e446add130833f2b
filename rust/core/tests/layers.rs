//! Holds both crates to their layers, to small circles of imports, to unsafe code in one folder, and to
//! pixels in another.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A file belongs to the longest of these that its path starts with. It may use only that layer and those before it.
const CORE: &[&str] = &[
    "base",
    "collision",
    "nav/mesh",
    "nav/bake",
    "nav/query",
    "nav/world",
    "nav/side",
    "nav/air",
    "nav/graph",
    "traffic",
    "horde",
    "perception",
    "tactics",
    "agent/movement",
    "agent/locomotion/crowd",
    "agent/locomotion/platformer",
    "agent/locomotion/flight",
    "agent/locomotion",
    "agent",
    "behaviour",
    "simulation",
    "save",
];
const GODOT: &[&str] = &[
    "ffi",
    "class",
    "scene",
    "bridge/simulation",
    "bridge/slot",
    "bridge/space",
    "bridge/tasks",
    "bridge/debug",
    "bridge/profile",
    "bridge/fixtures",
    "bridge/maps",
    "bridge/agents",
    "bridge/hordes",
    "bridge/walls",
    "bridge/sight",
    "bridge/alerts",
    "bridge/hearing",
    "bridge/hiding",
    "bridge/squads",
    "bridge/guards",
    "bridge/props",
    "bridge/origin_shift",
    "bridge",
    "nodes",
    "editor",
];

/// The most files that may all import each other, directly or not.
const MAX_CIRCLE: usize = 8;

/// What the library's entry point calls in the crate's root.
const ENTRY_CALLS: &[&str] = &["start", "stop"];

/// Every path that is spelled in some code, in macros too. `a::{b, c}` gives `a::b` and `a::c`.
fn paths_in(code: TokenStream, prefix: &[String], found: &mut Vec<Vec<String>>) {
    let (mut path, mut colons) = (prefix.to_vec(), if prefix.is_empty() { 0 } else { 2 });
    for token in code {
        match token {
            TokenTree::Punct(mark) if mark.as_char() == ':' => {
                colons += 1;
                continue;
            }
            TokenTree::Group(group) if colons == 2 && group.delimiter() == Delimiter::Brace => {
                paths_in(group.stream(), &std::mem::take(&mut path), found);
            }
            TokenTree::Group(group) => paths_in(group.stream(), &[], found),
            TokenTree::Punct(mark) if mark.as_char() == ',' && !prefix.is_empty() => {
                found.push(std::mem::replace(&mut path, prefix.to_vec()));
                colons = 2;
                continue;
            }
            TokenTree::Punct(mark) if colons == 2 && mark.as_char() == '*' => path.push("*".into()),
            TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
            TokenTree::Ident(name) => {
                found.push(std::mem::replace(&mut path, vec![name.to_string()]))
            }
            _ => found.push(std::mem::take(&mut path)),
        }
        colons = 0;
    }
    found.push(path);
}

/// A crate's modules without their tests, such as `nav/mesh/link`, each with the paths that it spells.
struct Sources(BTreeMap<String, Vec<Vec<String>>>);

impl Sources {
    /// Each file's name is its path from `src`, with no extension.
    fn new<S: AsRef<str>>(files: impl IntoIterator<Item = (S, S)>) -> Self {
        let mut modules = BTreeMap::new();
        for (file, code) in files {
            let file = file.as_ref();
            // A test may drive its subject through any layer.
            if file == "lib" || file.ends_with("tests") || file.ends_with("testing") {
                continue;
            }
            let code = code.as_ref().split("#[cfg(test)]\nmod tests {").next().unwrap();
            let mut paths = Vec::new();
            paths_in(code.parse().unwrap(), &[], &mut paths);
            modules.insert(file.trim_end_matches("/mod").to_owned(), paths);
        }
        Self(modules)
    }

    fn of_crate(name: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src");
        let mut folders = vec![root.clone()];
        let mut files = Vec::new();
        while let Some(folder) = folders.pop() {
            for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else {
                    let name = path.strip_prefix(&root).unwrap().with_extension("");
                    let name = name.to_string_lossy().replace('\\', "/");
                    files.push((name, std::fs::read_to_string(path).unwrap()));
                }
            }
        }
        assert!(files.len() > 100);
        Self::new(files)
    }

    /// What a path in a module leads to, from the crate's root. `None` if that is outside the crate.
    fn target_of(&self, module: &str, path: &[String]) -> Option<String> {
        let words = Vec::from_iter(path.iter().map(String::as_str));
        let target = match words[..] {
            // `pub(crate)`, `pub(super)` and `pub(in crate::nav)` import nothing.
            ["crate" | "super"] | ["crate", "nav"] => return None,
            ["crate", ref rest @ ..] => rest.join("/"),
            ["super", ..] => {
                let ups = words.iter().take_while(|&&word| word == "super").count();
                let parts = Vec::from_iter(module.split('/'));
                [&parts[..parts.len().saturating_sub(ups)], &words[ups..]].concat().join("/")
            }
            _ => return None,
        };
        let is_visibility = self.0.contains_key(&target) && is_under(module, &target);
        (!is_visibility).then(|| self.follow_exports(target))
    }

    /// Follows `pub use child::Name` down to the file that has the item.
    fn follow_exports(&self, target: String) -> String {
        let Some(module) = self.module_of(&target) else { return target };
        let name = target[module.len()..].split('/').nth(1);
        let exported = self.0[module].iter().find(|path| {
            path.len() > 1
                && path.last().map(String::as_str) == name
                && self.0.contains_key(&format!("{module}/{}", path[0]))
        });
        match exported {
            Some(path) => self.follow_exports(format!("{module}/{}", path.join("/"))),
            None => target,
        }
    }

    fn module_of(&self, target: &str) -> Option<&str> {
        self.0.keys().map(String::as_str).rfind(|module| is_under(target, module))
    }

    fn layer_faults(&self, layers: &[&str]) -> Vec<String> {
        let rank = |path: &str| {
            let fitting = (0..layers.len()).filter(|&index| is_under(path, layers[index]));
            fitting.max_by_key(|&index| layers[index].len())
        };
        let mut faults = Vec::new();
        for (module, paths) in self.0.iter().filter(|(module, _)| *module != "nav") {
            let Some(own) = rank(module) else {
                faults.push(format!("{module} is in no layer"));
                continue;
            };
            for path in paths {
                let spelled = path.join("::");
                let is_allowed = match Vec::from_iter(path.iter().map(String::as_str))[..] {
                    ["unsafe"]
                    | ["godot", "sys" | "private", ..]
                    | ["godot", "register", "private", ..] => layers[own] == "ffi",
                    [.., "METRE"] if layers == GODOT => layers[own] == "scene",
                    ["crate", name] if module == "ffi/entry" => ENTRY_CALLS.contains(&name),
                    _ => self
                        .target_of(module, path)
                        .is_none_or(|target| rank(&target).is_some_and(|rank| rank <= own)),
                };
                if !is_allowed {
                    faults.push(format!("{module} uses {spelled}"));
                }
            }
        }
        faults
    }

    /// The most files that all import each other, directly or not.
    fn largest_circle(&self) -> Vec<&str> {
        let imports_of = |module: &str| {
            let targets = self.0[module].iter().filter_map(|path| self.target_of(module, path));
            BTreeSet::from_iter(targets.filter_map(|target| self.module_of(&target)))
        };
        let imports =
            BTreeMap::from_iter(self.0.keys().map(|module| (module.as_str(), imports_of(module))));
        let reached_from = |start: &str| {
            let mut reached = BTreeSet::new();
            let mut open = Vec::from_iter(imports[start].iter().copied());
            while let Some(module) = open.pop() {
                if reached.insert(module) {
                    open.extend(&imports[module]);
                }
            }
            reached
        };
        let reached =
            BTreeMap::from_iter(imports.keys().map(|&start| (start, reached_from(start))));
        let circles = reached.iter().map(|(start, others)| {
            Vec::from_iter(others.iter().copied().filter(|other| reached[other].contains(start)))
        });
        circles.max_by_key(Vec::len).unwrap_or_default()
    }
}

fn is_under(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[test]
fn no_import_goes_against_the_layers() {
    assert_eq!(Sources::of_crate("core").layer_faults(CORE), [""; 0]);
    assert_eq!(Sources::of_crate("godot").layer_faults(GODOT), [""; 0]);
}

#[test]
fn no_circle_of_imports_is_large() {
    for name in ["core", "godot"] {
        let sources = Sources::of_crate(name);
        let circle = sources.largest_circle();
        assert!(circle.len() <= MAX_CIRCLE, "{circle:?}");
    }
}

#[test]
fn a_circle_is_found_through_re_exports() {
    let sources = Sources::new([
        ("a/mod", "mod one; mod two; mod apart; pub use one::One; pub use apart::Apart;"),
        ("a/one", "use super::two::Two;"),
        ("a/two", "use crate::b::Three;"),
        ("a/apart", "use crate::b::Three;"),
        ("b", "fn f() { crate::a::One::new() }"),
    ]);
    assert_eq!(sources.largest_circle(), ["a/one", "a/two", "b"]);
}

#[test]
fn every_spelling_of_a_wrong_import_is_caught() {
    for (layers, file, code) in [
        (CORE, "nav/mesh/link", "use crate::agent::Agent;"),
        (CORE, "nav/mesh/link", "use crate::{base::NodeId, nav::{mesh::Link, query::Costs}};"),
        (CORE, "nav/mesh/link", "fn f() { g(super::super::bake::run()) }"),
        (CORE, "nav/mesh/link", "macro_rules! m { () => { $crate::behaviour::f() } }"),
        (CORE, "nav/mesh/link", "use crate::nav::*;"),
        (CORE, "nav/mesh/link", "use crate::*;"),
        (CORE, "horde/mod", "use super::tactics::Climber;"),
        (CORE, "agent/movement/body", "use crate::agent::Agent;"),
        (CORE, "agent/locomotion/crowd/agent", "use super::super::space::Space;"),
        (CORE, "agent/state", "fn f() { unsafe { g() } }"),
        (CORE, "misc/heap", ""),
        (GODOT, "bridge/maps/map", "use crate::bridge::guards::GuardNode;"),
        (GODOT, "bridge/alerts", "fn f() { g(D::METRE) }"),
    ] {
        assert_eq!(Sources::new([(file, code)]).layer_faults(layers).len(), 1, "{code}");
    }
    let fine = "use crate::{base::NodeId, nav::mesh::Link}; use super::goal::Goal; // crate::save";
    assert_eq!(Sources::new([("agent/tick", fine)]).layer_faults(CORE), [""; 0]);
}
