//! The rules, one to a file. They look at one method and its earlier version, and perform no I/O.

mod exemptions;
mod misplaced_javadoc;
mod missing_javadoc;
mod missing_tag;
mod stale_param;
pub mod stale_prose;
mod stale_return;
mod stale_throws;

use std::cell::OnceCell;
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::java::{JavaFile, Method};
use crate::javadoc::{Javadoc, Slot};
use crate::settings::Settings;
pub use exemptions::is_file_silenced;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    MissingJavadoc,
    MisplacedJavadoc,
    StaleParam,
    StaleReturn,
    StaleThrows,
    MissingParam,
    MissingReturn,
    MissingThrows,
    StaleProse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Off,
    Warning,
    Error,
}

impl Rule {
    pub const ALL: [Self; 9] = [
        Self::MissingJavadoc,
        Self::MisplacedJavadoc,
        Self::StaleParam,
        Self::StaleReturn,
        Self::StaleThrows,
        Self::MissingParam,
        Self::MissingReturn,
        Self::MissingThrows,
        Self::StaleProse,
    ];

    pub fn default_severity(self) -> Severity {
        if self == Self::StaleProse { Severity::Warning } else { Severity::Error }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::MissingJavadoc => "A method has no Javadoc, or no summary",
            Self::MisplacedJavadoc => "Javadoc stands after an annotation or modifier, where it is ignored",
            Self::StaleParam => "A param tag names no parameter",
            Self::StaleReturn => "A return tag is on a method without a result",
            Self::StaleThrows => "A throws tag names a checked exception that is not declared",
            Self::MissingParam => "A parameter has no param tag",
            Self::MissingReturn => "A result has no return tag",
            Self::MissingThrows => "A declared exception has no throws tag",
            Self::StaleProse => "A change to the code has outdated a sentence",
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a rule found.
#[derive(Clone, Debug)]
pub struct Violation {
    pub rule: Rule,
    /// What to point at in the file.
    pub range: Range<usize>,
    pub message: String,
    /// The earlier version of the method had this fault too.
    pub is_old: bool,
    pub remedy: Option<Remedy>,
    /// The remedy takes or changes an author's words, so it is applied only when someone agrees to it.
    pub needs_consent: bool,
    /// Set while it is not yet decided whether this is a fault.
    pub doubt: Option<Box<stale_prose::Doubt>>,
}

/// How to repair a comment. Tags are named by their index in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Have the model write these slots: all of them, or none.
    Write(Vec<Slot>),
    /// Move the comment above the annotations and modifiers.
    Move,
    RenameTag(usize, String),
    /// Add the subject that the author left out.
    NameTag(usize, String),
    RemoveTag(usize),
    /// Replace some words, at offsets in the comment.
    Reword(Range<usize>, String),
    /// Have the model write the sentence at these offsets anew.
    Redraft(Range<usize>, Slot),
}

impl Remedy {
    /// The slots whose prose the model must write for this.
    pub fn slots(&self) -> &[Slot] {
        match self {
            Self::Write(slots) => slots,
            Self::Redraft(_, slot) => std::slice::from_ref(slot),
            _ => &[],
        }
    }
}

/// The facts about a file that lie outside it.
pub trait Surroundings {
    fn is_test(&self) -> bool;
    fn is_internal(&self) -> bool;
    fn overrides(&self, method: &Method) -> bool;
    /// Both are simple names.
    fn is_subtype(&self, narrow: &str, wide: &str) -> bool;
    /// The simple names of an exception and of all its superclasses, if they can be found.
    fn exception_lineage(&self, name: &str) -> Option<Vec<String>>;
}

/// One version of a method.
pub struct Subject<'a> {
    pub file: &'a JavaFile,
    pub method: &'a Method,
    /// Its Javadoc, or else the misplaced comment that was meant as that.
    pub doc: Option<Javadoc>,
    surroundings: &'a dyn Surroundings,
    settings: &'a Settings,
    needs_javadoc: OnceCell<bool>,
}

impl<'a> Subject<'a> {
    pub fn new(
        file: &'a JavaFile,
        method: &'a Method,
        surroundings: &'a dyn Surroundings,
        settings: &'a Settings,
    ) -> Self {
        let doc = method.doc.clone().or(method.misplaced_doc.clone()).map(|range| Javadoc::parse(&file.source, range));
        Self { file, method, doc, surroundings, settings, needs_javadoc: OnceCell::new() }
    }

    /// Runs the rules. `earlier` is this method before the change, where it existed.
    pub fn check(&self, earlier: Option<&Subject>) -> Vec<Violation> {
        let mut found = Vec::new();
        found.extend(misplaced_javadoc::check(self, earlier));
        found.extend(missing_javadoc::check(self, earlier));
        if let Some(doc) = &self.doc {
            found.extend(stale_param::check(self, doc, earlier));
            found.extend(stale_return::check(self, doc, earlier));
            found.extend(stale_throws::check(self, doc, earlier));
            found.retain(|violation| self.settings.severity(violation.rule) != Severity::Off);
            let missing = missing_tag::check(self, doc, earlier, &found);
            found.extend(missing);
            if let Some(earlier) = earlier.filter(|_| self.settings.severity(Rule::StaleProse) != Severity::Off) {
                found.extend(stale_prose::check(self, earlier));
            }
        }
        found.retain(|violation| self.settings.severity(violation.rule) != Severity::Off);
        if found.is_empty() || self.is_silenced() { Vec::new() } else { found }
    }

    fn has_tag(&self, slot: &Slot) -> bool {
        self.doc.as_ref().is_some_and(|doc| doc.tag(slot).is_some())
    }
}

impl Violation {
    fn new(rule: Rule, range: &Range<usize>, message: String) -> Self {
        Self { rule, range: range.clone(), message, is_old: false, remedy: None, needs_consent: false, doubt: None }
    }

    /// A tag with a description goes unasked only when this change took its subject away.
    fn removing(self, index: usize, doc: &Javadoc, subject_was_removed: bool) -> Self {
        let needs_consent = !subject_was_removed && !crate::javadoc::is_placeholder(&doc.tags[index].text);
        Self { remedy: Some(Remedy::RemoveTag(index)), needs_consent, ..self }
    }
}

/// The name and subject of a tag, which a finding underlines.
fn head(tag: &crate::javadoc::Tag) -> Range<usize> {
    tag.range.start..tag.subject_range.end
}
