//! Terms simplify as Java computes, and print as the engine reads.

use super::{Arithmetic, Comparison, Draw, MAX_DEPTH, Op, Term, Ty};

const EDGES: [i32; 7] = [i32::MIN, i32::MIN + 1, -7, -1, 0, 3, i32::MAX];

fn field(name: &str, ty: Ty) -> Term {
    Term::tuple(0, Draw::First).field(name, ty)
}

/// What Java gives for a sum of ints, where the tuple's one field is `x`.
fn evaluate(term: &Term, x: i32) -> i32 {
    match (term.op(), term.args()) {
        (Op::Field(_), _) => x,
        (Op::Integer(value), _) => i32::try_from(*value).unwrap(),
        (Op::Arithmetic(Arithmetic::Add), [a, b]) => evaluate(a, x).wrapping_add(evaluate(b, x)),
        (Op::Arithmetic(Arithmetic::Subtract), [a, b]) => {
            evaluate(a, x).wrapping_sub(evaluate(b, x))
        }
        _ => panic!("{term:?} is no sum"),
    }
}

#[test]
fn constants_that_are_gathered_overflow_as_they_did_apart() {
    for (more, less) in EDGES.into_iter().flat_map(|a| EDGES.map(|b| (a, b))) {
        let sum = Term::arithmetic(Arithmetic::Add, &field("x", Ty::Int), &Term::int(more));
        let term = Term::arithmetic(Arithmetic::Subtract, &sum, &Term::int(less));
        assert!(term.parts().filter(|part| part.is_literal()).count() <= 1, "{term}");
        for x in EDGES {
            assert_eq!(
                evaluate(&term, x),
                x.wrapping_add(more).wrapping_sub(less),
                "{term} at {x}"
            );
        }
    }
}

#[test]
fn literals_are_folded_at_the_width_of_their_type() {
    let fold = |how, a, b, ty| {
        Term::arithmetic(how, &Term::integer(a, ty), &Term::integer(b, ty)).as_integer()
    };
    assert_eq!(fold(Arithmetic::Multiply, 1 << 16, 1 << 16, Ty::Int), Some(0));
    assert_eq!(fold(Arithmetic::Multiply, 1 << 16, 1 << 16, Ty::Long), Some(1 << 32));
    assert_eq!(fold(Arithmetic::Divide, i32::MIN.into(), -1, Ty::Int), Some(i32::MIN.into()));
    assert_eq!(fold(Arithmetic::Divide, -7, 2, Ty::Int), Some(-3));
    assert_eq!(fold(Arithmetic::Remainder, -7, 2, Ty::Int), Some(-1));
    assert_eq!(fold(Arithmetic::Divide, 1, 0, Ty::Int), None);
}

#[test]
fn a_cast_of_a_literal_loses_what_java_loses() {
    assert_eq!(Term::integer((1 << 32) + 5, Ty::Long).cast(Ty::Int), Term::int(5));
    assert_eq!(Term::int(16_777_217).cast(Ty::Float), Term::real(16_777_216.0, Ty::Float));
    assert_eq!(Term::int(200).narrowed('B'), Term::int(-56));
    assert_eq!(Term::int(-1).narrowed('C'), Term::int(65_535));
    assert_eq!(Term::int(40_000).narrowed('S'), Term::int(-25_536));
}

#[test]
fn a_comparison_of_doubles_is_not_turned_round_since_nan_fails_both_ways() {
    let not_below = |name, zero: Term| {
        Term::compare(Comparison::Less, &field(name, zero.ty()), &zero).not().to_string()
    };
    assert_eq!(not_below("n", Term::int(0)), "(n >= 0)");
    assert_eq!(not_below("d", Term::real(0.0, Ty::Double)), "(NOT (d < 0.0))");
}

#[test]
fn texts_are_ordered_by_their_utf16_units() {
    let (emoji, ligature) = (Term::text("\u{1f600}"), Term::text("\u{fb01}"));
    assert!(Term::compare(Comparison::Less, &emoji, &ligature).is(true));
}

#[test]
fn tests_of_one_attribute_print_as_a_list_with_their_quotes_doubled() {
    let is = |text| Term::compare(Comparison::Equal, &field("s", Ty::Text), &Term::text(text));
    let either = Term::or([is("a"), is("it's")]);
    assert_eq!(either.to_string(), "(s IN ('a', 'it''s'))");
    assert_eq!(either.not().to_string(), "(s NOT IN ('a', 'it''s'))");
    assert!(Term::and([is("a"), is("b")]).is(false));
}

#[test]
fn what_is_unknown_carries_its_reason_and_equals_no_other() {
    let x = field("x", Ty::Int);
    let shifted = || Term::arithmetic(Arithmetic::Shift, &x, &Term::int(1));
    assert_ne!(shifted(), shifted());
    assert_eq!(shifted().plus(1).obstacle().as_deref(), Some("an operation on bits"));
    assert_eq!(x.plus(1).obstacle(), None);
}

#[test]
fn a_term_that_grows_too_deep_becomes_unknown() {
    let deep = (0..MAX_DEPTH).fold(field("x", Ty::Int), |term, _| term.negated());
    assert_eq!(deep.obstacle().as_deref(), Some("an expression that is too large"));
}
