//! Carries the variables from one program to the next, as their initial values.
//!
//! Everything moves between programs. So the types say which bytes are addresses, and each of those is
//! kept as an object and an offset, as in a linker's input. What one points to is carried along, even
//! a string of an earlier entry. A number that was cast from an address is only a number.

use rustc_hash::FxHashMap;

use crate::driver::Program;
use crate::ir::{self, ActId, Data, DataId, DataKind, Image, Object};
use crate::semantics::Shape;
use crate::source::Span;

/// The data of the last program, with what it held at the end. Addresses refer to that program.
#[derive(Clone, Default)]
pub struct Memory {
    data: Vec<(DataId, Piece)>,
    acts: FxHashMap<ActId, String>,
}

#[derive(Clone)]
struct Piece {
    data: Data,
    /// Only a variable has one.
    shape: Option<Shape>,
}

/// A program's data and the names of its acts, before they have addresses.
pub struct Plan {
    pieces: Vec<Piece>,
    acts: Vec<String>,
}

/// The same, with the objects that are in the ROM in the order of their addresses.
pub struct Layout {
    plan: Plan,
    objects: Vec<(u16, Object)>,
}

/// No name can be spelt so.
const NAMELESS: &str = "earlier-value";

impl Memory {
    /// Puts the values into a new program. `own` are the names of the entry's new variables. Also
    /// gives the variables that have changed their shape, and so start afresh.
    pub fn restore(
        &self,
        program: &mut ir::Program,
        shapes: &FxHashMap<Span, Shape>,
        own: &[Span],
    ) -> (Plan, Vec<String>) {
        let with_shape = |data: &Data| {
            let shape = shapes.get(&data.span).filter(|_| data.kind == DataKind::Variable).cloned();
            // One more byte keeps a pointer just past the end apart from one to the next object.
            let size = data.size.saturating_add(shape.is_some().into());
            Piece {
                data: Data { size, escapes: data.escapes || shape.is_some(), ..data.clone() },
                shape,
            }
        };
        let mut pieces: Vec<Piece> = program.statics.data.iter().map(with_shape).collect();
        let declared = pieces.len();
        let (heirs, cleared) = self.find_heirs(program, own, &mut pieces);

        let acts: Vec<String> = program.acts.iter().map(|act| act.name.clone()).collect();
        let is_callable = |id: ActId| program.acts[id].linkage != ir::Linkage::Vector;
        let heir_of = |object: Object| match object {
            Object::Data(id) => heirs.get(&id).copied().map(Object::Data),
            Object::Act(old) => program
                .acts
                .indices()
                .find(|&id| is_callable(id) && Some(&acts[id.index()]) == self.acts.get(&old))
                .map(Object::Act),
            Object::Slot(_) => None,
        };
        for (id, old) in &self.data {
            let index = heirs[id].index();
            // A constant that is declared again has its new value.
            if old.shape.is_some() || index >= declared {
                let Image { bytes, addresses } = old.data.image.clone();
                let moved = addresses
                    .into_iter()
                    .filter_map(|(at, object, offset)| Some((at, heir_of(object)?, offset)));
                pieces[index].data.image = Image { bytes, addresses: moved.collect() };
            }
        }

        program.statics.data = pieces.iter().map(|piece| piece.data.clone()).collect();
        program.kept.clear();
        program.lasting =
            (0..declared).filter(|&index| pieces[index].shape.is_some()).map(DataId::new).collect();
        (Plan { pieces, acts }, cleared)
    }

    /// For each old piece, the one of `pieces` that carries it on, which is added with no name if the
    /// program declares none. Also gives the variables that have changed their shape.
    fn find_heirs(
        &self,
        program: &ir::Program,
        own: &[Span],
        pieces: &mut Vec<Piece>,
    ) -> (FxHashMap<DataId, DataId>, Vec<String>) {
        let mut by_name = FxHashMap::<&str, Vec<usize>>::default();
        for (index, data) in program.statics.data.iter().enumerate() {
            if !own.contains(&data.span) {
                by_name.entry(key(data)).or_default().push(index);
            }
        }
        let nowhere = program.acts[program.entry].span.after();
        let (mut heirs, mut cleared) = (FxHashMap::default(), Vec::new());
        for (id, old) in &self.data {
            let mut candidates = by_name.get(key(&old.data)).into_iter().flatten().copied();
            let namesake = candidates.find(|&index| old.is_like(&pieces[index]));
            let heir = namesake.filter(|&index| pieces[index].shape == old.shape);
            cleared.extend((heir != namesake).then(|| old.data.name.clone()));
            heirs.insert(*id, DataId::new(heir.unwrap_or(pieces.len())));
            if heir.is_none() {
                let data = Data { name: NAMELESS.into(), span: nowhere, ..old.data.clone() };
                pieces.push(Piece { data, shape: old.shape.clone() });
            }
        }
        (heirs, cleared)
    }
}

