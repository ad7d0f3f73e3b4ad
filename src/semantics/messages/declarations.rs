//! Error messages for types, initialisers, enums and devices.

use ublc_source::wording::counted;

use super::*;

impl MessageWriter<'_> {
    pub fn late_declaration(&self, declaration: NodeId, block: NodeId) -> Diagnostic {
        let (span, block) = (self.span(declaration), self.listed(block));
        let message = "a block's declarations come before its first statement";
        let error = Diagnostic::error("late-declaration", span, message).label("declared too late");
        let is_statement = |&&node: &&NodeId| {
            !matches!(self.ast[node], Node::Var { .. } | Node::Const { .. } | Node::Error { .. })
        };
        let error = match self.suggests.then(|| block.iter().find(is_statement)).flatten() {
            Some(&first) => error.related(self.first_line(first), "the first statement"),
            None => error,
        };
        let top = Edit::new(Span::new(span.file, 0..0), "future mixed_decls;\n");
        error
            .note("this is the rule of C89; move the declaration up, and assign its value here")
            .fix("or start the file with `future mixed_decls;`, to declare anywhere", [top])
    }

    pub fn not_a_scalar(&self, ty: NodeId, denoted: TypeId) -> Diagnostic {
        let is_port = matches!(self.ast[self.context(ty)], Node::Port { .. });
        let subject = if is_port { "a named port" } else { "the value of this construct" };
        let what = match self.types[denoted] {
            Type::Array { .. } => "an array",
            Type::Slice(_) => "a slice",
            _ => "a struct",
        };
        let error =
            Diagnostic::error("not-a-scalar", self.span(ty), format!("{subject} cannot be {what}"))
                .label(format!("{} is not a scalar", self.describe(denoted)));
        if is_port {
            error.note("a port holds one value; `_` skips any number of bytes")
        } else {
            error
        }
    }

    pub fn open_length(&self, ty: NodeId) -> Diagnostic {
        let error = Diagnostic::error(
            "open-length",
            self.span(ty),
            "nothing here gives `[_]` its length",
        )
        .note(
            "`[_]` is allowed only at the start of the type of a declaration with an initialiser",
        );
        match (self.parent_node(ty), self.ast[ty]) {
            (Some(Node::Parameter { .. }), Node::ArrayType { element, .. }) => {
                let slice = format!("[]{}", self.text(element));
                error.fix("a slice takes an array of any length", self.replace(ty, slice))
            }
            _ => error.help("write the length in place of `_`"),
        }
    }

    pub fn no_length(&self, ty: NodeId, init: NodeId) -> Diagnostic {
        Diagnostic::error("no-length", self.span(init), "this initialiser is not an array")
            .related(self.span(ty), "`[_]` takes its length from the initialiser")
    }

    pub fn empty_array(&self, ty: NodeId, length: i64) -> Diagnostic {
        let error =
            Diagnostic::error("empty-array", self.span(ty), "an array has at least one element")
                .label(format!("its length is {length}"));
        match (self.ast[ty], self.parent_node(ty)) {
            (
                Node::ArrayType { length: None, .. },
                Some(Node::Var { init: Some(init), .. } | Node::Const { init, .. }),
            ) => error.related(self.span(init), "because this is empty"),
            _ => error,
        }
    }

    /// `size` is `None` if the length alone is too large.
    pub fn too_large(&self, ty: NodeId, size: Option<i64>) -> Diagnostic {
        let message = format!("{} is larger than Uxn's memory", self.quote(ty));
        let error = Diagnostic::error("type-too-large", self.span(ty), message)
            .note(format!("a type can take at most {MAX_TYPE_BYTES} bytes"));
        match size {
            Some(size) => error.label(format!("this takes {size} bytes")),
            None => error,
        }
    }

    pub fn needs_type(&self, declaration: NodeId, init: NodeId) -> Diagnostic {
        let name = match self.ast[declaration] {
            Node::Const { name, .. } => name,
            _ => self.listed(declaration)[0],
        };
        let message = format!("{} needs a type for this initialiser", self.quote(name));
        let error = Diagnostic::error("needs-type", self.span(name), message);
        let declare = |ty: &str| [Edit::new(self.span(name).after(), format!(": {ty}"))];
        match self.ast[init] {
            Node::Fields { .. } => error.help("name the struct, as in `var p: Point = { x: 1 };`"),
            Node::Embed { .. } => error.fix("declare an array of bytes", declare("[_]u8")),
            _ => match self.likely_element(init) {
                Some(element) => error.fix(
                    "declare the elements' type; `_` counts them",
                    declare(&format!("[_]{}", self.written(element, init))),
                ),
                None => error.help("declare the array's type, as in `var grid: [2][3]u8 = …;`"),
            },
        }
    }

    fn likely_element(&self, init: NodeId) -> Option<TypeId> {
        let Node::Elements { items } = self.ast[init] else { return None };
        let types = || self.ast[items].iter().map(|&item| self.actual(item));
        let typed = types().find(|&ty| !is_untyped(ty));
        let element = typed.or(types().find(|&ty| ty == NEGATIVE)).or(types().next())?;
        Some(default_type(element)).filter(|&ty| ty != ERROR)
    }

    pub fn unfit_initialiser(&self, init: NodeId) -> Diagnostic {
        let expected = self.expected(init);
        let (form, suits) = match self.ast[init] {
            Node::Elements { .. } => ("`[…]`", "an array"),
            Node::Fields { .. } => ("`{…}`", "a struct"),
            Node::Embed { .. } => ("`embed`", "an array of `u8`"),
            _ => ("a string", "an array of `u8`, or a `*u8`"),
        };
        if expected == COMPOUND {
            return Diagnostic::error(
                "needs-type",
                self.span(init),
                format!("nothing here gives {form} a type"),
            )
            .help("declare a variable of its type with it, and use that");
        }
        let message = format!("{form} cannot initialise {}", self.describe(expected));
        let error = Diagnostic::error("unfit-initialiser", self.span(init), message)
            .label(format!("this initialises {suits}"));
        match self.ast[init] {
            Node::Elements { .. } if self.types.fields(expected).is_some() => {
                error.help("a struct's fields are named, as in `{ x: 1, y: 2 }`")
            }
            Node::Elements { .. } | Node::Embed { .. } if self.types.is_slice(expected) => {
                match self.parent_node(init) {
                    Some(Node::Var { ty: Some(ty), .. } | Node::Const { ty: Some(ty), .. }) => {
                        let inside = Span { end: self.span(ty).start + 1, ..self.span(ty) }.after();
                        error.fix(
                            "a slice holds no elements of its own; declare an array",
                            [Edit::new(inside, "_")],
                        )
                    }
                    _ => error.help(
                        "a slice holds no elements of its own; declare an array, and use that",
                    ),
                }
            }
            Node::Fields { .. } if self.types.is_array(expected) => {
                error.help("an array's elements are written between `[` and `]`")
            }
            _ => error,
        }
    }

    pub fn too_many_elements(&self, init: NodeId, extra: NodeId) -> Diagnostic {
        let (ty, items) = (self.describe(self.expected(init)), self.listed(init));
        let message = format!("{} do not fit in {ty}", counted(items.len(), "element"));
        Diagnostic::error("too-many-elements", self.span(extra), message)
            .label("there is no room for this one")
    }

    pub fn no_room(&self, init: NodeId) -> Diagnostic {
        let length = self.attributes.length(init).unwrap_or(0);
        let message =
            format!("{length} bytes do not fit in {}", self.describe(self.expected(init)));
        let error = Diagnostic::error("no-room", self.span(init), message);
        let error = match self.ast[init] {
            Node::String(_) => {
                error.label(format!("{} and a closing zero", counted(length - 1, "byte")))
            }
            _ => error,
        };
        error.help(format!("write `[{length}]u8`, or `[_]u8` to have the bytes counted"))
    }

    pub fn field_twice(&self, field: NodeId, first: NodeId) -> Diagnostic {
        let message = format!("the field {} is given twice", self.quote(self.member_name(field)));
        Diagnostic::error("field-twice", self.span(field), message)
            .related(self.span(first), "first given here")
    }

    pub fn equal_members(&self, member: NodeId, taken: CaseTable, value: i64) -> Diagnostic {
        let earlier = self.cases.clash(taken, value, value).map_or(member, |it| it.earlier);
        let names = list([earlier, member].map(|member| self.text(self.member_name(member))));
        let message = format!("{names} have the same value");
        Diagnostic::error("equal-members", self.span(member), message)
            .label(format!("this is also {value}"))
            .related(self.span(earlier), format!("this is {value}"))
            .note("a member with no `=` is one more than the member before it")
    }

    pub fn member_out_of_range(&self, member: NodeId, value: i64) -> Diagnostic {
        let node = match self.ast[member] {
            Node::EnumMember { name, value } => value.unwrap_or(name),
            _ => member,
        };
        let message = format!("an enum's member cannot be {value}");
        Diagnostic::error("member-out-of-range", self.span(node), message)
            .label("an enum is one byte, from 0 to 255")
    }

    pub fn base_outside(&self, base: NodeId) -> Diagnostic {
        Diagnostic::error("device-outside", self.span(base), "there are no ports at this address")
            .label("ports run from 0x00 to 0xff")
    }

    pub fn port_outside(&self, port: NodeId) -> Diagnostic {
        let offset = self.attributes.offset(port).unwrap_or(0);
        let size = counted(self.attributes.size(port).unwrap_or(0), "byte");
        Diagnostic::error("port-outside", self.span(port), "this port runs past the last, 0xff")
            .label(format!("it takes {size} from {offset:#04x}"))
    }
}
