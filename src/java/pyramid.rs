//! A method at the grains that PA-former reads: tokens with their grammar types, and statements.

use tree_sitter::Node;

use super::tokens::leaves;
use super::{JavaFile, Method, Token};

/// Table 12 of the PA-former paper. The position of each is its id in the model's input.
pub const STATEMENT_KINDS: [&str; 19] = [
    "method_declaration",
    "formal_parameters",
    "expression_statement",
    "explicit_constructor_invocation",
    "local_variable_declaration",
    "return_statement",
    "yield_statement",
    "throw_statement",
    "if_statement",
    "switch_expression",
    "for_statement",
    "enhanced_for_statement",
    "while_statement",
    "do_statement",
    "continue_statement",
    "break_statement",
    "try_statement",
    "catch_clause",
    "finally_clause",
];

/// Bounds the work on generated methods. The model reads a small part of this.
const MAX_TOKENS: usize = 4000;

#[derive(Debug)]
pub struct Pyramid<'file> {
    pub tokens: Vec<PyramidToken<'file>>,
    /// Each statement's kind, in order of first appearance.
    pub statements: Vec<&'file str>,
}

#[derive(Debug)]
pub struct PyramidToken<'file> {
    pub token: Token<'file>,
    pub grammar_type: &'file str,
    /// The nearest statement above the token, as an index into `statements`.
    pub statement: usize,
    pub in_annotation: bool,
}

impl JavaFile {
    pub fn pyramid(&self, method: &Method) -> Pyramid<'_> {
        let mut pyramid = Pyramid { tokens: Vec::new(), statements: vec![STATEMENT_KINDS[0]] };
        let declaration = self.node(method);
        let mut statement_ids = vec![declaration.id()];
        let mut walk = leaves(declaration);
        while let Some(leaf) = walk.next().filter(|_| pyramid.tokens.len() < MAX_TOKENS) {
            if leaf.kind().ends_with("comment") {
                continue;
            }
            let ancestors = walk.ancestors();
            let nearest = ancestors.iter().rfind(|node| STATEMENT_KINDS.contains(&node.kind())).unwrap_or(&declaration);
            let statement = statement_ids.iter().rposition(|&id| id == nearest.id()).unwrap_or_else(|| {
                statement_ids.push(nearest.id());
                pyramid.statements.push(nearest.kind());
                statement_ids.len() - 1
            });
            pyramid.tokens.push(PyramidToken {
                token: self.token(leaf),
                grammar_type: grammar_type(leaf, ancestors),
                statement,
                in_annotation: ancestors.iter().rev().take(4).any(|node| node.kind().ends_with("annotation")),
            });
        }
        pyramid
    }
}

fn grammar_type<'tree>(leaf: Node<'tree>, ancestors: &[Node<'tree>]) -> &'tree str {
    match (leaf.kind(), ancestors.last().map_or("", Node::kind)) {
        // All names are `identifier`, so the paper takes the node above to tell them apart.
        ("identifier", parent) => parent,
        (_, "visibility" | "modifier") => "modifiers",
        (_, parent @ ("integral_type" | "floating_point_type")) => parent,
        (kind, _) => kind,
    }
}
