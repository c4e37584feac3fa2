//! Reads from the nearest build file whether the code targets a Java with Markdown comments.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Project;
use crate::files;

const FIRST_JAVA_WITH_MARKDOWN: u32 = 23;

static JAVA_VERSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?x-u) (?: <(?:maven\.compiler\.)?(?:release|source|target)> | <(?:java|jdk)\.(?:version|release)>
            | JavaLanguageVersion\.of\( | JavaVersion\.VERSION_ | jvmToolchain\(
            | (?:[sS]ource|[tT]arget)Compatibility\s*= | release(?:\.set\(|\s*=) ) \s* ['"]? (\d+)"#,
    )
    .expect("a valid pattern")
});

impl Project {
    pub(super) fn targets_markdown(&self, folder: &str) -> bool {
        *self.targets_markdown.get(folder, || {
            let read = |name| std::fs::read(self.root.join(folder).join(name)).ok();
            let build: Vec<u8> =
                ["pom.xml", "build.gradle", "build.gradle.kts"].into_iter().filter_map(read).flatten().collect();
            if !build.is_empty() {
                // A multi-release build names several versions, and its main sources have the lowest.
                let versions = JAVA_VERSION
                    .captures_iter(&build)
                    .filter_map(|found| str::from_utf8(&found[1]).ok()?.parse::<u32>().ok());
                if let Some(lowest) = versions.min() {
                    return lowest >= FIRST_JAVA_WITH_MARKDOWN;
                }
            }
            !folder.is_empty() && self.targets_markdown(files::folder(folder.trim_end_matches('/')))
        })
    }
}
