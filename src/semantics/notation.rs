//! The notation in which `rules/` is written. A production is its shape, then a function:
//!
//! ```text
//! "Stmt → return value"
//! fn return_value(self, this, value: NodeId) {
//!     value.expected_type = this.return_type;
//!     self.destination(this, value);
//!     report if this.return_type == VOID => unexpected_result(this, value);
//!     this.completes = false;
//! }
//! ```
//!
//! | Form | Meaning |
//! | --- | --- |
//! | `node.attribute` | reads an attribute instance; `this` is the head of the production |
//! | `node.attribute = …;` | an equation |
//! | `default node.attribute = …;` | an equation that holds where no other has applied |
//! | `report if … => message(…);` | a check, worded by that function of `messages/` |
//! | `self.production(…);` | visits a child, or applies equations that productions share |
//!
//! The rest is Rust, without `match`, `return` and struct patterns. Equations run in the order
//! written, so a production is also its own plan of visits.

/// A row of the static table.
#[derive(Debug)]
pub struct Production {
    pub name: &'static str,
    /// What its user passes, after `this`.
    pub parameters: &'static [&'static str],
    pub shape: &'static str,
    pub rules: &'static [Rule],
}

#[derive(Debug)]
pub enum Rule {
    Equation(&'static str),
    /// An equation that holds where no other has applied.
    Default(&'static str),
    Check(&'static str),
    /// A visit to a child, the use of another production, or a name for something.
    Step(&'static str),
    /// Rules under an `if`, an `else` or a `for`.
    Under(&'static str, &'static [Rule]),
}

/// A rule's text on one line, without the `self.` that only Rust needs.
pub fn plain(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.replace("self.", "").replace("( ", "(").replace(", )", ")").replace(",)", ")")
}

/// Makes each production a method of the pass, and a row of `PRODUCTIONS`.
macro_rules! productions {
    ($(
        $(#[$doc:meta])*
        $shape:literal
        fn $name:ident($self:ident, $this:ident $(, $part:ident: $ty:ty)* $(,)?) { $($body:tt)* }
    )*) => {
        impl<T: Tracer> Pass<'_, T> {$(
            $(#[$doc])*
            pub(in crate::semantics) fn $name(&mut $self, $this: NodeId $(, $part: $ty)*) {
                $self.tracer.enter(stringify!($name), $this);
                code!($self ($($body)*) [] done);
                $self.tracer.leave();
            }
        )*}

        pub(super) static PRODUCTIONS: &[Production] = &[$(
            Production {
                name: stringify!($name),
                parameters: &[$(stringify!($part)),*],
                shape: $shape,
                rules: rows!(($($body)*) [] []),
            },
        )*];
    };
}

/// Rewrites a body into Rust. Like a shift-reduce parser it has an input, an output, and a stack
/// of what to do when the open equation or parenthesis ends.
macro_rules! code {
    // Reduce.
    ($s:ident () [$($out:tt)*] done) => {{ $($out)* }};
    ($s:ident () [$($out:tt)*] (group $rest:tt [$($before:tt)*] $stack:tt)) => {
        code!($s $rest [$($before)* ($($out)*)] $stack)
    };
    ($s:ident (; $($rest:tt)*) [$($out:tt)*]
        (equation $node:ident $attribute:ident $text:tt [$($before:tt)*] $stack:tt)) => {
        code!($s ($($rest)*) [$($before)* {
            $s.tracer.begin $text;
            let value = $($out)*;
            $s.tracer.write($node, Attribute::$attribute);
            $s.attributes.$attribute.write($node, value);
        }] $stack)
    };

    // Fields of the pass and calls of methods are plain Rust.
    ($s:ident (self . $field:ident $($rest:tt)*) [$($out:tt)*] $stack:tt) => {
        code!($s ($($rest)*) [$($out)* $s.$field] $stack)
    };
    ($s:ident ($($value:ident)? . $method:ident ($($inner:tt)*) $($rest:tt)*) [$($out:tt)*]
        $stack:tt) => {
        code!($s ($($inner)*) [] (group ($($rest)*) [$($out)* $($value)?.$method] $stack))
    };

    // Equations, reads and checks.
    ($s:ident (default $node:ident . $attribute:ident $($rest:tt)*) [$($out:tt)*] $stack:tt) => {
        code!($s ($node.$attribute $($rest)*)
            [$($out)* if !$s.attributes.$attribute.is_written($node)] $stack)
    };
    ($s:ident ($node:ident . $attribute:ident = $($rest:tt)*) $out:tt $stack:tt) => {
        code!($s ($($rest)*) []
            (equation $node $attribute (text!($node.$attribute = $($rest)*)) $out $stack))
    };
    ($s:ident ($node:ident . $attribute:ident $($rest:tt)*) [$($out:tt)*] $stack:tt) => {
        code!($s ($($rest)*) [$($out)* $s.attributes.$attribute($s.ast, {
            $s.tracer.read($node, Attribute::$attribute);
            $node
        })] $stack)
    };
    ($s:ident (report if $($rest:tt)*) [$($out:tt)*] $stack:tt) => {
        code!($s ($($rest)*) [$($out)* if] $stack)
    };
    ($s:ident (=> $message:ident $arguments:tt; $($rest:tt)*) [$($out:tt)*] $stack:tt) => {
        code!($s ($($rest)*) [$($out)* { $s.report($s.wording().$message $arguments); }] $stack)
    };

    // Shift.
    ($s:ident (($($inner:tt)*) $($rest:tt)*) $out:tt $stack:tt) => {
        code!($s ($($inner)*) [] (group ($($rest)*) $out $stack))
    };
    ($s:ident ({ $($inner:tt)* } $($rest:tt)*) [$($out:tt)*] $stack:tt) => {
        code!($s ($($rest)*) [$($out)* { code!($s ($($inner)*) [] done) }] $stack)
    };
    ($s:ident ($token:tt $($rest:tt)*) [$($out:tt)*] $stack:tt) => {
        code!($s ($($rest)*) [$($out)* $token] $stack)
    };
}

/// The text of the equation that the tokens start with.
macro_rules! text {
    ($node:ident . $attribute:ident = $value:expr; $($rest:tt)*) => {
        stringify!($node.$attribute = $value)
    };
}

/// Rewrites a body into rows. It holds the input, the start of the present step, and the rows.
macro_rules! rows {
    (() $step:tt [$($rows:tt)*]) => { &[$($rows)*] };
    ((default $node:ident . $attribute:ident = $value:expr; $($rest:tt)*) [] [$($rows:tt)*]) => {
        rows!(($($rest)*) [] [$($rows)* Rule::Default(text!($node.$attribute = $value;)),])
    };
    (($node:ident . $attribute:ident = $value:expr; $($rest:tt)*) [] [$($rows:tt)*]) => {
        rows!(($($rest)*) [] [$($rows)* Rule::Equation(text!($node.$attribute = $value;)),])
    };
    ((=> $message:expr; $($rest:tt)*) [$($step:tt)*] [$($rows:tt)*]) => {
        rows!(($($rest)*) [] [$($rows)* Rule::Check(stringify!($($step)* => $message)),])
    };
    (({ $($inner:tt)* } $($rest:tt)*) [$($step:tt)*] [$($rows:tt)*]) => {
        rows!(($($rest)*) []
            [$($rows)* Rule::Under(stringify!($($step)*), rows!(($($inner)*) [] [])),])
    };
    ((; $($rest:tt)*) [$($step:tt)*] [$($rows:tt)*]) => {
        rows!(($($rest)*) [] [$($rows)* Rule::Step(stringify!($($step)*)),])
    };
    (($token:tt $($rest:tt)*) [$($step:tt)*] $rows:tt) => {
        rows!(($($rest)*) [$($step)* $token] $rows)
    };
}

pub(super) use {code, productions, rows, text};
