//! Where Javadoc is not asked for, and how a method or file is silenced.

use bstr::ByteSlice;

use super::Subject;
use crate::java::{Annotation, JavaFile, Method, TypeDeclaration};
use crate::javadoc::Javadoc;

const IGNORE_METHOD: &str = "comgen: ignore";
const IGNORE_FILE: &str = "comgen: ignore-file";

pub fn is_file_silenced(file: &JavaFile) -> bool {
    file.source.contains_str(IGNORE_FILE)
        && file.comments().any(|comment| file.source[comment].contains_str(IGNORE_FILE))
}

impl Subject<'_> {
    /// Whether a missing comment or tag is a fault here.
    pub fn needs_javadoc(&self) -> bool {
        *self.needs_javadoc.get_or_init(|| {
            let (settings, method) = (self.settings, self.method);
            let types = || self.file.enclosing_types(method);
            let visibility = types()
                .filter(|declared| !declared.is_local)
                .map(|declared| declared.visibility)
                .chain([method.visibility])
                .min();
            let is_exempt = visibility < Some(settings.visibility)
                || !settings.local_classes && types().any(|declared| declared.is_local)
                || !settings.accessors && method.is_accessor()
                || !settings.main && is_main(method)
                || !settings.generated && self.is_annotated("Generated")
                || !settings.deprecated && self.is_deprecated()
                || !settings.tests && self.surroundings.is_test()
                || !settings.internal_packages && (self.is_hidden() || self.surroundings.is_internal())
                || !settings.overrides
                    && (method.has_annotation("Override")
                        || self.is_record_accessor()
                        || self.surroundings.overrides(method));
            !is_exempt
        })
    }

    pub fn is_silenced(&self) -> bool {
        let source = &self.file.source;
        let suppresses = |annotation: &Annotation| {
            annotation.name == "SuppressWarnings" && source[annotation.range.clone()].contains_str("\"comgen\"")
        };
        // The mark may also end the line of the method's name. A long line is not searched to its end.
        let rest = &source[self.method.name_range.end..source.len().min(self.method.name_range.end + 1000)];
        let line_end = self.method.name_range.end + rest.find_byte(b'\n').unwrap_or(0);
        source[self.method.comments_start..line_end].contains_str(IGNORE_METHOD) || self.annotations().any(suppresses)
    }

    /// Those of the method and of the types around it.
    fn annotations(&self) -> impl Iterator<Item = &Annotation> {
        self.method
            .annotations
            .iter()
            .chain(self.file.enclosing_types(self.method).flat_map(|declared| &declared.annotations))
    }

    fn is_annotated(&self, name: &str) -> bool {
        self.annotations().any(|annotation| annotation.name == name)
    }

    fn is_deprecated(&self) -> bool {
        self.is_annotated("Deprecated") || self.is_tagged("deprecated")
    }

    fn is_hidden(&self) -> bool {
        self.is_tagged("hidden") || self.is_tagged("hide")
    }

    /// Whether the Javadoc of the method, or of a type around it, has this block tag.
    fn is_tagged(&self, name: &str) -> bool {
        let source = &self.file.source;
        let has_tag = |declared: &TypeDeclaration| {
            declared.doc.clone().is_some_and(|doc| {
                source[doc.clone()].contains_str(format!("@{name}")) && Javadoc::parse(source, doc).has_tag(name)
            })
        };
        self.doc.as_ref().is_some_and(|doc| doc.has_tag(name)) || self.file.enclosing_types(self.method).any(has_tag)
    }

    /// The record's own `@param` documents it.
    fn is_record_accessor(&self) -> bool {
        let components = &self.file.owner(self.method).record_components;
        self.method.parameters.is_empty() && components.iter().any(|component| component.name == self.method.name)
    }
}

fn is_main(method: &Method) -> bool {
    let takes_arguments = |type_name: &str| type_name.ends_with("String[]") || type_name.ends_with("String...");
    method.name == "main"
        && method.return_type.is_none()
        && method.parameters.iter().all(|parameter| takes_arguments(&parameter.type_name))
}
