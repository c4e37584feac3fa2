//! Turns a corpus into encoded examples, and puts them in the order of training.

use std::collections::HashMap;

use anyhow::Result;
use comgen::context::{Context, Outline, PathIndex};
use comgen::java::{JavaFile, Method, Visibility};
use comgen::javadoc::{Javadoc, Slot};
use comgen::model::config::InputFormat;
use comgen::model::input::Input;
use comgen::model::vocabulary::{Piece, Vocabulary};
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::corpus::{Project, is_usable_tag};

/// The share of a method's weight that goes to its example with context. The other is as in a project without Javadoc,
/// and costs half as much.
const WARM_SHARE: f32 = 0.3;
const MAX_SLOT_PIECES: usize = 48;
const MAX_TARGET_PIECES: usize = 112;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ContextUse {
    /// With the project's Javadoc
    Warm,
    /// Without it
    Cold,
    /// Each method once with it and once without
    Mixed,
}

impl ContextUse {
    /// For each example that a method gives, whether it has context, and its share of the method's weight.
    fn views(self) -> &'static [(bool, f32)] {
        match self {
            Self::Warm => &[(true, 1.0)],
            Self::Cold => &[(false, 1.0)],
            Self::Mixed => &[(true, WARM_SHARE), (false, 1.0 - WARM_SHARE)],
        }
    }
}

#[derive(Clone)]
pub struct Example {
    pub input: Input,
    /// For each slot, the pieces that ask for it and the pieces to write.
    pub slots: Vec<(Vec<Piece>, Vec<Piece>)>,
    /// How much this example is like what users ask for, from 0 to 1.
    pub weight: f32,
}

impl Example {
    /// How many pieces the decoder reads.
    pub fn decoder_length(&self) -> usize {
        self.slots.iter().map(|(prompt, target)| prompt.len() + target.len() - 1).sum()
    }
}

/// A method to learn from or to test on.
pub struct Target<'a> {
    pub path: &'a str,
    pub file: &'a JavaFile,
    pub method: &'a Method,
    pub context: Context<'a>,
    /// What its author wrote, the summary first.
    pub prose: Vec<(Slot, String)>,
    pub weight: f32,
}

/// Calls `convert` for each target of `project`.
pub fn map_targets<T: Send>(
    project: &Project,
    context_use: ContextUse,
    convert: impl Fn(Target) -> T + Sync,
) -> Result<Vec<T>> {
    let parsed: Vec<JavaFile> = project.files.par_iter().map(|file| file.parse()).collect::<Result<_>>()?;
    let outlines: Vec<Outline> = parsed.par_iter().map(Outline::of).collect();
    let by_path: HashMap<&str, &Outline> = project.files.iter().map(|file| file.path.as_str()).zip(&outlines).collect();
    let index = PathIndex::new(project.files.iter().map(|file| file.path.clone()).collect());
    let project_size: usize = project.files.iter().map(|file| file.targets.len()).sum();

    let convert_file = |number: usize| {
        let (source, file) = (&project.files[number], &parsed[number]);
        let related: Vec<&Outline> = index.related(&source.path, file).into_iter().map(|path| by_path[path]).collect();
        // A few huge classes and projects must not set the style.
        let variety =
            (6.0 / source.targets.len() as f32).min(1.0).powf(0.7) * (2000.0 / project_size as f32).min(1.0).sqrt();
        let views =
            source.targets.iter().flat_map(|&target| context_use.views().iter().map(move |view| (target, view)));
        let targets = views.filter_map(|(target, &(is_warm, share))| {
            let method = file.methods.get(target)?;
            let context =
                if is_warm { Context::gather(file, method, &outlines[number], &related) } else { Context::default() };
            let prose = authors_prose(file, method)?;
            Some(convert(Target {
                path: &source.path,
                file,
                method,
                context,
                prose,
                weight: share * variety * interest(method),
            }))
        });
        targets.collect::<Vec<T>>()
    };
    Ok((0..parsed.len())
        .into_par_iter()
        .filter(|&number| !project.files[number].targets.is_empty())
        .flat_map_iter(convert_file)
        .collect())
}

