//! Shows the nested symbol tables, where each name is stored, and the constant pool.

use rustc_hash::{FxHashMap, FxHashSet};
use ublc_backend::codegen::{Area, PooledConstant, SymbolLocation};
use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, Column, Table, ViewDocument, part, section};
use ublc_source::Span;
use ublc_source::wording::clipped;
use ublc_source::wording::quoted;

use super::{Focus, LONGEST_LABEL, clipped_hex};
use crate::driver::{Analysed, CompiledProgram};
use crate::semantics::{SymbolInfo, SymbolKind, SymbolTable};
use crate::syntax::ast::Node;

const HEADER: [&str; 7] = ["name", "kind", "type", "size", "stored", "bound", "documentation"];
/// The most places of one name, and bytes of one constant, that a cell lists.
const MAX_PLACES: usize = 3;
const MAX_BYTES: usize = 12;
const DOCUMENTATION_WIDTH: u16 = 30;

pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("scopes", &["scopes"], Blank::Emptied),
        Part::new("constants", &["constants"], Blank::Emptied),
    ],
    given: &[
        "scopes.kind",
        "scopes.name",
        "scopes.parent",
        "scopes.span",
        "scopes.symbols.name",
        "scopes.symbols.documentation",
        "scopes.symbols.span",
        "constants.address",
        "constants.span",
    ],
};

pub struct SymbolsView<'a> {
    focus: Focus<'a>,
    tables: Vec<SymbolTable>,
    /// The items of standard modules that the program does not reach.
    left_out: Vec<Span>,
    /// `None` if no code could be generated.
    locations: Option<FxHashMap<Span, Vec<SymbolLocation>>>,
    pool: Vec<PooledConstant>,
}

