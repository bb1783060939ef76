//! The JVM's two hundred opcodes, reduced to the differences that matter here.

use cafebabe::attributes::BootstrapMethodEntry;
use cafebabe::bytecode::{Opcode, PrimitiveArrayType};
use cafebabe::constant_pool::{
    BootstrapArgument, InvokeDynamic, LiteralConstant, Loadable, MemberRef, ObjectArrayType,
    ReferenceKind,
};

use super::{Call, Dispatch, FieldRef};
use crate::Name;
use crate::jvm::value::{Service, Value};
use crate::term::{Arithmetic, Comparison, Term, Ty};

/// Targets are indexes into a method's code.
#[derive(Debug, Clone)]
pub(crate) enum Instruction {
    Constant(Value),
    Load(u16),
    Store(u16),
    Increment(u16, i16),
    /// Counted in the JVM's slots, of which a long or a double takes two.
    Pop(usize),
    Duplicate {
        slots: usize,
        beneath: usize,
    },
    Swap,
    Arithmetic(Arithmetic),
    Negate,
    Convert(Ty),
    /// To the type with this descriptor: byte, char or short.
    Narrow(char),
    /// -1, 0 or 1; this for a NaN.
    Order(i64),
    Branch(Test, usize),
    Goto(usize),
    Switch {
        cases: Vec<(i32, usize)>,
        default: usize,
    },
    Return,
    Throw,
    GetField(FieldRef),
    PutField(FieldRef),
    GetStatic(FieldRef),
    PutStatic(FieldRef),
    Invoke(Call),
    Dynamic(Site, Call),
    New(Name),
    /// With the descriptor of an element.
    NewArray(&'static str),
    ArrayLoad(&'static str),
    ArrayStore,
    ArrayLength,
    Cast(Name),
    InstanceOf(Name),
    Unsupported,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Test {
    WithZero(Comparison),
    Ints(Comparison),
    IsNull(bool),
    IsSame(bool),
}

/// What an `invokedynamic` does.
#[derive(Debug, Clone)]
pub(crate) enum Site {
    Lambda(Call),
    /// U+0001 stands for each argument.
    Concatenation(Name),
    /// A record's `equals`, `hashCode` or `toString`.
    RecordMethod,
    Other,
}

const OBJECT: &str = "Ljava/lang/Object;";

impl Instruction {
    pub(crate) fn targets(&self) -> Vec<usize> {
        match self {
            Instruction::Branch(_, to) | Instruction::Goto(to) => vec![*to],
            Instruction::Switch { cases, default } => {
                cases.iter().map(|(_, to)| *to).chain([*default]).collect()
            }
            _ => vec![],
        }
    }

    /// `target` turns a jump's offset into an index.
    pub(super) fn of(
        opcode: &Opcode,
        target: impl Fn(i32) -> usize,
        bootstraps: &[BootstrapMethodEntry],
    ) -> Instruction {
        use Comparison::*;
        use Opcode::*;
        use Test::*;
        let branch = |test, offset: &i32| Self::Branch(test, target(*offset));
        let duplicate = |slots, beneath| Self::Duplicate { slots, beneath };
        if let Some(value) = constant(opcode) {
            return Self::Constant(value);
        }
        if let Some(arithmetic) = arithmetic(opcode) {
            return Self::Arithmetic(arithmetic);
        }
        match opcode {
            Aload(at) | Iload(at) | Lload(at) | Fload(at) | Dload(at) => Self::Load(*at),
            Astore(at) | Istore(at) | Lstore(at) | Fstore(at) | Dstore(at) => Self::Store(*at),
            Iinc(at, by) => Self::Increment(*at, *by),
            Nop => Self::Pop(0),
            Pop | Monitorenter | Monitorexit => Self::Pop(1),
            Pop2 => Self::Pop(2),
            Dup => duplicate(1, 0),
            DupX1 => duplicate(1, 1),
            DupX2 => duplicate(1, 2),
            Dup2 => duplicate(2, 0),
            Dup2X1 => duplicate(2, 1),
            Dup2X2 => duplicate(2, 2),
            Swap => Self::Swap,
            Ineg | Lneg | Fneg | Dneg => Self::Negate,
            L2i | F2i | D2i => Self::Convert(Ty::Int),
            I2l | F2l | D2l => Self::Convert(Ty::Long),
            I2f | L2f | D2f => Self::Convert(Ty::Float),
            I2d | L2d | F2d => Self::Convert(Ty::Double),
            I2b => Self::Narrow('B'),
            I2c => Self::Narrow('C'),
            I2s => Self::Narrow('S'),
            Lcmp | Fcmpl | Dcmpl => Self::Order(-1),
            Fcmpg | Dcmpg => Self::Order(1),
            Ifeq(to) => branch(WithZero(Equal), to),
            Ifne(to) => branch(WithZero(NotEqual), to),
            Iflt(to) => branch(WithZero(Less), to),
            Ifle(to) => branch(WithZero(LessOrEqual), to),
            Ifgt(to) => branch(WithZero(Greater), to),
            Ifge(to) => branch(WithZero(GreaterOrEqual), to),
            IfIcmpeq(to) => branch(Ints(Equal), to),
            IfIcmpne(to) => branch(Ints(NotEqual), to),
            IfIcmplt(to) => branch(Ints(Less), to),
            IfIcmple(to) => branch(Ints(LessOrEqual), to),
            IfIcmpgt(to) => branch(Ints(Greater), to),
            IfIcmpge(to) => branch(Ints(GreaterOrEqual), to),
            Ifnull(to) => branch(IsNull(true), to),
            Ifnonnull(to) => branch(IsNull(false), to),
            IfAcmpeq(to) => branch(IsSame(true), to),
            IfAcmpne(to) => branch(IsSame(false), to),
            Goto(to) => Self::Goto(target(*to)),
            Lookupswitch(table) => Self::Switch {
                cases: table
                    .match_offsets
                    .iter()
                    .map(|(value, to)| (*value, target(*to)))
                    .collect(),
                default: target(table.default),
            },
            Tableswitch(table) => Self::Switch {
                cases: (table.low..=table.high)
                    .zip(table.jumps.iter().map(|to| target(*to)))
                    .collect(),
                default: target(table.default),
            },
            Return | Areturn | Ireturn | Lreturn | Freturn | Dreturn => Self::Return,
            Athrow => Self::Throw,
            Getfield(member) => Self::GetField(field(member)),
            Putfield(member) => Self::PutField(field(member)),
            Getstatic(member) => Self::GetStatic(field(member)),
            Putstatic(member) => Self::PutStatic(field(member)),
            Invokestatic(member) => invoke(Dispatch::Static, member),
            Invokespecial(member) => invoke(Dispatch::Special, member),
            Invokevirtual(member) | Invokeinterface(member, _) => invoke(Dispatch::Virtual, member),
            Invokedynamic(site) => dynamic(site, bootstraps),
            New(class) => Self::New(Name::from(&**class)),
            Anewarray(_) => Self::NewArray(OBJECT),
            Newarray(PrimitiveArrayType::Long) => Self::NewArray("J"),
            Newarray(PrimitiveArrayType::Float) => Self::NewArray("F"),
            Newarray(PrimitiveArrayType::Double) => Self::NewArray("D"),
            Newarray(_) => Self::NewArray("I"),
            Aaload => Self::ArrayLoad(OBJECT),
            Baload | Caload | Saload | Iaload => Self::ArrayLoad("I"),
            Laload => Self::ArrayLoad("J"),
            Faload => Self::ArrayLoad("F"),
            Daload => Self::ArrayLoad("D"),
            Aastore | Bastore | Castore | Sastore | Iastore | Lastore | Fastore | Dastore => {
                Self::ArrayStore
            }
            Arraylength => Self::ArrayLength,
            Checkcast(class) => Self::Cast(class_name(class)),
            Instanceof(class) => Self::InstanceOf(class_name(class)),
            _ => Self::Unsupported,
        }
    }
}

fn constant(opcode: &Opcode) -> Option<Value> {
    use Opcode::*;
    Some(Value::Primitive(match opcode {
        AconstNull => return Some(Value::Null),
        IconstM1 => Term::int(-1),
        Iconst0 => Term::int(0),
        Iconst1 => Term::int(1),
        Iconst2 => Term::int(2),
        Iconst3 => Term::int(3),
        Iconst4 => Term::int(4),
        Iconst5 => Term::int(5),
        Bipush(value) => Term::int((*value).into()),
        Sipush(value) => Term::int((*value).into()),
        Lconst0 => Term::integer(0, Ty::Long),
        Lconst1 => Term::integer(1, Ty::Long),
        Fconst0 => Term::real(0.0, Ty::Float),
        Fconst1 => Term::real(1.0, Ty::Float),
        Fconst2 => Term::real(2.0, Ty::Float),
        Dconst0 => Term::real(0.0, Ty::Double),
        Dconst1 => Term::real(1.0, Ty::Double),
        Ldc(loaded) | LdcW(loaded) | Ldc2W(loaded) => match loaded {
            Loadable::LiteralConstant(LiteralConstant::Integer(value)) => Term::int(*value),
            Loadable::LiteralConstant(LiteralConstant::Long(value)) => {
                Term::integer(*value, Ty::Long)
            }
            Loadable::LiteralConstant(LiteralConstant::Float(value)) => {
                Term::real((*value).into(), Ty::Float)
            }
            Loadable::LiteralConstant(LiteralConstant::Double(value)) => {
                Term::real(*value, Ty::Double)
            }
            Loadable::LiteralConstant(LiteralConstant::String(text)) => {
                return Some(Value::text(Term::text(text)));
            }
            Loadable::ClassInfo(class) => {
                return Some(Value::Service(Service::Class(Name::from(&**class))));
            }
            _ => return None,
        },
        _ => return None,
    }))
}

fn arithmetic(opcode: &Opcode) -> Option<Arithmetic> {
    use Opcode::*;
    Some(match opcode {
        Iadd | Ladd | Fadd | Dadd => Arithmetic::Add,
        Isub | Lsub | Fsub | Dsub => Arithmetic::Subtract,
        Imul | Lmul | Fmul | Dmul => Arithmetic::Multiply,
        Idiv | Ldiv | Fdiv | Ddiv => Arithmetic::Divide,
        Irem | Lrem | Frem | Drem => Arithmetic::Remainder,
        Iand | Land => Arithmetic::And,
        Ior | Lor => Arithmetic::Or,
        Ixor | Lxor => Arithmetic::Xor,
        Ishl | Lshl | Ishr | Lshr | Iushr | Lushr => Arithmetic::Shift,
        _ => return None,
    })
}

fn field(member: &MemberRef) -> FieldRef {
    let [class, name, descriptor] =
        [&member.class_name, &member.name_and_type.name, &member.name_and_type.descriptor]
            .map(|text| Name::from(&**text));
    FieldRef { class, name, descriptor }
}

fn invoke(dispatch: Dispatch, member: &MemberRef) -> Instruction {
    let method = &member.name_and_type;
    Instruction::Invoke(Call::new(dispatch, &member.class_name, &method.name, &method.descriptor))
}

fn class_name(class: &ObjectArrayType) -> Name {
    match class {
        ObjectArrayType::ArrayType(_) => "[".into(),
        ObjectArrayType::BinaryName(name) => Name::from(&**name),
    }
}

fn dynamic(site: &InvokeDynamic, bootstraps: &[BootstrapMethodEntry]) -> Instruction {
    let Some(bootstrap) = bootstraps.get(usize::from(site.attr_index)) else {
        return Instruction::Unsupported;
    };
    let owner = &*bootstrap.method.class_name;
    let kind = match (owner, &bootstrap.arguments[..]) {
        ("java/lang/invoke/LambdaMetafactory", [_, BootstrapArgument::MethodHandle(body), ..]) => {
            let dispatch = match body.kind {
                ReferenceKind::InvokeStatic => Dispatch::Static,
                ReferenceKind::InvokeSpecial => Dispatch::Special,
                ReferenceKind::NewInvokeSpecial => Dispatch::Construct,
                _ => Dispatch::Virtual,
            };
            Site::Lambda(Call::new(
                dispatch,
                &body.class_name,
                &body.member_ref.name,
                &body.member_ref.descriptor,
            ))
        }
        (
            "java/lang/invoke/StringConcatFactory",
            [BootstrapArgument::LiteralConstant(LiteralConstant::String(recipe))],
        ) => Site::Concatenation(Name::from(&**recipe)),
        ("java/lang/runtime/ObjectMethods", _) => Site::RecordMethod,
        _ => Site::Other,
    };
    let method = &site.name_and_type;
    Instruction::Dynamic(kind, Call::new(Dispatch::Static, owner, &method.name, &method.descriptor))
}
