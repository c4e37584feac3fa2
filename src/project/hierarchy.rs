//! Follows `extends` and `implements` through the project's files, to recognise overrides, subtypes and checked exceptions.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::cache::Cache;
use super::{Project, layout};
use crate::java::{JavaFile, Method, MethodKind, Visibility, jdk, simple_name};
use crate::rules::Surroundings;
use crate::{files, words};

/// Bounds the walk, whatever the hierarchy's size and even if it has a cycle.
const MAX_SUPERTYPES: usize = 64;

/// A file and its place in a project.
pub struct Placed<'a> {
    pub project: &'a Project,
    pub path: &'a str,
    pub file: &'a JavaFile,
    own: OnceLock<Arc<Declared>>,
}

#[derive(Default)]
pub(super) struct Supertypes {
    files: Cache<Declared>,
    /// For each tracked file, a hash of its name and its index, in order.
    tracked_by_name: OnceLock<Vec<(u32, usize)>>,
}

/// What is kept of a file that declares a supertype.
#[derive(Default)]
struct Declared {
    folder: String,
    source_root: Option<String>,
    package: String,
    imports: Vec<String>,
    /// In the order of the file's types.
    types: Vec<DeclaredType>,
}

struct DeclaredType {
    name: String,
    supertypes: Vec<String>,
    /// By name, the parameter types of each method that can be overridden. `None` stands for a type variable.
    methods: HashMap<String, Vec<Vec<Option<String>>>>,
}

enum Resolved {
    Project(Arc<Declared>, usize),
    /// A type whose source is not here, by its qualified name where the imports give it.
    Outside(String),
}

impl<'a> Placed<'a> {
    pub fn new(project: &'a Project, path: &'a str, file: &'a JavaFile) -> Self {
        Self { project, path, file, own: OnceLock::new() }
    }

    fn own(&self) -> &Arc<Declared> {
        self.own.get_or_init(|| Arc::new(Declared::of(self.path, self.file)))
    }

    fn resolve(&self, from: &Arc<Declared>, name: &str) -> Resolved {
        let (first, simple) = (name.split('.').next().unwrap_or(name), simple_name(name));
        let find = |declared: Arc<Declared>| {
            Some(Resolved::Project(declared.clone(), declared.types.iter().position(|found| found.name == simple)?))
        };
        if from.types.iter().any(|declared| declared.name == first) {
            return find(from.clone()).unwrap_or(Resolved::Outside(name.to_owned()));
        }
        let candidates: Vec<String> = match from.imports.iter().find(|import| simple_name(import) == first) {
            Some(import) => vec![format!("{import}{}", &name[first.len()..])],
            None if first.starts_with(char::is_lowercase) => vec![name.to_owned()],
            None => {
                let wildcards = from.imports.iter().filter_map(|import| import.strip_suffix(".*"));
                [from.package.as_str()]
                    .into_iter()
                    .chain(wildcards)
                    .chain(["java.lang"])
                    .map(|package| format!("{package}.{name}"))
                    .collect()
            }
        };
        let in_project = candidates.iter().filter_map(|qualified| self.declaring_file(from, qualified)).find_map(find);
        in_project.unwrap_or_else(|| {
            Resolved::Outside(candidates.iter().find(|name| jdk::is_known(name)).unwrap_or(&candidates[0]).clone())
        })
    }

    /// The types that this file calls `names`, and all above them. A file is read only when the walk reaches it.
    fn with_supertypes(&self, names: &[String]) -> impl Iterator<Item = Resolved> {
        let mut pending: Vec<_> = names.iter().map(|name| (self.own().clone(), name.clone())).collect();
        let mut seen = HashSet::new();
        std::iter::from_fn(move || {
            let (from, name) = pending.pop().filter(|_| seen.len() < MAX_SUPERTYPES)?;
            let resolved = self.resolve(&from, &name);
            if let Resolved::Project(file, index) = &resolved
                && seen.insert((Arc::as_ptr(file), *index))
            {
                pending.extend(file.types[*index].supertypes.iter().map(|name| (file.clone(), name.clone())));
            }
            Some(resolved)
        })
    }

    fn declaring_file(&self, from: &Declared, qualified: &str) -> Option<Arc<Declared>> {
        let parts: Vec<&str> = qualified.split('.').filter(|part| !part.is_empty()).collect();
        let top = parts.iter().position(|part| part.starts_with(char::is_uppercase)).filter(|_| parts[0] != "java")?;
        let relative = parts[..=top].join("/") + ".java";
        let nearby = match &from.source_root {
            _ if parts[..top].join(".") == from.package => Some(format!("{}{}.java", from.folder, parts[top])),
            root => root.as_ref().map(|root| format!("{root}{relative}")),
        };
        let project = self.project;
        let path = nearby.filter(|path| project.root.join(path).exists()).or_else(|| {
            // The index is read only for a type that may be in another module.
            let may_be_elsewhere = top > 0 && parts[0] != "javax" && !jdk::has_type_named(parts[top]);
            may_be_elsewhere.then(|| project.tracked_file_ending(&relative))?.cloned()
        })?;
        Some(project.supertypes.files.get(&path, || {
            project.parse_working_file(&path).map(|file| Declared::of(&path, &file)).unwrap_or_default()
        }))
    }
}

