//! The names and descriptions of the passes, for `ublc show cfg --after`. The table in [`super`]
//! gives the module for each name.

macro_rules! passes {
    ($($variant:ident $name:literal $purpose:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum OptimisationPass { $($variant,)* }

        impl OptimisationPass {
            /// All passes, in the order of their first runs.
            pub const ALL: &[OptimisationPass] = &[$(OptimisationPass::$variant),*];

            /// The name that `--after` accepts.
            pub fn name(self) -> &'static str {
                match self { $(OptimisationPass::$variant => $name,)* }
            }

            pub fn purpose(self) -> &'static str {
                match self { $(OptimisationPass::$variant => $purpose,)* }
            }
        }
    };
}

passes! {
    Copies "copies" "copies or clears a small aggregate with loads and stores",
    Promote "promote" "turns variables in memory into SSA values, which are assigned once",
    Arguments "arguments" "removes a parameter for which every call passes the same literal",
    Straighten "straighten"
        "skips empty basic blocks, and merges a block with its only predecessor",
    Fold "fold" "propagates constants, simplifies, and eliminates common subexpressions",
    DeadCode "dead_code" "removes code that no side effect, test or result depends on",
    Memory "memory"
        "removes loads and pure calls whose values are already available, and stores that are \
         overwritten",
    Thread "thread"
        "jump threading: redirects an edge past a branch whose outcome is known on that edge",
    Intervals "intervals" "combines the tests of a value's lower and upper bound into one test",
    BaseCases "base_cases" "moves a recursive act's first test to its callers; not at -Os",
    TailRecursion "tail_recursion" "turns an act's tail call to itself into a jump",
    Evaluate "evaluate" "replaces a call whose arguments are constants with its result",
    Inline "inline" "replaces a call with the act's body",
    Unroll "unroll"
        "unrolls a short loop that is entered often, if its number of iterations is known at \
         compile time; not at -Os",
    Divisions "divisions"
        "divides a signed value by a constant without calling a routine, in code that runs \
         often; not at -Os",
    Hoist "hoist" "moves loop-invariant code out of the loop; not at -Os",
    Scalars "scalars"
        "keeps a variable that a loop writes out of memory until the loop ends; not at -Os",
    Rotate "rotate"
        "converts a counting `while` loop to the form of a `for` loop; at -Os, does the opposite",
    Induction "induction"
        "replaces an index with a pointer that advances on each iteration, or counts up to zero; at \
         -Os, only counts",
    Rebase "rebase" "keeps a value with the constant added that most of its uses add to it",
    Pairs "pairs"
        "runs two iterations of a short loop for each test, and fills or copies two bytes at a \
         time; not at -Os",
    JumpTables "jump_tables"
        "replaces a chain of four or more tests on one value with a jump table",
    Bytes "bytes"
        "replaces shifts by eight bits, and masks of whole bytes, with moves of bytes; at -Os, \
         tests a short counter by its low byte",
    ZeroPage "zero_page"
        "gives the elements of small arrays addresses of one byte; one array starts at 0, so that \
         `*i` is its element",
}
