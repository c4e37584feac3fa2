//! Picks, by their paths alone, the few files that are worth reading as context for another.

use std::collections::{BTreeSet, HashMap};

use crate::files::folder;
use crate::java::{JavaFile, simple_name};
use crate::words::Stems;

/// How many files are read for each file that needs prose, whatever the size of the project.
const MAX_RELATED: usize = 24;
/// How many files are considered for each folder, type name and word.
const MAX_CANDIDATES: usize = 100;

/// The Java files of a project, by `/`-separated path.
pub struct PathIndex {
    paths: Vec<String>,
    by_name: HashMap<String, Vec<usize>>,
    by_stem: HashMap<u32, Vec<usize>>,
}

impl PathIndex {
    pub fn new(mut paths: Vec<String>) -> Self {
        paths.retain(|path| !class_name(path).ends_with("-info"));
        paths.sort_unstable();
        paths.dedup();
        let (mut by_name, mut by_stem) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (index, path) in paths.iter().enumerate() {
            by_name.entry(class_name(path).to_owned()).or_default().push(index);
            for stem in Stems::of([class_name(path)]).iter() {
                by_stem.entry(stem).or_default().push(index);
            }
        }
        Self { paths, by_name, by_stem }
    }

    /// The files most likely to document code like that of `file`: its supertypes, its sister classes, the types that
    /// it uses and the rest of its package.
    pub fn related(&self, path: &str, file: &JavaFile) -> Vec<&str> {
        let supertypes: BTreeSet<&str> =
            file.types.iter().flat_map(|t| &t.supertypes).map(|name| simple_name(name)).collect();
        let mentioned: BTreeSet<_> = file.mentioned_types().collect();
        let stems = Stems::of([class_name(path)]);

        // Paths are sorted, so those around this one's place share the longest prefix with it.
        let place = self.paths.partition_point(|other| other.as_str() < path);
        let around = |indexes: &[usize], count: usize| {
            let start = indexes.partition_point(|&index| index < place).saturating_sub(count / 2);
            indexes[start..indexes.len().min(start + count)].to_vec()
        };
        let mut candidates: BTreeSet<usize> =
            (place.saturating_sub(MAX_CANDIDATES / 2)..self.paths.len().min(place + MAX_CANDIDATES / 2)).collect();
        candidates.extend(mentioned.iter().filter_map(|name| self.by_name.get(&**name)).flat_map(|all| around(all, 2)));
        candidates.extend(
            stems.iter().filter_map(|stem| self.by_stem.get(&stem)).flat_map(|all| around(all, MAX_CANDIDATES)),
        );

        let score = |other: &str| {
            let name = class_name(other);
            let bonus = |applies: bool, weight: f32| if applies { weight } else { 0.0 };
            2.0 * stems.overlap(&Stems::of([name]))
                + bonus(supertypes.contains(name), 1.5)
                + bonus(mentioned.contains(name), 0.5)
                + bonus(folder(other) == folder(path), 0.5)
                + bonus(other.contains("/test/") && !path.contains("/test/"), -2.0)
                + 0.2 * shared_prefix(path, other) as f32 / path.len() as f32
        };
        let others = candidates.into_iter().map(|index| self.paths[index].as_str()).filter(|&other| other != path);
        let mut scored: Vec<(f32, &str)> = others.map(|other| (score(other), other)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().take(MAX_RELATED).map(|(_, other)| other).collect()
    }
}

fn class_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path).trim_end_matches(".java")
}

fn shared_prefix(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}
