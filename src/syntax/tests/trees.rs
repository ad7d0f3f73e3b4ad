//! Valid programs, and the trees that they give.

use super::{parse, programs};
use crate::syntax::ast::{CommentKind, Node};
use crate::syntax::is_name;

#[track_caller]
fn check(text: &str, tree: &str) {
    let parsed = parse(text);
    assert_eq!((parsed.codes(), parsed.items().as_str()), (vec![], tree));
}

#[track_caller]
fn check_expression(text: &str, tree: &str) {
    check(&format!("const c = {text};"), &format!("(Const c {tree})"));
}

#[test]
fn the_sample_programs_parse_and_children_lie_inside_their_parent_in_order() {
    for (path, text) in [programs("tests/conformance/run"), programs("benches/programs")].concat() {
        let parsed = parse(&text);
        assert_eq!(parsed.diagnostics, [], "{path:?}");
        for node in parsed.ast.nodes_from(0) {
            let mut rest = parsed.ast.span(node);
            parsed.ast.for_each_child(node, |child| {
                let span = parsed.ast.span(child);
                assert!(rest.start <= span.start && span.end <= rest.end, "{path:?} {span:?}");
                rest.start = span.end;
            });
        }
    }
}

#[test]
fn each_level_binds_tighter_than_the_one_before() {
    check_expression(
        "a || b && c == d | e ^ f & g << h + i * -j.k as u8",
        "(|| a (&& b (== c (| d (^ e (& f (<< g (+ h (* i (Cast (- (Member j k)) u8))))))))))",
    );
}

#[test]
fn operators_group_to_the_left_and_parentheses_leave_no_node() {
    check_expression("a - b - c", "(- (- a b) c)");
    check_expression("a - ((b - c))", "(- a (- b c))");
    check_expression("*f(1,)[2]", "(* (Index (Call f 1) 2))");
}

#[test]
fn a_raw_block_lists_its_backquoted_words_outside_comments() {
    check("{@ `a ( `b ( `c ) ) `m.d @}", "(Raw (RawName a) (RawName (Member m d)))");
}

#[test]
fn literals_have_their_values() {
    let ast = parse(r#"const c = [010, 0x2_a, 0b11_, '\x41', '\'', "é\n\\"];"#).ast;
    let leaves: Vec<Node> = ast.nodes_from(1).map(|node| ast[node]).collect();
    let (integer, character) = (Node::Integer, Node::Character);
    assert_eq!(leaves[..5], [integer(10), integer(42), integer(3), character(65), character(39)]);
    assert!(matches!(leaves[5], Node::String(bytes) if ast[bytes] == *"é\n\\".as_bytes()));
}

#[test]
fn comments_go_to_a_side_list() {
    let parsed = parse("/// a\r\nuse /* b */ m; // c");
    let comments = parsed.ast.comments.iter();
    let found: Vec<_> = comments.map(|it| (it.kind, parsed.sources.text(it.span))).collect();
    use CommentKind::{Block, Documentation, Line};
    assert_eq!(found, [(Documentation, "/// a"), (Block, "/* b */"), (Line, "// c")]);
}

#[test]
fn names_are_unicode_and_never_keywords() {
    for name in ["x", "_x", "합계", "ifé", "_é", "u8x", "fn"] {
        assert!(is_name(name), "{name}");
    }
    for other in ["", "_", "if", "u32", "1x", "a b", " a", "a-b", "→"] {
        assert!(!is_name(other), "{other}");
    }
}