impl<'a> SymbolsView<'a> {
    /// `program` must come from [`Analysed::compile`], which records where names are stored.
    pub fn new(
        focus: Focus<'a>,
        analysed: &Analysed,
        program: Option<&CompiledProgram>,
    ) -> SymbolsView<'a> {
        let (locations, pool) = program.map(CompiledProgram::places).unzip();
        let mut pool = pool.unwrap_or_else(|| written_strings(focus, analysed));
        pool.retain(|constant| focus.holds(constant.span));
        let mut tables = match analysed.ast[analysed.root] {
            Node::File { .. } => analysed.analysis.tables(&analysed.ast, focus.sources),
            _ => Vec::new(),
        };
        let left_out = if focus.act.is_none() { analysed.unneeded_items() } else { Vec::new() };
        for table in &mut tables {
            table.entries.retain(|entry| !left_out.iter().any(|item| item.contains(entry.span)));
        }
        SymbolsView { focus, tables, left_out, locations, pool }
    }

    fn shown(&self) -> impl Iterator<Item = (usize, &SymbolTable)> {
        self.tables.iter().enumerate().filter(|(_, table)| {
            self.focus.holds(table.span)
                && !self.left_out.iter().any(|item| item.contains(table.span))
        })
    }

    /// Returns a table's title, such as `act main` or `for at 25:5`. In print, a file has no folder
    /// and no extension.
    fn title(&self, table: &SymbolTable, is_typeset: bool) -> String {
        let path = &self.focus.sources.file(table.span.file).path;
        let path = || {
            path.file_stem().filter(|_| is_typeset).unwrap_or(path.as_os_str()).to_string_lossy()
        };
        let name = match &table.name {
            Some(name) => name.clone(),
            None if table.parent.is_none() => path().into(),
            None => format!("at {}", self.focus.position(table.span)),
        };
        format!("{} {}", table.kind, clipped(&name, 2 * LONGEST_LABEL))
    }

    fn locations(&self, entry: &SymbolInfo) -> Vec<SymbolLocation> {
        let all =
            self.locations.as_ref().and_then(|all| all.get(&entry.span)).into_iter().flatten();
        all.filter(|it| (it.area == Area::Code) == (entry.kind == SymbolKind::Act))
            .copied()
            .collect()
    }

    /// Returns where a name is stored, and its binding time.
    fn storage(&self, entry: &SymbolInfo, table: &SymbolTable) -> (String, &'static str) {
        let locations = self.locations(entry);
        if let Some(first) = locations.first() {
            let mut places: Vec<String> = locations.iter().take(MAX_PLACES).map(spell).collect();
            places.extend((locations.len() > MAX_PLACES).then(|| "…".into()));
            let is_local = matches!(entry.kind, SymbolKind::Variable | SymbolKind::Counter);
            let bound = match first.area {
                Area::Stacks if is_local => "run time",
                Area::Stacks | Area::Frame => "call",
                _ => "load time",
            };
            return (places.join(", "), bound);
        }
        let is_variable = entry.kind.is_variable() || entry.kind == SymbolKind::Counter;
        let takes_room =
            is_variable || entry.kind == SymbolKind::RawParameter || entry.is_aggregate;
        let stored = match (entry.kind, entry.value, entry.offset) {
            (SymbolKind::Field, _, Some(offset)) => format!("offset {offset}"),
            (SymbolKind::Port, _, Some(port)) => format!("port {port:02x}"),
            (_, Some(value), _) => format!("nowhere: it is {value}"),
            (SymbolKind::Struct(_), ..) => "nowhere".into(),
            (kind, ..) if kind != SymbolKind::Act && !takes_room => "nowhere".into(),
            (kind, ..) if self.locations.is_none() => {
                return match kind {
                    SymbolKind::Act => ("code".into(), "load time"),
                    _ if table.parent.is_none() || kind.is_constant() => {
                        ("static".into(), "load time")
                    }
                    _ => ("not yet placed".into(), ""),
                };
            }
            (SymbolKind::Act, ..) => return ("nowhere: inlined or unused".into(), "never"),
            _ => return ("nowhere: optimised away".into(), "never"),
        };
        (stored, "compile time")
    }

    fn table(&self, table: &SymbolTable) -> Table {
        let row = |entry: &SymbolInfo| {
            let (stored, bound) = self.storage(entry, table);
            vec![
                clipped(&entry.name, LONGEST_LABEL),
                entry.kind.name().into(),
                clipped(entry.ty.as_deref().unwrap_or_default(), LONGEST_LABEL),
                entry.size.map_or(String::new(), |size| size.to_string()),
                stored,
                bound.into(),
                clipped(&entry.documentation.join(" "), 4 * LONGEST_LABEL),
            ]
        };
        Table {
            columns: vec![
                Column::CODE,
                Column::PLAIN,
                Column::CODE,
                Column::PLAIN,
                Column::PLAIN,
                Column::PLAIN,
                Column::PLAIN.given(),
            ],
            right_aligned: Some(3),
            last_width: Some(DOCUMENTATION_WIDTH),
            spans: table.entries.iter().map(|entry| Some(entry.span)).collect(),
            ..Table::new(&HEADER, table.entries.iter().map(row).collect())
        }
    }

    fn pool_table(&self) -> Table {
        let row = |constant: &PooledConstant| {
            vec![
                constant.address.map_or(String::new(), |address| format!("{address:04x}")),
                clipped(constant.label.as_deref().unwrap_or_default(), LONGEST_LABEL),
                constant.bytes.len().to_string(),
                contents(constant),
            ]
        };
        Table {
            columns: vec![Column::CODE, Column::CODE, Column::PLAIN, Column::CODE],
            right_aligned: Some(2),
            spans: self.pool.iter().map(|constant| Some(constant.span)).collect(),
            ..Table::new(
                &["address", "label", "size", "contents"],
                self.pool.iter().map(row).collect(),
            )
        }
    }

    /// Returns a table for each scope that declares anything.
    pub fn document(&self) -> ViewDocument {
        let mut document = vec![Block::Part("scopes")];
        for (_, table) in self.shown().filter(|(_, table)| !table.entries.is_empty()) {
            let mut around = std::iter::successors(table.parent, |&it| self.tables[it].parent);
            let outside = around
                .find(|&it| self.tables[it].kind != "block" || !self.tables[it].entries.is_empty());
            let heading = |is_typeset| {
                let outside =
                    outside.map(|it| format!(", in {}", self.title(&self.tables[it], is_typeset)));
                Block::Heading(self.title(table, is_typeset) + &outside.unwrap_or_default())
            };
            document.push(Block::either(heading(false), vec![heading(true)]));
            let mut table = self.table(table);
            if table.rows.iter().all(|row| row[HEADER.len() - 1].is_empty()) {
                table.rows.iter_mut().chain([&mut table.header]).for_each(|row| _ = row.pop());
            }
            document.push(Block::Table(table));
        }
        if self.shown().all(|(_, table)| table.entries.is_empty()) {
            document.push(Block::Paragraph("No name is declared.".into()));
        }
        if !self.pool.is_empty() {
            document.extend(part(
                "constants",
                section("Constant pool", Block::Table(self.pool_table())),
            ));
        }
        if self.locations.is_none() {
            let note =
                "With an error or with no `main` there is no code, so nothing has an address.";
            document.push(Block::Paragraph(note.into()));
        }
        document
    }

    /// One table with a column for the scope, for a format that has no headings.
    pub fn flat_document(&self) -> ViewDocument {
        let mut flat = Table::new(&[&["scope"], &HEADER[..]].concat(), Vec::new());
        for (_, scope) in self.shown() {
            let Table { rows, spans, columns, .. } = self.table(scope);
            flat.columns = [&[Column::PLAIN, columns[0].given()], &columns[1..]].concat();
            flat.rows
                .extend(rows.into_iter().map(|row| [vec![self.title(scope, false)], row].concat()));
            flat.spans.extend(spans);
        }
        let pool = (!self.pool.is_empty()).then(|| Block::Table(self.pool_table()));
        part("scopes", [Block::Table(flat)]).into_iter().chain(part("constants", pool)).collect()
    }

    pub fn json(&self) -> Json {
        let location = |it: &SymbolLocation| json::object! { "area": area_name(it.area), "address": it.address };
        let entry = |entry: &SymbolInfo, table: &SymbolTable| {
            let (stored, bound) = self.storage(entry, table);
            json::object! {
                "name": entry.name,
                "kind": entry.kind.name(),
                "type": entry.ty,
                "size": entry.size,
                "value": entry.value,
                "offset": entry.offset,
                "stored": stored,
                "places": self.locations(entry).iter().map(location).collect::<Vec<_>>(),
                "bound": Some(bound).filter(|bound| !bound.is_empty()),
                "documentation": entry.documentation.join("\n"),
                "span": self.focus.json(entry.span),
            }
        };
        let first = self.shown().next().map_or(0, |(index, _)| index);
        let scope = |(_, table): (usize, &SymbolTable)| {
            json::object! {
                "kind": table.kind,
                "name": table.name,
                "parent": table.parent.and_then(|parent| parent.checked_sub(first)),
                "symbols": table.entries.iter().map(|it| entry(it, table)).collect::<Vec<_>>(),
                "span": self.focus.json(table.span),
            }
        };
        let constant = |it: &PooledConstant| {
            json::object! {
                "kind": if it.is_text { "string" } else { "aggregate" },
                "label": it.label,
                "address": it.address,
                "bytes": it.bytes,
                "span": self.focus.json(it.span),
            }
        };
        json::object! {
            "placed": self.locations.is_some(),
            "scopes": self.shown().map(scope).collect::<Vec<_>>(),
            "constants": self.pool.iter().map(constant).collect::<Vec<_>>(),
        }
    }
}