pub fn encode(
    projects: &[&Project],
    vocabulary: &Vocabulary,
    format: InputFormat,
    context_use: ContextUse,
) -> Result<Vec<Example>> {
    let progress = ProgressBar::new(projects.len() as u64);
    let encode_project = |project: &&Project| {
        progress.inc(1);
        map_targets(project, context_use, |target| {
            let encoded = target
                .prose
                .iter()
                .map(|(slot, prose)| (vocabulary.encode_prompt(slot), vocabulary.encode_target(prose)));
            let mut total = 0;
            let fitting =
                encoded.filter(|(_, target)| target.len() <= MAX_SLOT_PIECES).take_while(|(prompt, target)| {
                    total += prompt.len() + target.len();
                    total <= MAX_TARGET_PIECES
                });
            let input = Input::encode(vocabulary, format, target.file, target.method, &target.context);
            Example { input, slots: fitting.collect(), weight: target.weight }
        })
    };
    let encoded: Vec<Vec<Example>> = projects.par_iter().map(encode_project).collect::<Result<_>>()?;
    progress.finish_and_clear();
    Ok(encoded.into_iter().flatten().filter(|example| !example.slots.is_empty()).collect())
}

/// A random order of `weights`' indexes in which heavier ones tend to come first (Efraimidis and Spirakis).
pub fn weighted_order(weights: impl Iterator<Item = f32>, seed: u64) -> Vec<usize> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut keyed: Vec<(f64, usize)> =
        weights.zip(0..).map(|(weight, index)| (-random.f64().ln() / f64::from(weight), index)).collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    keyed.into_iter().map(|(_, index)| index).collect()
}

/// The examples of one epoch. With a `share` below 1, those of little weight are mostly passed over.
pub fn epoch(examples: &[Example], share: f32, number: usize) -> Vec<usize> {
    let mut order = weighted_order(examples.iter().map(|example| example.weight), number as u64);
    order.truncate((examples.len() as f32 * share).ceil() as usize);
    // Left in order of weight, a run would end on its least useful examples.
    fastrand::Rng::with_seed(!(number as u64)).shuffle(&mut order);
    order
}

fn authors_prose(file: &JavaFile, method: &Method) -> Option<Vec<(Slot, String)>> {
    let mut prose = Javadoc::parse(&file.source, method.doc.clone()?).prose();
    let mut wanted = Slot::of_signature(method);
    wanted.extend(file.escaping_exceptions(method).into_iter().map(Slot::Throws));
    prose.retain(|(slot, text)| *slot == Slot::Summary || wanted.contains(slot) && is_usable_tag(text));
    // The result goes before the parameters, so that a long comment loses those first.
    prose.sort_by_key(|(slot, _)| !matches!(slot, Slot::Summary | Slot::Return));
    Some(prose)
}

fn interest(method: &Method) -> f32 {
    let kind = if method.is_accessor() {
        0.12
    } else if method.body.is_none() {
        0.3
    } else {
        1.0
    };
    kind * if method.visibility == Visibility::Public { 1.0 } else { 0.45 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_epoch_favours_heavy_examples_to_its_end() {
        let example = |weight| Example { input: Input::default(), slots: Vec::new(), weight };
        let examples: Vec<Example> = [1.0, 0.1].repeat(2000).into_iter().map(example).collect();
        let order = epoch(&examples, 0.5, 0);
        assert_eq!(order.len(), 2000);
        for quarter in order.chunks(500) {
            let heavy = quarter.iter().filter(|&&index| examples[index].weight == 1.0).count();
            assert!((385..=450).contains(&heavy), "{heavy} of 500 are heavy");
        }
    }
}
