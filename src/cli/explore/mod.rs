//! The `ublc explore` command, which serves the explorer or exports it as a handout.

mod browser;
mod play;
mod secret;
mod server;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ublc_source::{LoadError, Sources};
use ublc_workbench::tables::method::Method;

use self::server::ExplorerServer;
use super::disk::{ConfinedFolder, DiskLoader, OutputKind, StandardInput, folder_of, open_grammar};
use super::flags::CompileFlags;
use super::grammar::method_parser;
use super::input::InputKind;
use super::{Failure, Reporter, interrupt, output};
use crate::driver::Options;
use crate::explore::{EditorText, Files, MAX_TEXT_BYTES, NoFiles, Start, Tab, handout};

/// Step through a program or a grammar in the browser
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc explore examples/squares.ubl -O0\n  \
    ublc explore examples/grammars/expression.txt --input 'id * id' --export handout.html")]
pub struct ExploreCommand {
    /// A .ubl program, a grammar, a .sdd, or `ubl` for the compiler's grammar; - for a program on
    /// standard input
    file: Option<PathBuf>,

    /// The port on 127.0.0.1, or 0 for any free one [default: 8642 if it is free]
    #[arg(long, value_name = "N", conflicts_with = "export")]
    port: Option<u16>,

    /// Do not start a browser
    #[arg(long)]
    no_open: bool,

    /// Write one HTML file that needs no server, and stop
    #[arg(long, value_name = "OUT.html")]
    export: Option<PathBuf>,

    /// The program's standard input, or the text for the grammar to parse
    #[arg(long, value_name = "TEXT", requires = "file", allow_hyphen_values = true)]
    input: Option<String>,

    /// The parsing method that the page shows first [default: the file's own, or lalr]
    #[arg(long, ignore_case = true, value_parser = method_parser())]
    method: Option<Method>,

    #[command(flatten)]
    flags: CompileFlags,
}

/// The files and settings that the page shows first.
struct StartupOptions {
    file: Option<(Tab, PathBuf)>,
    /// The text from standard input. It is kept because standard input can be read only once.
    piped: Option<EditorText>,
    input: Option<String>,
    method: Option<Method>,
    options: Options,
    dialect: Option<PathBuf>,
    rules: Option<PathBuf>,
}

impl ExploreCommand {
    pub fn execute(self, reporter: &mut Reporter) -> Result<(), Failure> {
        let path = self.file.as_deref();
        let on_disk = path.filter(|&path| path != "-" && path != "ubl");
        let mut settings = self.flags.settings()?;
        if let Some(out) = &self.export {
            settings.plan_outputs(vec![(OutputKind::Handout, out.clone())], on_disk)?;
        }
        // A `.ag` file is no program and no grammar, so it stands for `--attributes`.
        let is_rules =
            |path: &&Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ag"));
        if settings.attributes.len() + usize::from(path.is_some_and(|it| is_rules(&it))) > 1 {
            let advice = "`ublc show rules --source` joins several into one";
            return Err(Failure::usage(format!("the explorer edits one `.ag` file; {advice}")));
        }
        let rules = path.filter(is_rules).map(PathBuf::from).or(settings.attributes.pop());
        let file = path.filter(|it| !is_rules(it)).map(tab_for).transpose()?.zip(self.file.clone());
        let disk = Arc::new(match on_disk {
            Some(path) => disk_beside(path, settings.disk)?,
            None => settings.disk,
        });
        let files: Files = match on_disk {
            Some(_) => disk.clone(),
            None => Arc::new(NoFiles("the explorer was started with no file")),
        };
        let startup = StartupOptions {
            file,
            piped: path.filter(|&path| path == "-").map(read).transpose()?,
            input: self.input.clone(),
            method: self.method,
            options: settings.options,
            dialect: settings.grammar,
            rules,
        };
        // The server reads the file again for each page, but a file that cannot be opened now ends
        // the command.
        let start = startup.start()?;
        if self.export.is_none() {
            return self.serve(startup, files, reporter);
        }
        let handout = handout::make(start, files);
        disk.outputs.write(|_| Ok(handout.html.as_bytes().into()))?;
        handout.remarks.iter().for_each(|remark| reporter.remark(remark));
        Ok(())
    }