fn area_name(area: Area) -> &'static str {
    match area {
        Area::Stacks => "stack",
        Area::Frame => "frame",
        Area::Operand => "LIT operand",
        Area::ZeroPage => "zero page",
        Area::Static => "static",
        Area::Code => "code",
    }
}

fn spell(&SymbolLocation { area, address }: &SymbolLocation) -> String {
    let address = match (area, address) {
        (_, None) => String::new(),
        (Area::Frame, Some(offset)) => format!(" + {offset}"),
        (Area::ZeroPage, Some(address)) => format!(" {address:02x}"),
        (_, Some(address)) => format!(" {address:04x}"),
    };
    format!("{}{address}", area_name(area))
}

fn contents(constant: &PooledConstant) -> String {
    match constant.bytes.split_last() {
        Some((0, text)) if constant.is_text => clipped(&quoted(text, '"'), LONGEST_LABEL),
        _ => clipped_hex(&constant.bytes, MAX_BYTES),
    }
}

/// Returns the distinct string literals that are used as pointers. They replace the constant pool
/// when no code could be generated.
fn written_strings(focus: Focus, analysed: &Analysed) -> Vec<PooledConstant> {
    let Analysed { ast, analysis, .. } = analysed;
    let mut seen = FxHashSet::default();
    let string = |node| match ast[node] {
        Node::String(bytes) if analysis.refers(node) && focus.holds(ast.span(node)) => {
            let (span, bytes) = (ast.span(node), [&ast[bytes], &[0]].concat());
            let is_new = seen.insert(bytes.clone());
            is_new.then_some(PooledConstant {
                span,
                label: None,
                address: None,
                is_text: true,
                bytes,
            })
        }
        _ => None,
    };
    ast.nodes_from(0).filter_map(string).collect()
}
