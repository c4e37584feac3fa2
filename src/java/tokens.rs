//! The tokens of a method or a file, without comments.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use bstr::ByteSlice;
use tree_sitter::{Node, TreeCursor};

use super::{JavaFile, Method};

#[derive(Clone, Debug)]
pub struct Token<'file> {
    /// The grammar's name for it, such as `identifier` or `(`.
    pub kind: &'file str,
    pub text: Cow<'file, str>,
    pub range: Range<usize>,
}

impl JavaFile {
    pub fn tokens<'file>(&'file self, method: &Method) -> impl Iterator<Item = Token<'file>> + use<'file> {
        code_leaves(self.node(method)).map(|leaf| self.token(leaf))
    }

    /// A hash of the tokens of `method` from offset `from` on, which is the same however they are laid out.
    pub fn code_hash(&self, method: &Method, from: usize) -> u64 {
        let mut hasher = DefaultHasher::new();
        for leaf in code_leaves(self.node(method)).filter(|leaf| leaf.start_byte() >= from) {
            // A text block is indented and ends its lines with the code around it, so its lines count trimmed.
            self.source[leaf.byte_range()].lines().for_each(|line| line.trim_ascii().hash(&mut hasher));
        }
        hasher.finish()
    }

    /// Whether two files differ in nothing but comments and the space between tokens.
    pub fn same_tokens(&self, other: &JavaFile) -> bool {
        self.token_bytes().eq(other.token_bytes())
    }

    pub fn comments(&self) -> impl Iterator<Item = Range<usize>> {
        leaves(self.tree.root_node()).filter(|leaf| leaf.kind().ends_with("comment")).map(|leaf| leaf.byte_range())
    }

    /// The names of all types that the file mentions, with repeats.
    pub fn mentioned_types(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let names = code_leaves(self.tree.root_node()).filter(|leaf| leaf.kind().ends_with("identifier"));
        let capitalised = names.filter(|name| self.source.get(name.start_byte()).is_some_and(u8::is_ascii_uppercase));
        capitalised.filter(|name| name.start_byte() >= self.header_end).map(|name| self.text(name.byte_range()))
    }

    pub(super) fn token<'file>(&'file self, leaf: Node<'file>) -> Token<'file> {
        Token { kind: leaf.kind(), text: self.text(leaf.byte_range()), range: leaf.byte_range() }
    }

    fn token_bytes(&self) -> impl Iterator<Item = &[u8]> {
        code_leaves(self.tree.root_node()).map(|leaf| &self.source[leaf.byte_range()])
    }
}

fn code_leaves(node: Node) -> impl Iterator<Item = Node> {
    leaves(node).filter(|leaf| !leaf.kind().ends_with("comment"))
}

/// The leaves under `node` in source order. A string literal counts as one.
pub(super) fn leaves(node: Node) -> Leaves {
    Leaves { cursor: node.walk(), ancestors: Vec::new(), started: false }
}

pub(super) struct Leaves<'tree> {
    cursor: TreeCursor<'tree>,
    ancestors: Vec<Node<'tree>>,
    started: bool,
}

impl<'tree> Leaves<'tree> {
    /// The nodes above the latest leaf, outermost first.
    pub(super) fn ancestors(&self) -> &[Node<'tree>] {
        &self.ancestors
    }
}

impl<'tree> Iterator for Leaves<'tree> {
    type Item = Node<'tree>;

    fn next(&mut self) -> Option<Node<'tree>> {
        if std::mem::replace(&mut self.started, true) {
            while !self.cursor.goto_next_sibling() {
                self.ancestors.pop()?;
                self.cursor.goto_parent();
            }
        }
        loop {
            let node = self.cursor.node();
            if node.kind() == "string_literal" || !self.cursor.goto_first_child() {
                return Some(node);
            }
            self.ancestors.push(node);
        }
    }
}
