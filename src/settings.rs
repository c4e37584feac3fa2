//! The settings in `.comgen.yml`.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::java::Visibility;
use crate::rules::{Rule, Severity};

pub const DEFAULT_MIN_CONFIDENCE: f32 = 0.92;
pub const DEFAULT_MIN_STALENESS: f32 = 0.7;
pub const SETTINGS_FILE: &str = ".comgen.yml";

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The least visible methods that need Javadoc.
    pub visibility: Visibility,
    pub include: Patterns,
    pub exclude: Patterns,
    pub rules: HashMap<Rule, Severity>,
    // Each of these asks for Javadoc on a kind of method that is otherwise exempt.
    pub accessors: bool,
    pub tests: bool,
    pub overrides: bool,
    pub deprecated: bool,
    pub main: bool,
    pub local_classes: bool,
    pub internal_packages: bool,
    pub generated: bool,
    pub allow_summary_only: bool,
    pub allow_tags_only: bool,
    pub strict: bool,
    pub min_confidence: f32,
    /// How sure `stale-prose` must be that a phrase needs an edit.
    pub min_staleness: f32,
    pub line_width: Option<usize>,
    /// Whether `///` is Javadoc. By default the build file decides.
    pub markdown_comments: Option<bool>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            visibility: Visibility::Protected,
            include: Patterns::default(),
            exclude: Patterns::default(),
            rules: HashMap::new(),
            accessors: false,
            tests: false,
            overrides: false,
            deprecated: false,
            main: false,
            local_classes: false,
            internal_packages: false,
            generated: false,
            allow_summary_only: true,
            allow_tags_only: false,
            strict: false,
            min_confidence: DEFAULT_MIN_CONFIDENCE,
            min_staleness: DEFAULT_MIN_STALENESS,
            line_width: None,
            markdown_comments: None,
        }
    }
}

impl Settings {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let text = String::from_utf8_lossy(&text);
        let settings: Option<Self> = serde_yaml::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| anyhow!("{}{}", path.display(), explain(&error)))?;
        let settings = settings.unwrap_or_default();
        let ranges = [
            ("min-confidence", "0 to 1", (0.0..=1.0).contains(&settings.min_confidence)),
            ("min-staleness", "0 to 1", (0.0..=1.0).contains(&settings.min_staleness)),
            ("line-width", "40 to 1000", settings.line_width.is_none_or(|width| (40..=1000).contains(&width))),
        ];
        if let Some((key, range, _)) = ranges.iter().find(|(.., is_valid)| !is_valid) {
            let line = text.lines().position(|line| line.split('#').next().is_some_and(|line| line.contains(key)));
            bail!("{}:{}: {key} must be from {range}", path.display(), line.unwrap_or(0) + 1);
        }
        Ok(settings)
    }

    pub fn ask_for_all_methods(&mut self) {
        self.visibility = Visibility::Private;
        (self.accessors, self.tests, self.overrides, self.deprecated) = (true, true, true, true);
        (self.main, self.local_classes, self.internal_packages, self.generated) = (true, true, true, true);
    }

    pub fn severity(&self, rule: Rule) -> Severity {
        self.rules.get(&rule).copied().unwrap_or(rule.default_severity())
    }

    pub fn selects(&self, path: &str) -> bool {
        self.include.matches(path).unwrap_or(true) && !self.exclude.matches(path).unwrap_or(false)
    }
}

/// Paths in the syntax of `.gitignore`.
#[derive(Clone, Debug, Default)]
pub struct Patterns(Option<Gitignore>);

impl Patterns {
    /// `None` without patterns.
    fn matches(&self, path: &str) -> Option<bool> {
        let relative: std::path::PathBuf = Path::new(path).iter().filter(|part| !Path::new(part).has_root()).collect();
        Some(self.0.as_ref()?.matched_path_or_any_parents(relative, false).is_ignore())
    }
}

impl<'de> Deserialize<'de> for Patterns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut builder = GitignoreBuilder::new("");
        for pattern in Vec::<String>::deserialize(deserializer)? {
            builder.add_line(None, pattern.trim_start_matches("./")).map_err(D::Error::custom)?;
        }
        Ok(Self(Some(builder.build().map_err(D::Error::custom)?).filter(|patterns| !patterns.is_empty())))
    }
}

/// serde lists every key that it expected. This names the nearest one instead.
fn explain(error: &serde_yaml::Error) -> String {
    let message = error.to_string();
    let line = error.location().map(|location| format!(":{}", location.line())).unwrap_or_default();
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let is_unknown = ["unknown field", "unknown variant"].iter().any(|kind| message.contains(kind));
    let nearest = |typed: &str, known: &[&'_ str]| {
        known.iter().min_by_key(|known| strsim::damerau_levenshtein(typed, known)).map(|known| known.to_string())
    };
    match quoted.split_first().filter(|_| is_unknown).and_then(|(typed, known)| Some((typed, nearest(typed, known)?))) {
        Some((typed, nearest)) => format!("{line}: `{typed}` is not known here; did you mean `{nearest}`?"),
        None => format!("{line}: {message}"),
    }
}
