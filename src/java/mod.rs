//! Turns the bytes of a Java file into types, methods and tokens. The only user of tree-sitter.

mod body;
mod declarations;
pub mod jdk;
mod method;
mod pyramid;
mod syntax;
mod tokens;

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::ops::Range;

use bstr::ByteSlice;
use tree_sitter::{InputEdit, Node, Parser, Point, Tree};

pub use declarations::starts_its_line;
pub use method::{
    Annotation, Field, Method, MethodKind, Parameter, TypeDeclaration, TypeKind, Visibility, simple_name,
};
pub use pyramid::{Pyramid, PyramidToken, STATEMENT_KINDS};
pub use tokens::Token;

/// The largest file that comgen reads. Large generated sources are a few megabytes.
pub const MAX_FILE_BYTES: usize = 16 << 20;
/// The most brackets, commas, semicolons and operators in a file. Parsing takes about 500 bytes of memory for each.
pub const MAX_PUNCTUATION: usize = 2_000_000;
/// The deepest nesting of type declarations that comgen reads.
pub const MAX_TYPE_NESTING: usize = 200;

/// Whether `///` lines are documentation, as they are from Java 23, or ordinary comments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TripleSlash {
    #[default]
    Comment,
    Javadoc,
}

/// A parsed file. Half-written Java is ordinary input: what parsed is here, beside `first_error`.
pub struct JavaFile {
    pub source: Vec<u8>,
    pub package: String,
    pub imports: Vec<String>,
    /// The packages that a `module-info.java` exports to everyone.
    pub exports: Vec<String>,
    /// Where the licence header and the imports end.
    pub header_end: usize,
    pub types: Vec<TypeDeclaration>,
    /// In source order.
    pub methods: Vec<Method>,
    pub fields: Vec<Field>,
    /// The offset of the first syntax error.
    pub first_error: Option<usize>,
    tree: Tree,
}

/// Why a file cannot be read as Java at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    TooLarge,
    TooDense,
    TooDeep,
    Utf16,
    Binary,
    CarriageReturns,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => write!(f, "the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20),
            Self::TooDense => write!(f, "the file has more than the limit of {MAX_PUNCTUATION} punctuation marks"),
            Self::TooDeep => write!(f, "types are nested deeper than the limit of {MAX_TYPE_NESTING}"),
            Self::Utf16 => write!(f, "the file is UTF-16 or UTF-32; save it as UTF-8"),
            Self::Binary => write!(f, "the file holds NUL bytes, so it is binary or UTF-16; save it as UTF-8"),
            Self::CarriageReturns => write!(f, "lines end in a bare carriage return; save it with LF or CRLF"),
        }
    }
}

impl std::error::Error for Unreadable {}

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_java_orchard::LANGUAGE.into()).expect("the grammar matches tree-sitter");
        parser
    });
}

impl JavaFile {
    pub fn parse(source: Vec<u8>, triple_slash: TripleSlash) -> Result<Self, Unreadable> {
        Self::parse_near(source, triple_slash, None)
    }

    /// As [`Self::parse`], and faster where `other` is another version of the file: their common start and end are
    /// not parsed again.
    pub fn parse_near(source: Vec<u8>, triple_slash: TripleSlash, other: Option<&Self>) -> Result<Self, Unreadable> {
        refuse_unreadable(&source)?;
        let reusable =
            other.filter(|other| other.first_error.is_none()).map(|other| other.tree_edited_towards(&source));
        let tree = PARSER
            .with_borrow_mut(|parser| parser.parse(as_utf8(&source), reusable.as_ref()))
            .expect("no time limit is set");
        let mut file = Self {
            package: String::new(),
            imports: Vec::new(),
            exports: Vec::new(),
            header_end: 0,
            types: Vec::new(),
            methods: Vec::new(),
            fields: Vec::new(),
            first_error: first_error(tree.root_node()),
            tree: tree.clone(),
            source,
        };
        declarations::collect(&mut file, tree.root_node(), triple_slash)?;
        Ok(file)
    }

