//! Fetches the source jars of a pinned manifest through Maven, which caches them and obeys the user's mirrors.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::Split;

pub const CORPUS: &str = include_str!("../../corpus.tsv");
/// Earlier releases of jars in the corpus, oldest first.
pub const RELEASES: &str = include_str!("../../releases.tsv");
const RESOLVE_GOAL: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:resolve";

pub struct Jar {
    pub project: &'static str,
    pub split: Split,
    pub coordinates: [&'static str; 3],
    sha256: &'static str,
}

/// The jars of `manifest`, each with its path in Maven's cache and checked against its checksum.
pub fn fetch(manifest: &'static str) -> Result<Vec<(Jar, PathBuf)>> {
    let jars: Vec<Jar> = manifest.lines().skip(1).map(parse_line).collect::<Result<_>>()?;
    let repository = dirs::home_dir().context("there is no home folder")?.join(".m2/repository");
    let path = |jar: &Jar| -> PathBuf {
        let [group, artifact, version] = jar.coordinates;
        repository.join(format!("{}/{artifact}/{version}/{artifact}-{version}-sources.jar", group.replace('.', "/")))
    };

    loop {
        // One POM can name only one version of an artifact.
        let mut missing: Vec<&Jar> = jars.iter().filter(|jar| !path(jar).exists()).collect();
        missing.dedup_by(|a, b| a.coordinates[..2] == b.coordinates[..2]);
        if missing.is_empty() {
            break;
        }
        resolve(&missing, &repository)?;
        ensure!(missing.iter().all(|jar| path(jar).exists()), "Maven did not put the jars in {}", repository.display());
    }
    let checked = |jar: Jar| {
        let path = path(&jar);
        let bytes = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(comgen::files::sha256(&bytes) == jar.sha256, "{} does not have its pinned checksum", path.display());
        Ok((jar, path))
    };
    jars.into_iter().map(checked).collect()
}

fn resolve(jars: &[&Jar], repository: &Path) -> Result<()> {
    eprintln!("Downloading {} source jars", jars.len());
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("pom.xml"), pom(jars))?;
    let status = Command::new("mvn")
        .arg(format!("-Dmaven.repo.local={}", repository.display()))
        .args(["--batch-mode", "-Dmaven.artifact.threads=16", RESOLVE_GOAL])
        .current_dir(folder.path())
        .stdout(Stdio::from(std::io::stderr()))
        .status()
        .context("cannot run `mvn`; install Maven")?;
    ensure!(status.success(), "Maven could not download the source jars");
    Ok(())
}

fn parse_line(line: &'static str) -> Result<Jar> {
    let [project, split, _licence, group, artifact, version, sha256] = line.split(['\t', ':']).collect::<Vec<_>>()[..]
    else {
        bail!("the manifest has a malformed line: {line}");
    };
    Ok(Jar { project, split: serde_json::from_value(split.into())?, coordinates: [group, artifact, version], sha256 })
}

fn pom(jars: &[&Jar]) -> String {
    let dependency = |jar: &&Jar| {
        let [group, artifact, version] = jar.coordinates;
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>\
             <classifier>sources</classifier>\
             <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions></dependency>"
        )
    };
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>comgen</groupId><artifactId>corpus</artifactId>\
         <version>1</version><dependencies>{}</dependencies></project>",
        jars.iter().map(dependency).collect::<String>()
    )
}