/// The same for any two that may be alike. A string's name depends on its program.
fn key(data: &Data) -> &str {
    if data.kind == DataKind::Text { "" } else { &data.name }
}

impl Piece {
    /// Whether two pieces of different programs stand for the same declaration, or the same string.
    fn is_like(&self, other: &Piece) -> bool {
        let (this, other) = (&self.data, &other.data);
        this.kind == other.kind
            && match this.kind {
                DataKind::Variable => this.name == other.name,
                DataKind::Constant => {
                    (&this.name, this.size, &this.image.bytes)
                        == (&other.name, other.size, &other.image.bytes)
                }
                DataKind::Text => (this.size, &this.image) == (other.size, &other.image),
            }
    }
}

impl Plan {
    pub fn place(self, program: &Program) -> Layout {
        let mut objects = program.addresses();
        // Of equal constants, which share their bytes, the first is found.
        objects.reverse();
        objects.sort_by_key(|object| object.0);
        Layout { plan: self, objects }
    }
}

impl Layout {
    fn pieces(&self) -> impl Iterator<Item = (u16, DataId, &Piece)> {
        self.objects.iter().filter_map(|&(address, object)| match object {
            Object::Data(id) => Some((address, id, &self.plan.pieces[id.index()])),
            _ => None,
        })
    }

    /// The variable that is declared here.
    pub fn variable(&self, name: Span) -> Option<(u16, &Shape)> {
        let mut declared = self
            .pieces()
            .filter(|(.., piece)| piece.data.span == name && piece.data.name != NAMELESS);
        declared.find_map(|(address, _, piece)| Some((address, piece.shape.as_ref()?)))
    }

    /// The object that an address is in, and how far in.
    fn object_at(&self, address: u16) -> Option<(Object, u16)> {
        let &(start, object) =
            self.objects[..self.objects.partition_point(|it| it.0 <= address)].last()?;
        let size = match object {
            Object::Data(id) => self.plan.pieces[id.index()].data.size,
            _ => 1,
        };
        (address - start < size).then_some((object, address - start))
    }

    /// The name of the act that is at an address, unless it is the one that holds the entry.
    pub fn act_at(&self, address: u16) -> Option<&str> {
        let (Object::Act(id), _) = self.object_at(address)? else { return None };
        Some(&*self.plan.acts[id.index()]).filter(|name| !["_", "_entry"].contains(name))
    }

    /// The data that an address is in: its name, its shape if it is a variable, and how far in.
    pub fn data_at(&self, address: u16) -> Option<(Option<&str>, Option<&Shape>, u16)> {
        let (Object::Data(id), offset) = self.object_at(address)? else { return None };
        let Piece { data, shape } = &self.plan.pieces[id.index()];
        let is_named = data.kind != DataKind::Text && data.name != NAMELESS;
        Some((is_named.then_some(&data.name), shape.as_ref(), offset))
    }

    /// What the program has left in `ram`, for the next one.
    pub fn read(&self, ram: &[u8]) -> Memory {
        // An entry's own variable comes after the top-level one whose name it takes.
        let mut pieces: Vec<_> = self.pieces().collect();
        pieces.sort_by_key(|piece| piece.1);
        let is_variable = |piece: &&(u16, DataId, &Piece)| piece.2.shape.is_some();
        let owners: FxHashMap<&str, DataId> =
            pieces.iter().filter(is_variable).map(|it| (&*it.2.data.name, it.1)).collect();
        let saved = pieces.iter().map(|&(address, id, piece)| {
            let mut piece = piece.clone();
            if let Some(shape) = &piece.shape {
                piece.data.image = self.image(&ram[address.into()..][..shape.size().into()], shape);
                if owners[&*piece.data.name] != id || piece.data.name == "_" {
                    piece.data.name = NAMELESS.into();
                }
            }
            (id, piece)
        });
        let acts =
            self.plan.acts.iter().enumerate().map(|(id, name)| (ActId::new(id), name.clone()));
        Memory { data: saved.collect(), acts: acts.collect() }
    }

    fn image(&self, bytes: &[u8], shape: &Shape) -> Image {
        let (mut bytes, mut image) = (bytes.to_vec(), Image::default());
        for at in shape.addresses() {
            let short = &mut bytes[at.into()..][..2];
            if let Some((object, offset)) = self.object_at(u16::from_be_bytes([short[0], short[1]]))
            {
                short.fill(0);
                image.addresses.push((at, object, offset));
            }
        }
        image.write_bytes(0, &bytes);
        image
    }
}
