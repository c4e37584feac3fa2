//! Walks a syntax tree and collects its declarations, each with the comments above it.

use std::ops::Range;

use bstr::ByteSlice;
use tree_sitter::Node;

use super::method::Annotation;
use super::tokens::leaves;
use super::{
    Field, JavaFile, MAX_TYPE_NESTING, Method, MethodKind, Parameter, TripleSlash, TypeDeclaration, TypeKind,
    Unreadable, Visibility, simple_name,
};

/// A node whose children are still to be read. A stack of these replaces recursion, which deep code would overflow.
#[derive(Clone, Copy)]
struct Scope<'tree> {
    node: Node<'tree>,
    owner: Option<usize>,
    depth: usize,
    in_code: bool,
}

/// The comments between two declarations.
#[derive(Default)]
struct Comments {
    doc: Option<Range<usize>>,
    plain: Option<Range<usize>>,
    start: Option<usize>,
}

pub(super) fn collect(file: &mut JavaFile, root: Node, triple_slash: TripleSlash) -> Result<(), Unreadable> {
    let mut pending = vec![Scope { node: root, owner: None, depth: 0, in_code: false }];
    let mut cursor = root.walk();
    // Anything that declares a method inside code has a `{`, so nodes without one need no visit.
    let braces: Vec<usize> = file.source.find_iter("{").collect();
    let holds_brace = |node: Node| {
        braces.get(braces.partition_point(|&brace| brace < node.start_byte())).is_some_and(|&at| at < node.end_byte())
    };
    while let Some(mut scope) = pending.pop() {
        if scope.depth > MAX_TYPE_NESTING {
            return Err(Unreadable::TooDeep);
        }
        let mut comments = Comments::default();
        for node in scope.node.children(&mut cursor) {
            let kind = node.kind();
            if matches!(kind, "block_comment" | "line_comment") {
                comments.add(&file.source, node.byte_range(), triple_slash);
                continue;
            }
            let above = std::mem::take(&mut comments);
            if let Some(type_kind) = type_kind(kind, scope.node) {
                file.types.push(read_type(file, node, type_kind, scope, above.doc));
                let body = node.child_by_field_name("body").unwrap_or(node);
                pending.push(Scope {
                    node: body,
                    owner: Some(file.types.len() - 1),
                    depth: scope.depth + 1,
                    in_code: false,
                });
            } else if let Some(method_kind) = method_kind(kind) {
                let owner = *scope.owner.get_or_insert_with(|| {
                    file.types.push(read_type(file, root, TypeKind::Unnamed, Scope { owner: None, ..scope }, None));
                    file.types.len() - 1
                });
                file.methods.extend(read_method(file, node, method_kind, owner, above, triple_slash));
                pending.extend(node.child_by_field_name("body").map(|node| Scope { node, in_code: true, ..scope }));
            } else {
                read_other(file, node, above.doc);
                if node.child_count() > 0 && holds_brace(node) || kind == "enum_body_declarations" {
                    let in_code = scope.in_code || !matches!(kind, "enum_body_declarations" | "ERROR");
                    pending.push(Scope { node, in_code, ..scope });
                }
            }
        }
    }
    file.methods.sort_by_key(|method| method.range.start);
    Ok(())
}

impl Comments {
    fn add(&mut self, source: &[u8], range: Range<usize>, triple_slash: TripleSlash) {
        let text = &source[range.clone()];
        let follows = |earlier: &Range<usize>| {
            let gap = &source[earlier.end..range.start];
            gap.trim_ascii().is_empty() && gap.find_iter("\n").count() <= 1
        };
        if self.start.is_none() && starts_its_line(source, range.start) {
            self.start = Some(range.start);
        }
        if text.starts_with(b"/**") && text != b"/**/" {
            (self.doc, self.plain) = (Some(range), None);
        } else if triple_slash == TripleSlash::Javadoc && text.starts_with(b"///") && !is_banner(text) {
            let run = self.doc.take().filter(|doc| source[doc.clone()].starts_with(b"///") && follows(doc));
            match run {
                Some(run) => self.doc = Some(run.start..range.end),
                None if text.trim_ascii_end() != b"///" => self.doc = Some(range),
                None => {}
            }
        } else if starts_its_line(source, range.start) {
            let start = self.plain.take().filter(follows).map_or(range.start, |run| run.start);
            self.plain = Some(start..range.end);
        }
    }
}

fn is_banner(line_comment: &[u8]) -> bool {
    line_comment.starts_with(b"////")
}

