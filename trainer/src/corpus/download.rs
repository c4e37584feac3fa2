//! Fetches the source jars of the pinned manifest through Maven, which caches them and obeys the user's mirrors.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::{Origin, Split};

const MANIFEST: &str = include_str!("../../corpus.tsv");
const RESOLVE_GOAL: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:resolve";

struct Jar {
    project: &'static str,
    split: Split,
    coordinates: [&'static str; 3],
    sha256: &'static str,
}

pub(super) fn pinned_projects() -> Result<Vec<Origin>> {
    let jars: Vec<Jar> = MANIFEST.lines().skip(1).map(parse_line).collect::<Result<_>>()?;
    let repository = dirs::home_dir().context("there is no home folder")?.join(".m2/repository");
    let path = |jar: &Jar| -> PathBuf {
        let [group, artifact, version] = jar.coordinates;
        repository.join(format!("{}/{artifact}/{version}/{artifact}-{version}-sources.jar", group.replace('.', "/")))
    };

    let missing: Vec<&Jar> = jars.iter().filter(|jar| !path(jar).exists()).collect();
    if !missing.is_empty() {
        eprintln!("Downloading {} source jars", missing.len());
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("pom.xml"), pom(&missing))?;
        let status = Command::new("mvn")
            .arg(format!("-Dmaven.repo.local={}", repository.display()))
            .args(["--batch-mode", "-Dmaven.artifact.threads=16", RESOLVE_GOAL])
            .current_dir(folder.path())
            .stdout(Stdio::from(std::io::stderr()))
            .status()
            .context("cannot run `mvn`; install Maven, or pass --sources")?;
        ensure!(status.success(), "Maven could not download the source jars");
    }

    let mut origins: Vec<Origin> = Vec::new();
    for jar in &jars {
        let path = path(jar);
        let bytes = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(comgen::files::sha256(&bytes) == jar.sha256, "{} does not have its pinned checksum", path.display());
        match origins.iter_mut().find(|origin| origin.name == jar.project) {
            Some(origin) => origin.places.push(path),
            None => origins.push(Origin { name: jar.project.to_owned(), split: jar.split, places: vec![path] }),
        }
    }
    Ok(origins)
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
