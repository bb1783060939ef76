//! Java's arithmetic on its four numeric types.

use arrow_buffer::ArrowNativeType;

use crate::lang::expr::{Arithmetic, Function};
use crate::lang::value::Value;

pub(super) trait Number: ArrowNativeType + PartialOrd {
    /// Whether dividing by zero throws in Java.
    const IS_INTEGER: bool;

    fn from_long(value: i64) -> Self;
    fn from_double(value: f64) -> Self;
    /// Java's cast.
    fn convert<T: Number>(self) -> T;
    fn into_value(self) -> Value;
    /// An integer divided by zero gives zero here; the caller marks it unknown.
    fn apply(self, arithmetic: Arithmetic, other: Self) -> Self;
    fn negated(self) -> Self;
    /// `abs`, `sign`, `floor` or `ceil`; anything else leaves it as it is.
    fn unary(self, function: Function) -> Self;

    fn from_value(value: &Value) -> Option<Self> {
        match *value {
            Value::Int(v) => Some(v.convert()),
            Value::Long(v) => Some(v.convert()),
            Value::Float(v) => Some(v.convert()),
            Value::Double(v) => Some(v.convert()),
            _ => None,
        }
    }
}

macro_rules! number {
    ($native:ty, $variant:ident, $widened:ident, { $($rest:tt)* }) => {
        impl Number for $native {
            #[inline(always)]
            fn from_long(value: i64) -> Self {
                value as _
            }
            #[inline(always)]
            fn from_double(value: f64) -> Self {
                value as _
            }
            #[inline(always)]
            fn convert<T: Number>(self) -> T {
                T::$widened(self.into())
            }
            fn into_value(self) -> Value {
                Value::$variant(self)
            }
            $($rest)*
        }
    };
}

macro_rules! integer {
    ($native:ty, $variant:ident) => {
        number!($native, $variant, from_long, {
            const IS_INTEGER: bool = true;
            #[inline(always)]
            fn apply(self, arithmetic: Arithmetic, other: Self) -> Self {
                match arithmetic {
                    Arithmetic::Add => self.wrapping_add(other),
                    Arithmetic::Subtract => self.wrapping_sub(other),
                    Arithmetic::Multiply => self.wrapping_mul(other),
                    _ if other == 0 => 0,
                    Arithmetic::Divide => self.wrapping_div(other),
                    Arithmetic::Remainder => self.wrapping_rem(other),
                }
            }
            #[inline(always)]
            fn negated(self) -> Self {
                self.wrapping_neg()
            }
            #[inline(always)]
            fn unary(self, function: Function) -> Self {
                match function {
                    Function::Abs => self.wrapping_abs(),
                    Function::Sign => self.signum(),
                    _ => self,
                }
            }
        });
    };
}

macro_rules! real {
    ($native:ty, $variant:ident) => {
        number!($native, $variant, from_double, {
            const IS_INTEGER: bool = false;
            #[inline(always)]
            fn apply(self, arithmetic: Arithmetic, other: Self) -> Self {
                match arithmetic {
                    Arithmetic::Add => self + other,
                    Arithmetic::Subtract => self - other,
                    Arithmetic::Multiply => self * other,
                    Arithmetic::Divide => self / other,
                    Arithmetic::Remainder => self % other,
                }
            }
            #[inline(always)]
            fn negated(self) -> Self {
                -self
            }
            #[inline(always)]
            fn unary(self, function: Function) -> Self {
                match function {
                    Function::Abs => self.abs(),
                    Function::Sign if self != 0.0 => self.signum(),
                    Function::Floor => self.floor(),
                    Function::Ceil => self.ceil(),
                    _ => self,
                }
            }
        });
    };
}

integer!(i32, Int);
integer!(i64, Long);
real!(f32, Float);
real!(f64, Double);

/// `Math.round` before its cast: halves go up. Adding 0.5 first would round twice.
#[inline(always)]
pub(super) fn round_half_up(value: f64) -> f64 {
    let floor = value.floor();
    if value - floor >= 0.5 { floor + 1.0 } else { floor }
}

/// Runs `$body` with `$native` standing for the Rust type of the numeric type `$ty`.
macro_rules! with_number {
    ($ty:expr, $native:ident => $body:expr, else $otherwise:expr) => {
        match $ty {
            $crate::lang::types::Type::Int => {
                type $native = i32;
                $body
            }
            $crate::lang::types::Type::Long => {
                type $native = i64;
                $body
            }
            $crate::lang::types::Type::Float => {
                type $native = f32;
                $body
            }
            $crate::lang::types::Type::Double => {
                type $native = f64;
                $body
            }
            _ => $otherwise,
        }
    };
}
pub(super) use with_number;