pub fn starts_its_line(source: &[u8], offset: usize) -> bool {
    source[..offset].iter().rfind(|byte| !matches!(byte, b' ' | b'\t')).is_none_or(|&byte| byte == b'\n')
}

fn type_kind(kind: &str, parent: Node) -> Option<TypeKind> {
    Some(match kind {
        "class_declaration" => TypeKind::Class,
        "interface_declaration" => TypeKind::Interface,
        "enum_declaration" => TypeKind::Enum,
        "record_declaration" => TypeKind::Record,
        "annotation_type_declaration" => TypeKind::Annotation,
        "class_body" if !parent.is_error() => TypeKind::Unnamed,
        _ => return None,
    })
}

fn method_kind(kind: &str) -> Option<MethodKind> {
    Some(match kind {
        "method_declaration" => MethodKind::Method,
        "constructor_declaration" => MethodKind::Constructor,
        "compact_constructor_declaration" => MethodKind::CompactConstructor,
        "annotation_type_element_declaration" => MethodKind::AnnotationElement,
        _ => return None,
    })
}

fn read_other(file: &mut JavaFile, node: Node, doc: Option<Range<usize>>) {
    let dotted_name = |node| children(node).find(|child| child.kind().ends_with("identifier"));
    match node.kind() {
        "package_declaration" => {
            file.package = dotted_name(node).map(|name| text(file, name)).unwrap_or_default();
            file.header_end = node.end_byte();
        }
        "import_declaration" => {
            let wildcard = if child_of_kind(node, "asterisk").is_some() { ".*" } else { "" };
            file.imports.extend(dotted_name(node).map(|name| text(file, name) + wildcard));
            file.header_end = node.end_byte();
        }
        "exports_module_directive" if node.child_by_field_name("modules").is_none() => {
            file.exports.push(field_text(file, node, "package"));
        }
        "field_declaration" | "constant_declaration" => {
            if let (Some(doc), Some(declarator)) = (doc, node.child_by_field_name("declarator")) {
                file.fields.push(Field { name: field_text(file, declarator, "name"), doc });
            }
        }
        _ => {}
    }
}

fn read_type(file: &JavaFile, node: Node, kind: TypeKind, scope: Scope, doc: Option<Range<usize>>) -> TypeDeclaration {
    let is_named = kind != TypeKind::Unnamed;
    let modifiers = Modifiers::of(file, node);
    let supertypes = children(node)
        .filter(|child| matches!(child.kind(), "superclass" | "super_interfaces" | "extends_interfaces"))
        .flat_map(|clause| children(child_of_kind(clause, "type_list").unwrap_or(clause)))
        .filter(|child| child.is_named() && !child.is_extra())
        .map(|supertype| without_arguments(file, supertype));
    let created = scope.node.child_by_field_name("type").filter(|_| scope.node.kind() == "object_creation_expression");
    let created = created.map(|supertype| without_arguments(file, supertype));
    TypeDeclaration {
        parent: scope.owner,
        kind,
        name: if is_named { field_text(file, node, "name") } else { String::new() },
        range: node.byte_range(),
        visibility: modifiers.visibility.unwrap_or(default_visibility(scope.owner.map(|owner| &file.types[owner]))),
        is_local: scope.in_code || !is_named,
        annotations: modifiers.annotations,
        supertypes: supertypes.chain(created).collect(),
        type_parameters: type_parameters(file, node),
        record_components: parameters(file, node),
        doc: doc.filter(|_| is_named),
    }
}

fn read_method(
    file: &JavaFile,
    node: Node,
    kind: MethodKind,
    owner: usize,
    above: Comments,
    triple_slash: TripleSlash,
) -> Option<Method> {
    let name = node.child_by_field_name("name")?;
    let body = node.child_by_field_name("body");
    let modifiers = Modifiers::of(file, node);
    let is_enum_constructor = kind == MethodKind::Constructor && file.types[owner].kind == TypeKind::Enum;
    let implied = if is_enum_constructor { Visibility::Private } else { default_visibility(Some(&file.types[owner])) };
    let return_type = node.child_by_field_name("type").map(|node| type_text(file, node)).filter(|name| name != "void");
    let thrown = child_of_kind(node, "throws").into_iter().flat_map(children);

    let mut inside = Comments::default();
    if file.source[node.start_byte()..name.start_byte()].contains(&b'/') {
        let header = leaves(node).take_while(|leaf| leaf.start_byte() < name.start_byte());
        for comment in header.filter(|leaf| leaf.kind().ends_with("comment")) {
            inside.add(&file.source, comment.byte_range(), triple_slash);
        }
    }
    Some(Method {
        owner,
        kind,
        name: text(file, name),
        name_range: name.byte_range(),
        range: node.byte_range(),
        body: body.map(|body| body.byte_range()),
        statement_count: body.map_or(0, |body| children(body).filter(|s| s.is_named() && !s.is_extra()).count()),
        visibility: modifiers.visibility.unwrap_or(implied),
        is_static: modifiers.is_static,
        annotations: modifiers.annotations,
        type_parameters: type_parameters(file, node),
        parameters: parameters(file, node),
        return_type: return_type.map(|name| name + &field_text(file, node, "dimensions")),
        throws: thrown.filter(|node| node.is_named() && !node.is_extra()).map(|node| type_text(file, node)).collect(),
        doc: above.doc,
        misplaced_doc: inside.doc,
        plain_comment: above
            .plain
            .filter(|plain| file.source[plain.end..node.start_byte()].find_iter("\n").count() < 2),
        comments_start: above.start.unwrap_or(node.start_byte()),
        has_error: node.has_error(),
    })
}

