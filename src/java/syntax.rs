//! A method as ComFormer reads its structure: Sim_SBT, the types of its AST's nodes in pre-order.

use tree_sitter::Node;

use super::{JavaFile, Method};

/// tree-sitter keeps these nodes for brackets and keywords. An abstract syntax tree has none for them.
const WRAPPERS: &str = "\
    modifiers modifier visibility formal_parameters argument_list block constructor_body switch_block \
    parenthesized_expression type_arguments type_parameters dimensions";

impl JavaFile {
    pub fn sim_sbt(&self, method: &Method) -> impl Iterator<Item = &str> {
        let mut pending = vec![self.node(method)];
        let nodes = std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(parts(node).into_iter().rev());
            Some(node.kind())
        });
        nodes.filter(|kind| !kind.ends_with("comment") && !WRAPPERS.split(' ').any(|wrapper| wrapper == *kind))
    }
}

/// The children of `node`, less its name, which an AST holds as an attribute.
fn parts(node: Node) -> Vec<Node> {
    if node.kind() == "string_literal" {
        return Vec::new();
    }
    let names = ["name", "field"].map(|field| node.child_by_field_name(field));
    node.named_children(&mut node.walk()).filter(|child| !names.contains(&Some(*child))).collect()
}

#[cfg(test)]
mod tests {
    use crate::java::{JavaFile, TripleSlash};

    #[test]
    fn the_sequence_is_that_of_figure_3_in_the_paper() {
        let source = "class Phrases { public static double getSimilarity(String phrase1, String phrase2) {
            return (getSC(phrase1, phrase2) + getSC(phrase2, phrase1)) / 2.0; // the mean
        } }";
        let file = JavaFile::parse(source.into(), TripleSlash::Comment).unwrap();
        let in_the_papers_names = file.sim_sbt(&file.methods[0]).map(|kind| match kind {
            "floating_point_type" => "basictype".to_owned(),
            "type_identifier" => "referencetype".to_owned(),
            "binary_expression" => "binaryoperation".to_owned(),
            // The figure counts the number as a reference too.
            "identifier" | "decimal_floating_point_literal" => "memberreference".to_owned(),
            kind => kind.replace('_', ""),
        });
        assert_eq!(
            in_the_papers_names.collect::<Vec<_>>().join(" "),
            "methoddeclaration basictype formalparameter referencetype formalparameter referencetype \
             returnstatement binaryoperation binaryoperation methodinvocation memberreference memberreference \
             methodinvocation memberreference memberreference memberreference"
        );
    }
}