impl Surroundings for Placed<'_> {
    fn is_test(&self) -> bool {
        layout::is_test(self.path, self.file)
    }

    fn is_internal(&self) -> bool {
        layout::is_internal(self.project, self.path, self.file)
    }

    fn overrides(&self, method: &Method) -> bool {
        if method.kind != MethodKind::Method || method.is_static {
            return false;
        }
        let types: Vec<String> = method.parameters.iter().map(|parameter| erased(&parameter.type_name)).collect();
        if jdk::declares("java.lang.Object", &method.name, &types) {
            return true;
        }
        let is_same = |theirs: &Vec<Option<String>>| {
            theirs.len() == types.len()
                && theirs.iter().zip(&types).all(|(theirs, ours)| theirs.as_ref().is_none_or(|theirs| theirs == ours))
        };
        self.with_supertypes(&self.file.owner(method).supertypes).any(|supertype| match supertype {
            Resolved::Outside(qualified) => jdk::declares(&qualified, &method.name, &types),
            Resolved::Project(file, index) => {
                let is_itself = Arc::ptr_eq(&file, self.own()) && index == method.owner;
                !is_itself && file.types[index].methods.get(&method.name).is_some_and(|all| all.iter().any(is_same))
            }
        })
    }

    fn is_subtype(&self, narrow: &str, wide: &str) -> bool {
        wide == "Object"
            || self.with_supertypes(&[narrow.to_owned()]).any(|supertype| match supertype {
                Resolved::Outside(qualified) => jdk::is_subtype(simple_name(&qualified), wide),
                Resolved::Project(file, index) => file.types[index].name == wide,
            })
    }

    fn exception_lineage(&self, name: &str) -> Option<Vec<String>> {
        let (mut from, mut name, mut lineage) = (self.own().clone(), name.to_owned(), Vec::new());
        while lineage.len() < MAX_SUPERTYPES {
            match self.resolve(&from, &name) {
                Resolved::Outside(qualified) => return Some([lineage, jdk::exception_lineage(&qualified)?].concat()),
                Resolved::Project(file, index) => {
                    lineage.push(file.types[index].name.clone());
                    name = file.types[index].supertypes.first()?.clone();
                    from = file;
                }
            }
        }
        None
    }
}

impl Project {
    fn tracked_file_ending(&self, ending: &str) -> Option<&String> {
        let (by_name, key) = (self.tracked_by_name(), name_key(ending));
        let same_name =
            by_name[by_name.partition_point(|&(other, _)| other < key)..].iter().take_while(|(other, _)| *other == key);
        same_name.map(|&(_, index)| &self.tracked_files()[index]).find(|path| path.ends_with(ending))
    }

    /// Reads the list of tracked files now, so that the search for a supertype need not wait for it.
    pub fn prepare_lookups(&self) {
        self.tracked_by_name();
    }

    fn tracked_by_name(&self) -> &[(u32, usize)] {
        self.supertypes.tracked_by_name.get_or_init(|| {
            let mut keyed: Vec<(u32, usize)> =
                self.tracked_files().iter().map(|path| name_key(path)).zip(0..).collect();
            keyed.sort_unstable();
            keyed
        })
    }
}

fn name_key(path: &str) -> u32 {
    words::stem(&path[files::folder(path).len()..])
}

impl Declared {
    fn of(path: &str, file: &JavaFile) -> Self {
        let declare = |declared: &crate::java::TypeDeclaration| DeclaredType {
            name: declared.name.clone(),
            supertypes: declared.supertypes.clone(),
            methods: HashMap::new(),
        };
        let mut types: Vec<DeclaredType> = file.types.iter().map(declare).collect();
        for method in file.methods.iter().filter(|method| !method.is_static && method.visibility != Visibility::Private)
        {
            let is_variable = |name: &str| {
                method
                    .type_parameters
                    .iter()
                    .chain(&file.owner(method).type_parameters)
                    .any(|own| own == name.trim_end_matches("[]"))
            };
            let parameters = method
                .parameters
                .iter()
                .map(|parameter| Some(erased(&parameter.type_name)).filter(|name| !is_variable(name)));
            types[method.owner].methods.entry(method.name.clone()).or_default().push(parameters.collect());
        }
        Self {
            folder: files::folder(path).to_owned(),
            source_root: layout::source_root(path, file).map(str::to_owned),
            package: file.package.clone(),
            imports: file.imports.clone(),
            types,
        }
    }
}

/// `java.util.List<T>...` becomes `List[]`.
fn erased(type_name: &str) -> String {
    let arrays = type_name.replace("...", "[]");
    let element = arrays.trim_end_matches("[]");
    format!("{}{}", simple_name(element), &arrays[element.len()..])
}
