//! Scores the `stale-prose` rule on labelled changes, and fits its weights.

pub mod mine;

use std::path::PathBuf;

use anyhow::{Context, Result};
use comgen::java::{JavaFile, TripleSlash};
use comgen::model::config::Arithmetic;
use comgen::model::surprise::{Comparison, Surprise};
use comgen::model::{EnginePool, Model, ModelSource};
use comgen::rules::stale_prose::{self, Doubt, LOSS_COUNT, Logistic, Sign, WEIGHTS, Weights};
use comgen::words::{self, Stems, is_filler};
use rayon::prelude::*;

use crate::{eval, logistic};
use mine::Case;

/// Releases hold too few of these to learn from, and each is a plain contradiction, so they start out trusted.
const SURE_SIGNS: [Sign; 8] = [
    Sign::MeaningReversed,
    Sign::NullNoLongerReturned,
    Sign::NullNowReturned,
    Sign::NullNowRefused,
    Sign::ExceptionReplaced,
    Sign::ExceptionGone,
    Sign::BoundChanged,
    Sign::ConditionFlipped,
];

#[derive(clap::Args)]
pub struct Args {
    /// What `trainer/run changes` wrote
    #[arg(long, value_name = "FILE")]
    changes: PathBuf,
    #[arg(long, value_name = "MODEL")]
    model: PathBuf,
    /// Fit new weights on two projects in three, write them here, and score them on the rest
    #[arg(long, value_name = "FILE")]
    fit: Option<PathBuf>,
}

struct Observed {
    is_outdated: bool,
    is_kept_apart: bool,
    surprise: Surprise,
    /// Each with whether the authors changed its phrase. `None` past the first sentence, of which nothing is known.
    doubts: Vec<(Doubt, Option<bool>)>,
}

pub fn run(args: &Args) -> Result<()> {
    let model = Model::open(ModelSource::Folder(args.model.clone()))?;
    let pool = eval::engines(&model, Arithmetic::Int8)?;
    let lines =
        std::fs::read_to_string(&args.changes).with_context(|| format!("cannot read {}", args.changes.display()))?;
    let mut observed: Vec<Observed> = pool.install(|| {
        lines.par_lines().map(|line| observe(&serde_json::from_str(line)?, &model, &pool)).collect::<Result<_>>()
    })?;

    let mut weights = WEIGHTS.clone();
    if let Some(path) = &args.fit {
        let learning: Vec<Observed> = observed.extract_if(.., |case| !case.is_kept_apart).collect();
        (weights.diff_only, weights.with_model) = (fit(&learning, false), fit(&learning, true));
        comgen::files::write_atomically(path, (serde_json::to_string_pretty(&weights)? + "\n").as_bytes())?;
    }
    let outdated = observed.iter().filter(|case| case.is_outdated).count();
    println!("{outdated} outdated comments and {} sound ones", observed.len() - outdated);
    for (name, with_model) in [("with the model", true), ("diff only", false)] {
        let [recall, false_alarms] =
            [true, false].map(|is_outdated| 100.0 * flagged(&observed, &weights, with_model, is_outdated));
        println!("{name}: recall {recall:.1}%, false alarms {false_alarms:.1}%");
    }
    Ok(())
}

fn observe(case: &Case, model: &Model, pool: &EnginePool) -> Result<Observed> {
    let [old, new] =
        [&case.before, &case.after].map(|source| JavaFile::parse(source.clone().into_bytes(), TripleSlash::Comment));
    let (old, new) = (old?, new?);
    let is_kept_apart = words::stem(&case.project).is_multiple_of(3);
    let mut observed =
        Observed { is_outdated: case.is_outdated, is_kept_apart, surprise: Surprise::default(), doubts: Vec::new() };
    let Some((before, after)) = old.methods.first().zip(new.methods.first()) else { return Ok(observed) };
    let said =
        after.doc.clone().map(|range| comgen::javadoc::Javadoc::parse(&new.source, range).prose()).unwrap_or_default();

    for found in stale_prose::evidence((&old, before), (&new, after)) {
        let stems = |prose: &[(_, String)]| {
            Stems::of(prose.iter().filter(|(slot, _)| *slot == found.slot).map(|(_, text)| text))
        };
        let (earlier, later, phrase) = (stems(&said), stems(&case.rewritten), new.text(found.phrase.clone()));
        let known: Vec<&str> =
            words::alphanumeric(&phrase).filter(|word| !is_filler(word) && earlier.contains(word)).collect();
        observed
            .doubts
            .push((found.doubt(&new), (!known.is_empty()).then(|| known.iter().any(|word| !later.contains(word)))));
    }
    if !observed.doubts.is_empty() {
        observed.surprise =
            pool.with_engine(|engine| Comparison::new(model, (&old, before), (&new, after)).measure(model, engine))?;
    }
    Ok(observed)
}

fn fit(cases: &[Observed], with_model: bool) -> Logistic {
    let signs: Vec<Sign> = WEIGHTS.diff_only.signs.keys().copied().collect();
    let row = |case: &Observed, (doubt, label): &(Doubt, Option<bool>)| {
        let losses = if with_model { doubt.losses(&case.surprise) } else { [0.0; LOSS_COUNT] };
        Some((signs.iter().map(|sign| f32::from(*sign == doubt.sign)).chain(losses).collect(), (*label)?))
    };
    let rows: Vec<_> = cases.iter().flat_map(|case| case.doubts.iter().filter_map(|doubt| row(case, doubt))).collect();
    let prior: Vec<f32> =
        signs.iter().map(|sign| if SURE_SIGNS.contains(sign) { 1.0 } else { -1.5 }).chain([0.0; LOSS_COUNT]).collect();
    let fitted = logistic::fit(&rows, &prior, 8.0);
    let losses = std::array::from_fn(|index| fitted[signs.len() + index]);
    Logistic { signs: signs.into_iter().zip(fitted).collect(), losses }
}

/// The share of the outdated cases, or of the sound ones, that get a finding.
fn flagged(cases: &[Observed], weights: &Weights, with_model: bool, is_outdated: bool) -> f32 {
    let group: Vec<&Observed> = cases.iter().filter(|case| case.is_outdated == is_outdated).collect();
    let is_flagged = |case: &&&Observed| {
        case.doubts
            .iter()
            .any(|(doubt, _)| doubt.probability(weights, with_model.then_some(&case.surprise)) >= weights.threshold)
    };
    group.iter().filter(is_flagged).count() as f32 / group.len().max(1) as f32
}
