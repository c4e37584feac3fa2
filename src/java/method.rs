//! The declarations of a file, as plain data.

use std::ops::Range;

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    Private,
    Package,
    Protected,
    Public,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodKind {
    Method,
    Constructor,
    CompactConstructor,
    AnnotationElement,
}

#[derive(Clone, Debug)]
pub struct Method {
    /// An index into the file's types.
    pub owner: usize,
    pub kind: MethodKind,
    pub name: String,
    pub name_range: Range<usize>,
    /// From the first annotation or modifier to the closing brace.
    pub range: Range<usize>,
    pub body: Option<Range<usize>>,
    pub statement_count: usize,
    /// As the language has it, so public for an interface method without a modifier.
    pub visibility: Visibility,
    pub is_static: bool,
    pub annotations: Vec<Annotation>,
    pub type_parameters: Vec<String>,
    pub parameters: Vec<Parameter>,
    /// `None` for constructors and `void`.
    pub return_type: Option<String>,
    pub throws: Vec<String>,
    /// The comment that Javadoc reads.
    pub doc: Option<Range<usize>>,
    /// A doc comment after an annotation or modifier, which Javadoc ignores.
    pub misplaced_doc: Option<Range<usize>>,
    /// The ordinary comments that stand directly above.
    pub plain_comment: Option<Range<usize>>,
    /// Where the comments between the previous declaration and this one start.
    pub comments_start: usize,
    pub has_error: bool,
}

#[derive(Clone, Debug)]
pub struct Annotation {
    /// Without its package.
    pub name: String,
    pub range: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub type_name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Class,
    Interface,
    Enum,
    Record,
    Annotation,
    /// An anonymous class, an enum constant's body, or the class around a compact source file.
    Unnamed,
}

#[derive(Clone, Debug)]
pub struct TypeDeclaration {
    pub parent: Option<usize>,
    pub kind: TypeKind,
    pub name: String,
    pub range: Range<usize>,
    pub visibility: Visibility,
    /// Declared inside code, so no other class can name it.
    pub is_local: bool,
    pub annotations: Vec<Annotation>,
    /// As written, without type arguments.
    pub supertypes: Vec<String>,
    pub type_parameters: Vec<String>,
    pub record_components: Vec<Parameter>,
    pub doc: Option<Range<usize>>,
}

/// A documented field. The others are of no use to comgen.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub doc: Range<usize>,
}

impl Method {
    /// Where the body starts, or the declaration ends if it has none.
    pub fn signature_end(&self) -> usize {
        self.body.as_ref().map_or(self.range.end, |body| body.start)
    }

    pub fn is_constructor(&self) -> bool {
        matches!(self.kind, MethodKind::Constructor | MethodKind::CompactConstructor)
    }

    pub fn has_annotation(&self, name: &str) -> bool {
        self.annotations.iter().any(|annotation| annotation.name == name)
    }

    /// A `get`, `set` or `is` method of one statement.
    pub fn is_accessor(&self) -> bool {
        let is_named = |prefix| self.name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase));
        self.statement_count == 1 && ["get", "set", "is"].into_iter().any(is_named)
    }

    /// Where the method starts, its Javadoc included.
    pub fn start(&self) -> usize {
        self.doc.as_ref().map_or(self.range.start, |doc| doc.start)
    }
}

/// `java.util.List<String>` becomes `List`.
pub fn simple_name(type_name: &str) -> &str {
    let raw = type_name.split('<').next().unwrap_or(type_name);
    raw.rsplit('.').next().unwrap_or(raw).trim()
}