    pub fn text(&self, range: Range<usize>) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.source[range])
    }

    pub fn owner(&self, method: &Method) -> &TypeDeclaration {
        &self.types[method.owner]
    }

    /// The type that declares `method`, then each type around it.
    pub fn enclosing_types(&self, method: &Method) -> impl Iterator<Item = &TypeDeclaration> {
        std::iter::successors(Some(self.owner(method)), |declared| declared.parent.map(|parent| &self.types[parent]))
    }

    /// A name such as `Cart.Line.add(Item, int)`.
    pub fn display_name(&self, method: &Method) -> String {
        let mut path: Vec<&str> = self.enclosing_types(method).map(|declared| declared.name.as_str()).collect();
        path.retain(|name| !name.is_empty());
        path.reverse();
        path.push(&method.name);
        let parameters: Vec<&str> = method.parameters.iter().map(|parameter| parameter.type_name.as_str()).collect();
        format!("{}({})", path.join("."), parameters.join(", "))
    }

    /// Whether a comment before the first type, or an annotation on it, says that a tool wrote the file.
    pub fn is_generated(&self) -> bool {
        const MARKS: [&str; 9] = [
            "do not edit",
            "@generated",
            "generated by",
            "autogenerated",
            "auto-generated",
            "automatically generated",
            "generated code",
            "generated file",
            "generated from",
        ];
        let Some(first) = self.types.first() else { return false };
        let header_end = first.doc.as_ref().map_or(first.range.start, |doc| doc.start);
        let header = self.source[..header_end].to_ascii_lowercase();
        // A class's own Javadoc often speaks of things that are generated, so only the plainest marks count there.
        let doc = self.source[header_end..first.range.start].to_ascii_lowercase();
        MARKS.iter().any(|mark| header.contains_str(mark))
            || MARKS[..2].iter().any(|mark| doc.contains_str(mark))
            || first.annotations.iter().any(|annotation| annotation.name == "Generated")
    }

    /// Whether a syntax error stands before the body, so that the name and parameters cannot be trusted.
    pub fn has_broken_signature(&self, method: &Method) -> bool {
        let body_start = method.body.as_ref().map_or(method.range.end + 1, |body| body.start);
        method.has_error && first_error(self.node(method)).is_some_and(|error| error < body_start)
    }

    fn tree_edited_towards(&self, target: &[u8]) -> Tree {
        let source = &self.source;
        let start = source.iter().zip(target).take_while(|(a, b)| a == b).count();
        let same_end =
            source[start..].iter().rev().zip(target[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let point = |before: &[u8]| {
            Point::new(before.find_iter("\n").count(), before.len() - before.rfind_byte(b'\n').map_or(0, |at| at + 1))
        };
        let (old_end, new_end) = (source.len() - same_end, target.len() - same_end);
        let mut tree = self.tree.clone();
        tree.edit(&InputEdit {
            start_byte: start,
            old_end_byte: old_end,
            new_end_byte: new_end,
            start_position: point(&source[..start]),
            old_end_position: point(&source[..old_end]),
            new_end_position: point(&target[..new_end]),
        });
        tree
    }

    fn node(&self, method: &Method) -> Node<'_> {
        let root = self.tree.root_node();
        root.descendant_for_byte_range(method.range.start, method.range.end).unwrap_or(root)
    }
}

fn refuse_unreadable(source: &[u8]) -> Result<(), Unreadable> {
    if source.len() > MAX_FILE_BYTES {
        Err(Unreadable::TooLarge)
    } else if source.len() > MAX_PUNCTUATION
        && source.iter().filter(|byte| b",;()[]{}+-=.".contains(byte)).count() > MAX_PUNCTUATION
    {
        Err(Unreadable::TooDense)
    } else if [&b"\xFF\xFE"[..], b"\xFE\xFF", b"\0\0\xFE\xFF"].iter().any(|mark| source.starts_with(mark)) {
        Err(Unreadable::Utf16)
    } else if source.find_byte(0).is_some() {
        Err(Unreadable::Binary)
    } else if source.find_byte(b'\n').is_none() && source.trim_ascii_end().find_byte(b'\r').is_some() {
        Err(Unreadable::CarriageReturns)
    } else {
        Ok(())
    }
}

/// The parser wants UTF-8. Each other byte becomes `_`, which keeps all offsets and is valid in a name.
fn as_utf8(source: &[u8]) -> Cow<'_, [u8]> {
    if source.is_utf8() {
        return Cow::Borrowed(source);
    }
    source.iter().map(|&byte| if byte.is_ascii() { byte } else { b'_' }).collect()
}

fn first_error(root: Node) -> Option<usize> {
    let mut node = root.has_error().then_some(root)?;
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
        node = child;
    }
    Some(node.start_byte())
}
