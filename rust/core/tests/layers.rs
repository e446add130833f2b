//! Holds both crates to their layers, and unsafe code to its folder.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::path::Path;

/// A folder may use only itself and those before it.
const CORE: &[&str] = &[
    "base",
    "collision",
    "nav/mesh",
    "nav/bake",
    "nav/query",
    "nav/world",
    "horde",
    "crowd",
    "platformer",
    "perception",
    "tactics",
    "behaviour",
    "save",
];
const GODOT: &[&str] = &["ffi", "class", "scene", "world", "nodes", "editor"];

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

/// What is wrong with one file, whose path from `src` has no extension.
fn faults(layers: &[&str], file: &str, code: &str) -> Vec<String> {
    let rank = |path: &str| {
        layers.iter().position(|layer| format!("{path}/").starts_with(&format!("{layer}/")))
    };
    let module = file.trim_end_matches("/mod");
    let is_above_layers = file == "lib" || file == "nav/mod";
    // A test may drive its subject through any layer.
    if is_above_layers || file.ends_with("tests") || file.ends_with("testing") {
        return Vec::new();
    }
    let Some(own) = rank(module) else { return vec![format!("{file} is in no layer")] };
    let mut paths = Vec::new();
    paths_in(
        code.split("#[cfg(test)]\nmod tests {").next().unwrap().parse().unwrap(),
        &[],
        &mut paths,
    );
    let fault = |path: Vec<String>| {
        let words: Vec<&str> = path.iter().map(String::as_str).collect();
        let target = match words[..] {
            ["unsafe"]
            | ["godot", "sys" | "private", ..]
            | ["godot", "register", "private", ..]
                if layers[own] != "ffi" =>
            {
                return Some(format!("{file} has {}, which belongs in ffi", words.join("::")));
            }
            ["crate", name] if file == "ffi/entry" && ENTRY_CALLS.contains(&name) => return None,
            // `pub(crate)`, `pub(super)` and `pub(in crate::nav)`.
            ["crate" | "super"] | ["crate", "nav"] => return None,
            ["crate", ref rest @ ..] => rest.join("/"),
            ["super", ..] => {
                let (ups, parts) = (
                    words.iter().take_while(|&&word| word == "super").count(),
                    Vec::from_iter(module.split('/')),
                );
                [&parts[..parts.len().saturating_sub(ups)], &words[ups..]].concat().join("/")
            }
            _ => return None,
        };
        rank(&target)
            .is_none_or(|rank| rank > own)
            .then(|| format!("{file} uses {}", words.join("::")))
    };
    paths.into_iter().filter_map(fault).collect()
}

fn faults_under(layers: &[&str], root: &Path, folder: &Path, files: &mut usize) -> Vec<String> {
    let check = |entry: std::io::Result<std::fs::DirEntry>| {
        let path = entry.unwrap().path();
        if path.is_dir() {
            return faults_under(layers, root, &path, files);
        }
        *files += 1;
        let name = path
            .strip_prefix(root)
            .unwrap()
            .with_extension("")
            .to_string_lossy()
            .replace('\\', "/");
        faults(layers, &name, &std::fs::read_to_string(path).unwrap())
    };
    std::fs::read_dir(folder).unwrap().flat_map(check).collect()
}

#[test]
fn no_import_goes_against_the_layers() {
    for (name, layers) in [("core", CORE), ("godot", GODOT)] {
        let (root, mut files) =
            (Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"), 0);
        assert_eq!(faults_under(layers, &root, &root, &mut files), [""; 0]);
        assert!(files > layers.len());
    }
}

#[test]
fn every_spelling_of_a_wrong_import_is_caught() {
    for (file, code) in [
        ("nav/mesh/link", "use crate::crowd::Crowd;"),
        ("nav/mesh/link", "use crate::{base::NodeId, nav::{mesh::Link, query::Costs}};"),
        ("nav/mesh/link", "fn f() { g(super::super::bake::run()) }"),
        ("nav/mesh/link", "macro_rules! m { () => { $crate::behaviour::f() } }"),
        ("nav/mesh/link", "use crate::nav::*;"),
        ("nav/mesh/link", "use crate::*;"),
        ("crowd/mod", "use super::tactics::Climber;"),
        ("crowd/agent", "fn f() { unsafe { g() } }"),
        ("misc/heap", ""),
    ] {
        assert_eq!(faults(CORE, file, code).len(), 1, "{code}");
    }
    let fine =
        "use crate::{base::NodeId, nav::mesh::Link}; use super::agent::Agent; // crate::tactics";
    assert_eq!(faults(CORE, "crowd/passes", fine), [""; 0]);
}
