//! The scalar functions: their names and signatures. `eval::function` gives their meaning.

use crate::lang::types::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Function {
    Abs,
    Sign,
    Round,
    Floor,
    Ceil,
    Sqrt,
    Exp,
    Ln,
    Log10,
    Power,
    Least,
    Greatest,
    Coalesce,
    NullIf,
    Lower,
    Upper,
    Trim,
    Length,
    Substring,
    Concat,
    Replace,
    Locate,
    StartsWith,
    EndsWith,
    SplitPart,
    FoldCase,
    Cardinality,
    ParseJson,
    HasKey,
}

/// A function's first entry is the name that it prints with.
pub(super) const NAMES: &[(&str, Function)] = &[
    ("abs", Function::Abs),
    ("sign", Function::Sign),
    ("round", Function::Round),
    ("floor", Function::Floor),
    ("ceil", Function::Ceil),
    ("ceiling", Function::Ceil),
    ("sqrt", Function::Sqrt),
    ("exp", Function::Exp),
    ("ln", Function::Ln),
    ("log10", Function::Log10),
    ("power", Function::Power),
    ("pow", Function::Power),
    ("least", Function::Least),
    ("greatest", Function::Greatest),
    ("coalesce", Function::Coalesce),
    ("ifnull", Function::Coalesce),
    ("nullif", Function::NullIf),
    ("lower", Function::Lower),
    ("upper", Function::Upper),
    ("trim", Function::Trim),
    ("length", Function::Length),
    ("char_length", Function::Length),
    ("substring", Function::Substring),
    ("concat", Function::Concat),
    ("replace", Function::Replace),
    ("locate", Function::Locate),
    ("starts_with", Function::StartsWith),
    ("ends_with", Function::EndsWith),
    ("split_part", Function::SplitPart),
    ("fold_case", Function::FoldCase),
    ("cardinality", Function::Cardinality),
    ("parse_json", Function::ParseJson),
    ("has_key", Function::HasKey),
];

impl Function {
    pub(super) fn named(name: &str) -> Option<Function> {
        NAMES.iter().find(|(known, _)| *known == name).map(|(_, function)| *function)
    }

    pub(super) fn name(self) -> &'static str {
        NAMES.iter().find(|(_, function)| *function == self).map_or("", |(name, _)| name)
    }

    /// Whether a quoted argument stays a string, whatever the others are.
    pub(super) fn takes_text(self) -> bool {
        use Function::*;
        matches!(self, Concat | Replace | Locate | StartsWith | EndsWith | SplitPart | HasKey)
    }

    /// The result's type, or else a description of the arguments that it takes.
    pub(super) fn result(self, args: &[&Type]) -> Result<Type, &'static str> {
        use Function::*;
        let number = |ty: &&Type| ty.is_number() || ty.is_open();
        let integer = |ty: &&Type| ty.is_integer() || ty.is_open();
        let string = |ty: &&Type| ty.is_text() || ty.is_open();
        let strings = |count: usize| args.len() == count && args.iter().all(string);
        let numbers = |count: usize| args.len() == count && args.iter().all(number);
        let common = || args.iter().try_fold(Type::Null, |so_far, ty| so_far.common(ty));
        let scalar = || common().filter(Type::is_scalar);
        let (result, takes) = match self {
            Abs | Sign | Floor | Ceil => (common().filter(|_| numbers(1)), "one number"),
            Round => (
                match args {
                    [Type::Float] => Some(Type::Int),
                    [Type::Double] => Some(Type::Long),
                    [value] if number(value) => common(),
                    [value, digits] if value.is_exact() && number(value) && integer(digits) => {
                        Some(Type::clone(value))
                    }
                    [value, digits] if **value == Type::Dynamic && integer(digits) => {
                        Some(Type::Dynamic)
                    }
                    [value, digits] if number(value) && integer(digits) => Some(Type::Double),
                    _ => None,
                },
                "a number, and perhaps a count of digits",
            ),
            Sqrt | Exp | Ln | Log10 => (numbers(1).then_some(Type::Double), "one number"),
            Power => (numbers(2).then_some(Type::Double), "two numbers"),
            Least | Greatest | Coalesce => {
                (scalar().filter(|_| !args.is_empty()), "values of one type")
            }
            NullIf => (
                scalar().filter(|_| args.len() == 2).and_then(|_| args[0].common(&Type::Null)),
                "two values of one type",
            ),
            ParseJson => (strings(1).then_some(Type::Dynamic), "one string"),
            HasKey => {
                let holds_keys = |ty: &Type| ty.is_open() || matches!(ty, Type::Map(..));
                let fits = matches!(args, [holder, key] if holds_keys(holder) && key.is_scalar());
                (fits.then_some(Type::Boolean), "a map or JSON, and a key")
            }
            SplitPart => (
                matches!(args, [text, by, at] if string(text) && string(by) && integer(at))
                    .then_some(Type::String),
                "a string, a separator and a position",
            ),
            Lower | Upper | FoldCase | Trim => (strings(1).then_some(Type::String), "one string"),
            Length => (strings(1).then_some(Type::Int), "one string"),
            Substring => (
                (matches!(args.len(), 2 | 3) && string(&args[0]) && args[1..].iter().all(integer))
                    .then_some(Type::String),
                "a string, a position, and perhaps a length",
            ),
            Concat => {
                ((!args.is_empty() && strings(args.len())).then_some(Type::String), "strings")
            }
            Replace => (strings(3).then_some(Type::String), "three strings"),
            Locate => (strings(2).then_some(Type::Int), "two strings"),
            StartsWith | EndsWith => (strings(2).then_some(Type::Boolean), "two strings"),
            Cardinality => (
                matches!(args, [ty] if ty.is_open() || matches!(ty, Type::List(_) | Type::Map(..)))
                    .then_some(Type::Int),
                "one list or map",
            ),
        };
        result.ok_or(takes)
    }
}
