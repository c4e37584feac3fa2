//! Evidence from a method that has stopped doing its work, or has started to.

use super::change::Version;
use super::evidence::{Evidence, Seeker, Sign};
use crate::javadoc::Slot;

const SAYS_IDLE: [&str; 9] = [
    "does nothing",
    "do nothing",
    "no op",
    "no effect",
    "not supported",
    "unsupported",
    "not implemented",
    "always returns",
    "always throws",
];

impl Seeker<'_> {
    pub(super) fn stub(&self) -> Option<Evidence> {
        if !matches!(self.passage.slot, Slot::Summary | Slot::Return) || self.change.new.method.is_constructor() {
            return None;
        }
        match (idleness(&self.change.old)?, idleness(&self.change.new)?, self.passage.says_any(&SAYS_IDLE)) {
            (None, Some(now), None) if self.passage.slot == Slot::Summary => {
                self.about_sentence(Sign::BecameStub, format!("the method now {now}"))
            }
            (Some(before), None, Some(said)) => {
                self.evidence(Sign::NoLongerStub, said, format!("the method no longer {before}"), None)
            }
            _ => None,
        }
    }
}

/// For a method with a body, what it does if that is nothing of use.
fn idleness(version: &Version) -> Option<Option<String>> {
    version.method.body.as_ref()?;
    let body: Vec<&str> = version.body().iter().map(|token| &*token.text).collect();
    Some(match (version.method.statement_count, &body[..]) {
        (0, _) | (1, ["return", ";", ..]) => Some("does nothing".to_owned()),
        (1, ["throw", "new", exception, ..] | ["throw", exception, ..]) => Some(format!("only throws `{exception}`")),
        (1, ["return", value @ ("null" | "true" | "false" | "0" | "this"), ";", ..]) => {
            Some(format!("only returns `{value}`"))
        }
        _ => None,
    })
}