fn default_visibility(owner: Option<&TypeDeclaration>) -> Visibility {
    match owner.map(|owner| owner.kind) {
        Some(TypeKind::Interface | TypeKind::Annotation) => Visibility::Public,
        _ => Visibility::Package,
    }
}

#[derive(Default)]
struct Modifiers {
    visibility: Option<Visibility>,
    is_static: bool,
    annotations: Vec<Annotation>,
}

impl Modifiers {
    fn of(file: &JavaFile, declaration: Node) -> Self {
        let mut modifiers = Self::default();
        for node in declaration.child(0).filter(|node| node.kind() == "modifiers").into_iter().flat_map(children) {
            match &file.source[node.byte_range()] {
                b"public" => modifiers.visibility = Some(Visibility::Public),
                b"protected" => modifiers.visibility = Some(Visibility::Protected),
                b"private" => modifiers.visibility = Some(Visibility::Private),
                b"static" => modifiers.is_static = true,
                [b'@', ..] => modifiers.annotations.push(Annotation {
                    name: simple_name(&field_text(file, node, "name")).to_owned(),
                    range: node.byte_range(),
                }),
                _ => {}
            }
        }
        modifiers
    }
}

fn type_parameters(file: &JavaFile, declaration: Node) -> Vec<String> {
    let declared = child_of_kind(declaration, "type_parameters").into_iter().flat_map(children);
    declared.filter_map(|parameter| child_of_kind(parameter, "type_identifier")).map(|name| text(file, name)).collect()
}

/// A receiver (`Foo this`) is not among them: it takes no tag.
fn parameters(file: &JavaFile, declaration: Node) -> Vec<Parameter> {
    let read = |node: Node| {
        let (named, suffix) = match node.kind() {
            "formal_parameter" => (node, field_text(file, node, "dimensions")),
            "spread_parameter" => (child_of_kind(node, "variable_declarator")?, "...".to_owned()),
            _ => return None,
        };
        let type_name = type_text(file, node.child_by_field_name("type")?) + &suffix;
        Some(Parameter { name: field_text(file, named, "name"), type_name }).filter(|found| found.name != "this")
    };
    declaration.child_by_field_name("parameters").into_iter().flat_map(children).filter_map(read).collect()
}

fn without_arguments(file: &JavaFile, node: Node) -> String {
    type_text(file, node).split('<').next().unwrap_or_default().to_owned()
}

/// A type without annotations, spaced in one way, so that reformatting does not change it.
fn type_text(file: &JavaFile, node: Node) -> String {
    if node.child_count() == 0 {
        return text(file, node);
    }
    let mut spelled = String::new();
    let mut walk = leaves(node);
    while let Some(leaf) = walk.next() {
        if leaf.is_extra() || walk.ancestors().iter().any(|ancestor| ancestor.kind().ends_with("annotation")) {
            continue;
        }
        match &*file.text(leaf.byte_range()) {
            "," => spelled.push_str(", "),
            bound @ ("extends" | "super") => spelled.extend([" ", bound, " "]),
            other => spelled.push_str(other),
        }
    }
    spelled
}

pub(super) fn children(node: Node) -> impl Iterator<Item = Node> {
    node.children(&mut node.walk()).collect::<Vec<_>>().into_iter()
}

pub(super) fn child_of_kind<'tree>(node: Node<'tree>, kind: &str) -> Option<Node<'tree>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

fn field_text(file: &JavaFile, node: Node, field: &str) -> String {
    node.child_by_field_name(field).map(|child| text(file, child)).unwrap_or_default()
}

fn text(file: &JavaFile, node: Node) -> String {
    file.text(node.byte_range()).into_owned()
}
