//! What a file's place in the tree says about it.

use super::Project;
use crate::files::folder;
use crate::java::JavaFile;
use crate::words;

const TEST_WORDS: [&str; 9] = ["test", "tests", "javatests", "it", "itest", "jmh", "bench", "benchmark", "benchmarks"];

/// Whether the file belongs to a source set of tests or benchmarks.
pub(super) fn is_test(path: &str, file: &JavaFile) -> bool {
    let root = source_root(path, file).unwrap_or(folder(path));
    let folders: Vec<&str> = root.split('/').filter(|name| !name.is_empty()).collect();
    let is_for_tests = |name: &&str| {
        words::alphanumeric(name).any(|word| TEST_WORDS.iter().any(|test| word.eq_ignore_ascii_case(test)))
    };
    let is_exactly = |name: &&str| TEST_WORDS.contains(name);
    // A `src/main` inside `src/test` or `src/it` is a test's fixture. In a module named `x-test` it is product code.
    let in_source_set = folders.windows(2).any(|pair| pair[0] == "src" && is_for_tests(&pair[1]));
    let is_main = folders.windows(2).any(|pair| pair == ["src", "main"]);
    let is_benchmark_module = folders
        .iter()
        .rev()
        .take(4)
        .any(|name| ["jmh", "benchmark", "benchmarks"].iter().any(|end| name.ends_with(end)));
    in_source_set || is_benchmark_module || !is_main && folders.iter().rev().take(3).any(is_exactly)
}

pub fn is_generated(path: &str, file: &JavaFile) -> bool {
    let root = source_root(path, file).unwrap_or_default();
    file.is_generated()
        || root.split('/').rev().take(6).any(|name| ["generated", "generated-sources", "generated-src"].contains(&name))
}

/// Whether the package is named `internal`, or its module does not export it.
pub(super) fn is_internal(project: &Project, path: &str, file: &JavaFile) -> bool {
    let package = &file.package;
    let is_unexported = |root: &str| {
        let module = format!("{root}module-info.java");
        let exports = project.exports.get(root, || Some(project.parse_working_file(&module)?.exports));
        exports.as_ref().as_ref().is_some_and(|exports| !exports.contains(package))
    };
    package.split('.').any(|name| name == "internal") || source_root(path, file).is_some_and(is_unexported)
}

/// The folder that the file's package folders start in, if it lies in them.
pub(super) fn source_root<'path>(path: &'path str, file: &JavaFile) -> Option<&'path str> {
    let root = folder(path).strip_suffix(&format!("{}/", file.package.replace('.', "/")))?;
    (!file.package.is_empty() && root == folder(root)).then_some(root)
}
