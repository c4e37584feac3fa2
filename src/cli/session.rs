//! What the commands share: the project, the analysis, and a model that is loaded only when prose is needed.

use std::mem::ManuallyDrop;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::options::{ModelOptions, ScopeOptions};
use crate::analysis::{Analysis, FileReport, MethodReport, Needs, Policy, Scope};
use crate::git::Comparison;
use crate::model::{DeviceChoice, EnginePool, Model, ModelSource, runtime};
use crate::project::Project;

pub(super) struct Session {
    pub project: Project,
    pub scope: Scope,
    pub policy: Policy,
    device: DeviceChoice,
    model_source: ModelSource,
    model: OnceLock<Result<Model>>,
    /// Never dropped: the process is about to end, and taking the sessions apart would only delay that.
    engines: ManuallyDrop<OnceLock<EnginePool>>,
}

/// When a command has the model write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Prose {
    Never,
    /// Only where the runtime need not be downloaded.
    IfInstalled,
    Always,
}

impl Session {
    pub fn open(scope: &ScopeOptions, options: &ModelOptions, built_in: ModelSource) -> Result<Self> {
        let project = scope.open_project()?;
        let min_confidence = options.min_confidence.unwrap_or(project.settings.min_confidence);
        let session = Self {
            project,
            scope: scope.scope(),
            policy: Policy { min_confidence, has_consent: false, may_reword: false },
            device: options.device,
            model_source: options.model.clone().map_or(built_in, ModelSource::Folder),
            model: OnceLock::new(),
            engines: ManuallyDrop::default(),
        };
        if options.model.is_some() {
            session.model()?;
        }
        Ok(session)
    }

    /// Finds the faults. With `Prose::IfInstalled` or `Prose::Always`, [`Self::write_prose`] can then fix them.
    pub fn analyse(&self, prose: Prose, working_files: bool) -> Result<Analysis> {
        let model = || self.model();
        let needs = Needs { model: Some(&model), prose: prose != Prose::Never, working_files, coverage: false };
        let mut analysis = Analysis::run(&self.project, &self.scope, needs)?;
        let is_staged = self.scope.comparison == Some(Comparison::Staged);
        if analysis.files_examined == 0 && is_staged && std::env::var_os("PRE_COMMIT").is_some() {
            eprintln!("No Java change is staged, so nothing was checked. The `comgen-all` hook checks whole files.");
        }

        let count =
            analysis.methods().filter(|(_, method)| method.request.is_some() || method.comparison.is_some()).count();
        if count > 0 {
            // `check` must not stop a commit for want of a runtime.
            let library = match prose {
                Prose::Always => Some(runtime::find_or_install()?),
                _ => runtime::find().filter(|library| runtime::load(library).is_ok()),
            };
            if let Some(library) = library {
                let engines = EnginePool::load(&library, self.model()?, self.device, count)?;
                self.engines.get_or_init(|| engines);
            } else {
                let left_out = if prose == Prose::Never { "check of outdated prose is" } else { "fixes are" };
                eprintln!(
                    "note: ONNX Runtime cannot be loaded, so the model's {left_out} left out; run `comgen install`"
                );
            }
            self.settle_doubts(&mut analysis)?;
        }
        Ok(analysis)
    }

    fn settle_doubts(&self, analysis: &mut Analysis) -> Result<()> {
        let model = self.model()?;
        self.in_parallel(|| {
            analysis.files.par_iter_mut().flat_map(|file| &mut file.methods).try_for_each(|method| -> Result<()> {
                if let Some(comparison) = method.comparison.take() {
                    let measured =
                        self.engines.get().map(|pool| pool.with_engine(|engine| comparison.measure(model, engine)));
                    method.settle(measured.transpose()?.as_ref(), self.project.settings.min_staleness);
                }
                Ok(())
            })
        })?;
        analysis.files.iter_mut().for_each(|file| file.methods.retain(|method| !method.findings.is_empty()));
        Ok(())
    }

    /// Has the model answer every request. Calls `finish` as each file is ready.
    pub fn write_prose(&self, analysis: &mut Analysis, finish: impl Fn(&mut FileReport) + Sync) -> Result<()> {
        let count = analysis.methods().filter(|(_, method)| method.request.is_some()).count();
        let style = || ProgressStyle::with_template("Writing Javadoc {wide_bar} {pos}/{len}, {eta} left");
        let progress =
            if count > 20 { ProgressBar::new(count as u64).with_style(style()?) } else { ProgressBar::hidden() };
        let answer = |method: &mut MethodReport| -> Result<()> {
            if let Some((request, pool)) = method.request.take().zip(self.engines.get()) {
                method.drafts =
                    pool.with_engine(|engine| request.answer(self.model()?, engine, self.policy.min_confidence))?;
                progress.inc(1);
            }
            Ok(())
        };
        let files = analysis.files.par_iter_mut().with_max_len(1);
        let result = self.in_parallel(|| {
            files.try_for_each(|file| file.methods.par_iter_mut().try_for_each(answer).map(|()| finish(file)))
        });
        progress.finish_and_clear();
        result
    }

    fn in_parallel<T: Send>(&self, job: impl FnOnce() -> T + Send) -> T {
        match self.engines.get() {
            Some(pool) => pool.install(job),
            None => job(),
        }
    }

    fn model(&self) -> Result<&Model> {
        self.model.get_or_init(|| Model::open(self.model_source.clone())).as_ref().map_err(|error| anyhow!("{error:#}"))
    }
}
