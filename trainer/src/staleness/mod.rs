//! Scores the `stale-prose` rule on labelled changes, and fits its weights.

pub mod mine;

use std::path::PathBuf;

use anyhow::{Context, Result};
use comgen::java::{JavaFile, TripleSlash, jdk};
use comgen::model::config::Arithmetic;
use comgen::model::surprise::{Comparison, Surprise};
use comgen::model::{EnginePool, Model, ModelSource};
use comgen::rules::stale_prose::{self, Doubt, LOSS_COUNT, Logistic, Sign, WEIGHTS};
use comgen::settings::DEFAULT_MIN_STALENESS;
use comgen::words;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::verdicts::{self, Verdicts};
use crate::{eval, logistic};
use mine::Case;

/// Each of these is a plain contradiction, and releases hold few of most, so they start out trusted.
const SURE_SIGNS: [Sign; 11] = [
    Sign::ReturnTypeNamed,
    Sign::BecameStub,
    Sign::NoLongerStub,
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
    /// Lines of a finding's key, a tab, and `worthwhile` or `noise` [default: those on the pinned releases]
    #[arg(long, value_name = "FILE")]
    verdicts: Option<PathBuf>,
    /// Write the changes with evidence that has no verdict here, with its keys, as JSON Lines
    #[arg(long, value_name = "FILE")]
    unjudged: Option<PathBuf>,
}

struct Observed {
    is_outdated: bool,
    is_kept_apart: bool,
    surprise: Surprise,
    /// Each with whether it was judged worth an author's attention.
    doubts: Vec<(Doubt, Option<bool>)>,
    unjudged: Option<Value>,
}

pub fn run(args: &Args) -> Result<()> {
    let model = Model::open(ModelSource::Folder(args.model.clone()))?;
    let pool = eval::engines(&model, Arithmetic::Int8)?;
    let verdicts = Verdicts::read(args.verdicts.as_deref(), verdicts::ON_FINDINGS)?;
    let lines =
        std::fs::read_to_string(&args.changes).with_context(|| format!("cannot read {}", args.changes.display()))?;
    let mut observed: Vec<Observed> = pool.install(|| {
        lines
            .par_lines()
            .map(|line| observe(&serde_json::from_str(line)?, &model, &pool, &verdicts))
            .collect::<Result<_>>()
    })?;

    if let Some(path) = &args.unjudged {
        let lines: String = observed.iter().filter_map(|case| Some(format!("{}\n", case.unjudged.as_ref()?))).collect();
        comgen::files::write_atomically(path, lines.as_bytes())?;
    }
    let mut weights = WEIGHTS.clone();
    if let Some(path) = &args.fit {
        let learning: Vec<Observed> = observed.extract_if(.., |case| !case.is_kept_apart).collect();
        (weights.diff_only, weights.with_model) = (fit(&learning, false), fit(&learning, true));
        comgen::files::write_atomically(path, (serde_json::to_string_pretty(&weights)? + "\n").as_bytes())?;
    }
    let outdated = observed.iter().filter(|case| case.is_outdated).count();
    println!("{outdated} outdated comments and {} sound ones", observed.len() - outdated);
    println!("Evidence        Threshold  Recall  False alarms  Judged  Worthwhile");
    for (name, with_model) in [("diff and model", true), ("diff only", false)] {
        for threshold in [0.0, 0.1, 0.2, 0.45, DEFAULT_MIN_STALENESS] {
            let reported = |case: &Observed| -> Vec<Option<bool>> {
                let surprise = with_model.then_some(&case.surprise);
                let heavy = case.doubts.iter().filter(|(doubt, _)| doubt.probability(&weights, surprise) >= threshold);
                heavy.map(|(_, is_worthwhile)| *is_worthwhile).collect()
            };
            let [recall, false_alarms] = [true, false].map(|is_outdated| {
                percent(
                    observed
                        .iter()
                        .filter(|case| case.is_outdated == is_outdated)
                        .map(|case| !reported(case).is_empty()),
                )
            });
            let judged: Vec<bool> = observed.iter().flat_map(reported).flatten().collect();
            let (count, worthwhile) = (judged.len(), percent(judged.into_iter()));
            println!("{name:14}  {threshold:9.2}  {recall:5.1}%  {false_alarms:11.1}%  {count:6}  {worthwhile:9.0}%");
        }
    }
    Ok(())
}

fn percent(all: impl Iterator<Item = bool>) -> f32 {
    let (yes, count) = all.fold((0.0, 0f32), |(yes, count), one| (yes + f32::from(one), count + 1.0));
    100.0 * yes / count.max(1.0)
}

fn observe(case: &Case, model: &Model, pool: &EnginePool, verdicts: &Verdicts) -> Result<Observed> {
    let [old, new] =
        [&case.before, &case.after].map(|source| JavaFile::parse(source.clone().into_bytes(), TripleSlash::Comment));
    let (old, new) = (old?, new?);
    let mut observed = Observed {
        is_outdated: case.is_outdated,
        is_kept_apart: words::stem(&case.project).is_multiple_of(3),
        surprise: Surprise::default(),
        doubts: Vec::new(),
        unjudged: None,
    };
    let Some((before, after)) = old.methods.first().zip(new.methods.first()) else { return Ok(observed) };

    let mut open = Vec::new();
    for found in stale_prose::evidence((&old, before), (&new, after), &jdk::is_subtype) {
        let (slot, phrase) = (found.slot.label(), new.text(found.phrase.clone()));
        let key = verdicts::key(&[&case.before, &case.after, &slot, &phrase, &found.fact]);
        let verdict = verdicts.get(&key);
        observed.doubts.push((found.doubt(&new), verdict.map(|verdict| verdict == "worthwhile")));
        open.extend(
            verdict
                .is_none()
                .then(|| json!({"key": key, "sign": found.sign, "slot": slot, "says": phrase, "but": found.fact})),
        );
    }
    observed.unjudged =
        (!open.is_empty()).then(|| json!({"before": case.before, "after": case.after, "findings": open}));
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
        signs.iter().map(|sign| if SURE_SIGNS.contains(sign) { 1.0 } else { -1.0 }).chain([0.0; LOSS_COUNT]).collect();
    let fitted = logistic::fit(&rows, &prior, 8.0);
    let losses = std::array::from_fn(|index| fitted[signs.len() + index]);
    Logistic { signs: signs.into_iter().zip(fitted).collect(), losses }
}
