//! What is kept of a file so that other methods can learn from its Javadoc.

use crate::java::{JavaFile, Method, Parameter};
use crate::javadoc::{Javadoc, Slot, Wrapping, first_sentence};
use crate::words::Stems;

/// Bounds the comparisons for each method, so that a huge file does not take quadratic time.
const MAX_METHODS_COMPARED: usize = 400;
const MAX_TOKENS_COMPARED: usize = 400;

#[derive(Debug, Default)]
pub struct Outline {
    /// One for each of the file's types, empty where it has none.
    pub type_summaries: Vec<String>,
    pub fields: Vec<(String, String)>,
    pub methods: Vec<Documented>,
    pub wrapping: Wrapping,
}

#[derive(Debug)]
pub struct Documented {
    /// The offset of the declaration.
    pub start: usize,
    pub sketch: Sketch,
    pub prose: Vec<(Slot, String)>,
}

/// The features by which methods are compared.
#[derive(Debug)]
pub struct Sketch {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub name_stems: Stems,
    pub code_stems: Stems,
    parameter_stems: Stems,
    return_type: Option<String>,
    is_constructor: bool,
}

impl Outline {
    pub fn of(file: &JavaFile) -> Self {
        let summary =
            |range| Some(first_sentence(&Javadoc::parse(&file.source, range).description)).filter(|s| is_useful(s));
        let documented = |method: &Method| {
            let mut prose = Javadoc::parse(&file.source, method.doc.clone()?).prose();
            prose.retain(|(_, prose)| is_useful(prose));
            (!prose.is_empty()).then(|| Documented {
                start: method.range.start,
                sketch: Sketch::of(file, method),
                prose,
            })
        };
        Self {
            type_summaries: file
                .types
                .iter()
                .map(|class| class.doc.clone().and_then(summary).unwrap_or_default())
                .collect(),
            fields: file
                .fields
                .iter()
                .filter_map(|field| Some((field.name.clone(), summary(field.doc.clone())?)))
                .collect(),
            methods: file.methods.iter().filter_map(documented).collect(),
            wrapping: Wrapping::of(file),
        }
    }

    /// The documented methods nearest to `offset`.
    pub(super) fn near(&self, offset: usize) -> &[Documented] {
        let middle = self.methods.partition_point(|method| method.start < offset);
        let start = middle.saturating_sub(MAX_METHODS_COMPARED / 2);
        &self.methods[start..self.methods.len().min(start + MAX_METHODS_COMPARED)]
    }
}

/// The model writes English, and must not learn reminders from its neighbours.
fn is_useful(prose: &str) -> bool {
    let foreign = prose.chars().filter(|c| !c.is_ascii()).count();
    !prose.is_empty()
        && foreign <= 2
        && !["TODO", "FIXME", "DOCUMENT ME", "$Id", "{@"].iter().any(|mark| prose.contains(mark))
}

impl Documented {
    pub fn get(&self, slot: &Slot) -> Option<&str> {
        self.prose.iter().find(|(own, _)| own == slot).map(|(_, prose)| prose.as_str())
    }
}

impl Sketch {
    pub fn of(file: &JavaFile, method: &Method) -> Self {
        Self {
            name: method.name.clone(),
            parameters: method.parameters.clone(),
            name_stems: Stems::of([&method.name]),
            code_stems: Stems::of(file.tokens(method).take(MAX_TOKENS_COMPARED).map(|token| token.text)),
            parameter_stems: Stems::of(method.parameters.iter().flat_map(|p| [&p.name, &p.type_name])),
            return_type: method.return_type.clone(),
            is_constructor: method.is_constructor(),
        }
    }

    /// About 2.5 for a twin, and below 0.5 for a stranger.
    pub(super) fn similarity(&self, other: &Self) -> f32 {
        let same_kind = match (self.is_constructor, other.is_constructor) {
            (true, true) => 0.3,
            (false, false) if self.return_type == other.return_type => 0.1,
            (false, false) => 0.0,
            _ => -0.3,
        };
        let names = self.name_stems.overlap(&other.name_stems) * if self.is_constructor { 0.6 } else { 1.0 };
        names
            + 1.1 * self.code_stems.overlap(&other.code_stems)
            + 0.3 * self.parameter_stems.overlap(&other.parameter_stems)
            + same_kind
    }
}
