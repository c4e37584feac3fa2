//! Facts about what a method's body does.

use std::collections::HashSet;

use tree_sitter::Node;

use super::declarations::{child_of_kind, children};
use super::tokens::leaves;
use super::{JavaFile, Method, simple_name};

const MAX_HELPERS: usize = 24;

impl JavaFile {
    /// The types of the `throw new X(...)` statements that no `catch`, lambda or inner class keeps in.
    pub fn escaping_exceptions(&self, method: &Method) -> Vec<String> {
        let mut escaping = Vec::new();
        let mut walk = leaves(self.node(method));
        while let Some(leaf) = walk.next() {
            let (Some((statement, around)), "throw") = (walk.ancestors().split_last(), leaf.kind()) else { continue };
            let created = child_of_kind(*statement, "object_creation_expression");
            let Some(type_node) = created.and_then(|created| created.child_by_field_name("type")) else { continue };
            let name = self.text(type_node.byte_range()).into_owned();
            let is_kept_in = |node: &Node| match node.kind() {
                "lambda_expression" | "class_body" => true,
                "try_statement" | "try_with_resources_statement" => self.catches(*node, leaf, simple_name(&name)),
                _ => false,
            };
            if !escaping.contains(&name) && !around.iter().any(is_kept_in) {
                escaping.push(name);
            }
        }
        escaping
    }

    /// The names of the methods that `method` calls, in order. `this(...)` counts as a call of the constructor.
    pub fn calls(&self, method: &Method) -> Vec<String> {
        let tokens: Vec<_> = self.tokens(method).skip_while(|token| token.kind != "{").collect();
        let called = tokens.windows(2).filter(|pair| pair[1].kind == "(").filter_map(|pair| match pair[0].kind {
            "identifier" | "type_identifier" => Some(pair[0].text.to_string()),
            "this" => Some(self.owner(method).name.clone()),
            "super" => self.owner(method).supertypes.first().map(|name| simple_name(name).to_owned()),
            _ => None,
        });
        called.collect()
    }

    /// The other methods of the file that `method` reaches through calls, going by their names.
    pub fn helpers<'file>(&'file self, method: &'file Method) -> Vec<&'file Method> {
        let (mut reached, mut next) = (vec![method], 0);
        while let Some(caller) = reached.get(next).filter(|_| reached.len() < MAX_HELPERS) {
            let calls: HashSet<String> = self.calls(caller).into_iter().collect();
            let is_new =
                |other: &&Method| calls.contains(&other.name) && reached.iter().all(|known| known.range != other.range);
            reached.extend(self.methods.iter().filter(is_new).take(MAX_HELPERS).collect::<Vec<_>>());
            next += 1;
        }
        reached.split_off(1)
    }

    fn catches(&self, try_statement: Node, throw: Node, exception: &str) -> bool {
        let is_guarded =
            try_statement.child_by_field_name("body").is_some_and(|body| throw.end_byte() < body.end_byte());
        let clauses = children(try_statement).filter_map(|clause| child_of_kind(clause, "catch_formal_parameter"));
        let mut caught = clauses.filter_map(|parameter| child_of_kind(parameter, "catch_type")).flat_map(children);
        is_guarded
            && caught.any(|node| {
                [exception, "RuntimeException", "Exception", "Throwable"]
                    .contains(&simple_name(&self.text(node.byte_range())))
            })
    }
}
