//! What the commands share: the project, the analysis, and a model that is loaded only when prose is needed.

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::options::{ModelOptions, ScopeOptions};
use crate::analysis::{Analysis, FileReport, Needs, Policy, Scope};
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
        };
        if options.model.is_some() {
            session.model()?;
        }
        Ok(session)
    }

    pub fn analyse(&self, with_prose: bool, working_files: bool) -> Result<Analysis> {
        let model = || self.model();
        let needs = Needs { prose: if with_prose { Some(&model) } else { None }, working_files, coverage: false };
        let analysis = Analysis::run(&self.project, &self.scope, needs)?;
        if analysis.files_examined == 0
            && self.scope.comparison == Some(Comparison::Staged)
            && std::env::var_os("PRE_COMMIT").is_some()
        {
            eprintln!("No Java change is staged, so nothing was checked. The `comgen-all` hook checks whole files.");
        }
        Ok(analysis)
    }

    /// Has the model answer every request, installing its runtime if need be. Calls `finish` as each file is ready.
    pub fn write_prose(&self, analysis: &mut Analysis, finish: impl Fn(&mut FileReport) + Sync) -> Result<()> {
        if requests(analysis) == 0 {
            analysis.files.par_iter_mut().for_each(&finish);
            return Ok(());
        }
        self.write_prose_with(&runtime::find_or_install()?, analysis, finish)
    }

    pub fn write_prose_with(
        &self,
        library: &Path,
        analysis: &mut Analysis,
        finish: impl Fn(&mut FileReport) + Sync,
    ) -> Result<()> {
        let (model, count) = (self.model()?, requests(analysis));
        let pool = EnginePool::load(library, model, self.device, count)?;
        let style = ProgressStyle::with_template("Writing Javadoc {wide_bar} {pos}/{len}, {eta} left")?;
        let progress =
            if count > 20 { ProgressBar::new(count as u64).with_style(style) } else { ProgressBar::hidden() };
        let result = pool.install(|| {
            analysis.files.par_iter_mut().with_max_len(1).try_for_each(|file| {
                file.methods.par_iter_mut().try_for_each(|method| -> Result<()> {
                    if let Some(request) = method.request.take() {
                        method.drafts = pool.with_engine(|engine| request.answer(model, engine))?;
                        progress.inc(1);
                    }
                    Ok(())
                })?;
                finish(file);
                Ok(())
            })
        });
        progress.finish_and_clear();
        result
    }

    fn model(&self) -> Result<&Model> {
        self.model.get_or_init(|| Model::open(self.model_source.clone())).as_ref().map_err(|error| anyhow!("{error:#}"))
    }
}

pub(super) fn requests(analysis: &Analysis) -> usize {
    analysis.methods().filter(|(_, method)| method.request.is_some()).count()
}