    fn serve(
        &self,
        startup: StartupOptions,
        files: Files,
        reporter: &mut Reporter,
    ) -> Result<(), Failure> {
        let cannot_serve = |error| Failure::cannot_serve(self.port, error);
        let server = ExplorerServer::listen(self.port).map_err(cannot_serve)?;
        output::print(&format!("{}\n", server.address()))?;
        if !self.no_open {
            interrupt::catch(browser::clean_up);
            if browser::open(&server.address()).is_err() {
                reporter.remark("cannot start a browser; open that address yourself");
            }
        }
        reporter.remark("that address opens your files, so share only links from the page");
        reporter.remark("Ctrl-C stops the explorer");
        let guest_start = startup.guest_start();
        let open = move || {
            browser::clean_up();
            startup.start().map_err(Failure::into_text)
        };
        server.serve(files, Box::new(open), guest_start).map_err(cannot_serve)
    }
}

/// Returns the loader for the opened program. The page knows the file only by its name, so paths
/// start in the file's folder. They are also confined to that folder, unless `--confine` names
/// another.
fn disk_beside(file: &Path, disk: DiskLoader) -> Result<DiskLoader, Failure> {
    let unreadable = |error| Failure::cannot_read(file, error);
    let base = folder_of(file);
    let confinement = match disk.confinement {
        Some(folder) => folder.check_links(file).map(|()| folder),
        None => {
            ConfinedFolder::new(base, "the explorer reads nothing outside the opened file's folder")
                .map_err(LoadError::Host)
        }
    };
    Ok(DiskLoader {
        base: base.into(),
        confinement: Some(confinement.map_err(unreadable)?),
        ..disk
    })
}

impl StartupOptions {
    /// Returns a start page with only the examples, for a request that does not have the secret.
    fn guest_start(&self) -> Start {
        let mut start = Start::new(&self.options, self.method.unwrap_or_default());
        start.withholds_files =
            self.file.is_some() || self.dialect.is_some() || self.rules.is_some();
        start
    }

    fn start(&self) -> Result<Start, Failure> {
        let mut start = Start::new(&self.options, self.method.unwrap_or_default());
        let dialect = self.dialect.as_ref();
        // The page has one grammar editor. An opened grammar uses it, and then the dialect is not
        // loaded.
        if let Some(path) = dialect.filter(|_| !matches!(self.file, Some((Tab::Grammar, _)))) {
            start.open_dialect(read(path)?);
        }
        if let Some(path) = &self.rules {
            start.open_rules(read(path)?);
        }
        if let Some((tab, path)) = &self.file {
            let file = self.piped.clone().map_or_else(|| read(path), Ok)?;
            start.open(*tab, EditorText { input: self.input.clone(), ..file });
        }
        if self.method.is_none() {
            start.follow_grammar();
        }
        Ok(start)
    }
}

fn tab_for(path: &Path) -> Result<Tab, Failure> {
    match InputKind::of(path) {
        Some(InputKind::Ubl) => Ok(Tab::Program),
        None => Ok(if path == "-" { Tab::Program } else { Tab::Grammar }),
        Some(InputKind::Tal | InputKind::Rom) => Err(Failure::usage(format!(
            "`{0}` is neither UBL nor a grammar; `ublc show dis {0}` lists its instructions",
            path.display()
        ))),
    }
}

fn read(path: &Path) -> Result<EditorText, Failure> {
    let mut sources = Sources::default();
    let file = if path == "-" {
        sources.load(&StandardInput, Path::new("stdin.ubl")).map_err(Failure::cannot_read_stdin)?
    } else {
        open_grammar(&mut sources, path)?
    };
    let file = sources.file(file);
    if file.text.len() > MAX_TEXT_BYTES {
        return Err(Failure::cannot_read(path, LoadError::TooLarge { limit: MAX_TEXT_BYTES }));
    }
    let name = file.path.file_name().unwrap_or_default().to_string_lossy().into();
    Ok(EditorText { name, text: file.text.to_string(), input: None })
}
