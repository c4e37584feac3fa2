//! The ids of the pyramid's grammar types. They are listed here, so that a new tree-sitter grammar cannot shift them.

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
