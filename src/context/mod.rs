//! Finds what a project's own Javadoc says about code like a given method. Performs no I/O.

mod outline;
mod related;

pub use outline::{Documented, Outline, Sketch};
pub use related::PathIndex;

use crate::java::{JavaFile, Method, simple_name};
use crate::javadoc::{Slot, bare_lines, first_sentence};

const MAX_NEIGHBOURS: usize = 3;
const MAX_FIELDS: usize = 2;
const MAX_TAGS: usize = 8;
/// How similar a method must be to take the first, second and third place. Each place costs input positions.
const NEIGHBOUR_THRESHOLDS: [f32; MAX_NEIGHBOURS] = [0.0, 0.5, 0.85];

/// The documentation that the model reads beside a method. It never holds the method's own Javadoc.
#[derive(Debug, Default)]
pub struct Context<'project> {
    pub class_summary: &'project str,
    /// An ordinary comment above the method.
    pub note: String,
    /// The most similar documented methods, best first.
    pub neighbours: Vec<Neighbour<'project>>,
    /// A documented method that this one calls.
    pub callee: Option<Neighbour<'project>>,
    /// The names and summaries of the fields that the method uses.
    pub fields: Vec<&'project (String, String)>,
    /// How similar methods describe the same parameters and exceptions.
    pub tags: Vec<(Neighbour<'project>, &'project (Slot, String))>,
}

#[derive(Clone, Copy, Debug)]
pub struct Neighbour<'project> {
    pub method: &'project Documented,
    pub similarity: f32,
    pub in_same_file: bool,
}

impl<'project> Context<'project> {
    /// `own` is the outline of `file`, and `related` are those of the files that [`PathIndex::related`] names.
    pub fn gather(file: &JavaFile, method: &Method, own: &'project Outline, related: &[&'project Outline]) -> Self {
        let sketch = Sketch::of(file, method);
        let siblings = own.near(method.range.start).iter().filter(|other| other.start != method.range.start);
        let others = related.iter().flat_map(|outline| outline.near(0));
        let mut ranked: Vec<Neighbour> =
            (siblings.map(|method| (method, true)).chain(others.map(|method| (method, false))))
                .map(|(method, in_same_file)| Neighbour {
                    method,
                    similarity: sketch.similarity(&method.sketch) + if in_same_file { 0.25 } else { 0.0 },
                    in_same_file,
                })
                .collect();
        ranked.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));

        let neighbours = distinct_neighbours(&ranked);
        let names: Vec<_> = file.tokens(method).filter(|token| token.kind == "identifier").take(200).collect();
        let used_fields = own.fields.iter().filter(|(field, _)| names.iter().any(|name| name.text == *field));
        Self {
            class_summary: &own.type_summaries[method.owner],
            note: note(file, method),
            callee: callee(&file.calls(method), &ranked, &neighbours),
            fields: used_fields.take(MAX_FIELDS).collect(),
            tags: tags(file, method, &ranked),
            neighbours,
        }
    }
}

fn distinct_neighbours<'project>(ranked: &[Neighbour<'project>]) -> Vec<Neighbour<'project>> {
    let mut chosen: Vec<Neighbour> = Vec::new();
    for candidate in ranked {
        if NEIGHBOUR_THRESHOLDS.get(chosen.len()).is_none_or(|&threshold| candidate.similarity < threshold) {
            break;
        }
        let summary = candidate.method.get(&Slot::Summary);
        if summary.is_some() && chosen.iter().all(|earlier| earlier.method.get(&Slot::Summary) != summary) {
            chosen.push(*candidate);
        }
    }
    chosen
}

fn callee<'project>(
    calls: &[String],
    ranked: &[Neighbour<'project>],
    shown: &[Neighbour],
) -> Option<Neighbour<'project>> {
    // With more calls than this, one of them says little about the method.
    let calls = Some(calls).filter(|calls| calls.len() <= 6)?;
    let best = ranked.iter().find(|other| calls.contains(&other.method.sketch.name) && other.similarity > 0.35)?;
    let summary = best.method.get(&Slot::Summary)?;
    shown.iter().all(|neighbour| neighbour.method.get(&Slot::Summary) != Some(summary)).then_some(*best)
}

fn tags<'project>(
    file: &JavaFile,
    method: &Method,
    ranked: &[Neighbour<'project>],
) -> Vec<(Neighbour<'project>, &'project (Slot, String))> {
    let best = |matches: &dyn Fn(&Sketch, &Slot) -> bool| {
        ranked.iter().find_map(|other| {
            let found = other.method.prose.iter().find(|(slot, _)| matches(&other.method.sketch, slot))?;
            Some((*other, found))
        })
    };
    let mut found = Vec::new();
    for parameter in method.parameters.iter().take(MAX_TAGS) {
        let own = Slot::Param(parameter.name.clone());
        let has_same_type = |sketch: &Sketch, slot: &Slot| {
            let Slot::Param(name) = slot else { return false };
            let is_ours = method.parameters.iter().any(|ours| ours.name == *name);
            !is_ours
                && sketch.parameters.iter().any(|other| other.name == *name && other.type_name == parameter.type_name)
        };
        let by_type = || best(&has_same_type).filter(|(other, _)| other.similarity > 1.0);
        found.extend(best(&|_, slot| *slot == own).or_else(by_type));
    }
    for name in &method.type_parameters {
        let own = Slot::Param(format!("<{name}>"));
        found.extend(best(&|_, slot| *slot == own));
    }
    for name in method.throws.iter().chain(&file.escaping_exceptions(method)).take(3) {
        found.extend(best(&|_, slot| matches!(slot, Slot::Throws(other) if simple_name(other) == simple_name(name))));
    }
    let mut distinct: Vec<(Neighbour, &(Slot, String))> = Vec::new();
    for tag in found {
        if distinct.len() < MAX_TAGS && distinct.iter().all(|earlier| earlier.1 != tag.1) {
            distinct.push(tag);
        }
    }
    distinct
}

/// The sentence of a plain comment above the method, unless it is a banner, a reminder or disabled code.
fn note(file: &JavaFile, method: &Method) -> String {
    let Some(range) = method.plain_comment.clone() else { return String::new() };
    let text = file.text(range);
    let sentence = first_sentence(&bare_lines(&text).join("\n"));
    let is_prose = sentence.starts_with(|c: char| c.is_ascii_alphabetic())
        && sentence.split(' ').count() >= 3
        && !sentence.contains([';', '{', '=', '@'])
        && !["TODO", "FIXME", "XXX", "comgen:", "--"].iter().any(|mark| text.contains(mark));
    if is_prose { sentence } else { String::new() }
}
