//! The ids of grammar types and AST nodes. They are listed here, so that a new tree-sitter grammar cannot shift them.

/// The rows for grammar types in the model's table. Those for statement kinds follow.
pub const GRAMMAR_TYPE_COUNT: usize = 96;

const GRAMMAR_TYPES: &str = "\
    method_declaration constructor_declaration formal_parameter variable_declarator method_invocation field_access \
    argument_list assignment_expression binary_expression unary_expression update_expression ternary_expression \
    cast_expression instanceof_expression lambda_expression method_reference array_access parenthesized_expression \
    return_statement throw_statement enhanced_for_statement catch_formal_parameter switch_label dimensions_expr \
    modifiers type_identifier integral_type floating_point_type boolean_type void_type string_literal \
    character_literal decimal_integer_literal hex_integer_literal decimal_floating_point_literal null_literal true \
    false this super new class return throw throws if else for while do switch case default break continue try catch \
    finally instanceof extends assert ( [ , ... = == != < > <= >= && || ! ? : :: -> + - * / % ++ -- += -= & | << >>";

/// Zero for a type that is not listed.
pub fn grammar_id(grammar_type: &str) -> u8 {
    GRAMMAR_TYPES.split(' ').position(|known| known == grammar_type).map_or(0, |index| index as u8 + 1)
}

/// The rows for AST nodes in a ComFormer's table.
pub const NODE_TYPE_COUNT: usize = 80;

const NODE_TYPES: &str = "\
    method_declaration constructor_declaration formal_parameter spread_parameter type_parameter throws annotation \
    marker_annotation type_identifier scoped_type_identifier generic_type array_type wildcard integral_type \
    floating_point_type boolean_type void_type local_variable_declaration variable_declarator expression_statement \
    explicit_constructor_invocation return_statement throw_statement yield_statement assert_statement if_statement \
    switch_expression switch_block_statement_group switch_rule switch_label for_statement enhanced_for_statement \
    while_statement do_statement break_statement continue_statement synchronized_statement try_statement \
    try_with_resources_statement resource catch_clause catch_formal_parameter finally_clause class_body identifier this \
    super field_access array_access method_invocation method_reference object_creation_expression \
    array_creation_expression array_initializer assignment_expression binary_expression unary_expression \
    update_expression ternary_expression cast_expression instanceof_expression lambda_expression class_literal \
    string_literal character_literal decimal_integer_literal hex_integer_literal decimal_floating_point_literal \
    null_literal true false";

/// One for a type that is not listed. Zero is padding.
pub fn node_id(node_type: &str) -> u8 {
    NODE_TYPES.split(' ').position(|known| known == node_type).map_or(1, |index| index as u8 + 2)
}
