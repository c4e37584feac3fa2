//! Matches the methods of a file with those of its earlier version.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::java::{JavaFile, Method};
use crate::javadoc::Javadoc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum History {
    Unchanged,
    /// With the index of the method that it was.
    Changed(usize),
    New,
}

pub(super) struct Pairing {
    /// One for each method of the new file.
    pub histories: Vec<History>,
    /// The fingerprints of the old methods that the new file does not hold unchanged.
    pub vanished: Vec<u64>,
}

type Key = fn(&JavaFile, &Method) -> Option<u64>;

/// Methods that agree in one of these are the same. Comparing bytes first spares nearly all of them a walk of tokens.
const SAME: [Key; 3] = [
    |file, method| Some(hash((&file.owner(method).name, &file.source[method.start()..method.range.end]))),
    |file, method| Some(hash((&file.owner(method).name, fingerprint(file, method)))),
    |file, method| Some(fingerprint(file, method)),
];

/// Methods that agree in one of these are two versions of one. The surest evidence comes first.
const RELATED: [Key; 6] = [
    |file, method| Some(hash(file.display_name(method))),
    |file, method| Some(hash((name(method), doc_hash(file, &method.doc)?))),
    |_, method| {
        Some(hash((name(method), method.parameters.iter().map(|parameter| &parameter.type_name).collect::<Vec<_>>())))
    },
    |file, method| Some(hash((&file.owner(method).name, name(method)))),
    |file, method| doc_hash(file, &method.doc),
    |file, method| {
        method.body.as_ref().filter(|_| method.statement_count > 0).map(|body| file.code_hash(method, body.start))
    },
];

impl Pairing {
    pub(super) fn of(old: &JavaFile, new: &JavaFile) -> Self {
        let mut histories = vec![History::New; new.methods.len()];
        let mut unpaired: Vec<usize> = (0..old.methods.len()).collect();
        for key in SAME {
            pair(old, new, key, &mut unpaired, &mut histories, |_| History::Unchanged);
        }
        let vanished = unpaired.iter().map(|&index| fingerprint(old, &old.methods[index])).collect();
        for key in RELATED {
            pair(old, new, key, &mut unpaired, &mut histories, History::Changed);
        }
        Self { histories, vanished }
    }
}

fn pair(
    old: &JavaFile,
    new: &JavaFile,
    key: Key,
    unpaired: &mut Vec<usize>,
    histories: &mut [History],
    history: fn(usize) -> History,
) {
    if unpaired.is_empty() || !histories.contains(&History::New) {
        return;
    }
    let mut by_key: HashMap<Option<u64>, VecDeque<usize>> = HashMap::new();
    for index in unpaired.drain(..) {
        by_key.entry(key(old, &old.methods[index])).or_default().push_back(index);
    }
    for (method, own) in new.methods.iter().zip(histories).filter(|(_, own)| **own == History::New) {
        if let Some(index) = key(new, method).and_then(|key| by_key.get_mut(&Some(key))?.pop_front()) {
            *own = history(index);
        }
    }
    unpaired.extend(by_key.into_values().flatten());
    unpaired.sort_unstable();
}

/// The same for two methods with the same tokens and the same words of Javadoc.
pub(super) fn fingerprint(file: &JavaFile, method: &Method) -> u64 {
    hash((file.code_hash(method, 0), doc_hash(file, &method.doc), doc_hash(file, &method.misplaced_doc)))
}

/// Formatters break lines around HTML tags and inside inline tags, so all spacing is left out.
fn doc_hash(file: &JavaFile, doc: &Option<std::ops::Range<usize>>) -> Option<u64> {
    Some(hash(Javadoc::parse(&file.source, doc.clone()?).words(&file.source).collect::<Vec<_>>().concat()))
}

/// Constructors keep their identity when their class is renamed.
fn name(method: &Method) -> &str {
    if method.is_constructor() { "" } else { &method.name }
}

pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
