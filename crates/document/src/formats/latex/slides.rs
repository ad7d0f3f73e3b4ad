//! Groups the pieces of a document into slides, and defines the macros that place them.

/// The space for one figure, in points.
#[derive(Clone, Copy, PartialEq)]
pub struct Room {
    pub width: f64,
    pub height: f64,
    pub is_slide: bool,
}

/// A default Beamer frame is 307 points wide, and an article 345. Both rooms leave space for a
/// heading, and a margin for errors in the estimates.
pub const SLIDE: Room = Room { width: 304.0, height: 200.0, is_slide: true };
pub const PAGE: Room = Room { width: 334.0, height: 430.0, is_slide: false };
/// The height under a frame's title. It is the `.82\textheight` of [`MACROS`].
pub const SLIDE_HEIGHT: f64 = 220.0;
/// The least scale of 10-point text. It gives Beamer's `\tiny`.
pub const SMALLEST: f64 = 0.6;
/// A slide is shrunk at most this much to make room for one more piece.
const TIGHTEST: f64 = 0.8;
/// The height of `\ublcgap`.
pub const GAP: f64 = 6.0;

/// No macro has a parameter and no name has an `@`, because neither works in text that is pasted into
/// a frame. Tables need no package, so `\resizebox` may be missing.
const MACROS: &str = r"\begingroup
\def\ublcgap{\par\ifvmode\ifdim\lastskip=0pt \medskip\fi\fi}%
\def\ublcfit{\ifdefined\resizebox
  \ifdim\wd0>\linewidth\sbox0{\resizebox{.999\linewidth}{!}{\box0}}\fi
  \ifdim\dimexpr\ht0+\dp0>.82\textheight\sbox0{\resizebox*{!}{.82\textheight}{\box0}}\fi\fi
  \raise\dp0\box0\par}%
\def\ublcfigure{\ublcgap\noindent\setbox0\hbox\bgroup\normalfont\fontsize{10}{12}\selectfont
  \frenchspacing\ignorespaces}\def\endublcfigure{\unskip\egroup\ublcfit}%
\def\ublctext{\par\leftskip0pt\rightskip0pt plus1fil\parfillskip0pt\parindent0pt\parskip0pt
  \frenchspacing}\let\endublctext\par
\def\ublcheading{\ublcgap\ifvmode\smallskip\fi\ublctext\noindent\bfseries\bgroup
  \ifdefined\ublcbeamer\usebeamercolor[fg]{structure}\fi}%
\def\endublcheading{\egroup\par\ifvmode\nobreak\smallskip\fi}%
\def\ublcslide{}\def\ublcbox{}\def\endublcbox{}%
\expandafter\ifx\csname ver@beamer.cls\endcsname\relax\else\def\ublcbeamer{}%
  \def\ublcbox{\par\noindent\setbox0\vbox\bgroup\hsize\linewidth\fontsize{9}{11}\selectfont}%
  \def\endublcbox{\par\egroup\ublcfit}%
  \expandafter\ifx\csname ifbeamer@inframe\expandafter\endcsname\csname iftrue\endcsname
";
/// In a frame that does not break by itself, each slide is an overlay, also in a handout.
const OVERLAYS: &str = r"    \ifnum\csname beamer@autobreakcount\endcsname=0 \def\ublcslide{\only<+|handout:+>}\fi
";
const OUTSIDE_FRAME: &str = r"  \else\let\ublcslide\frame\fi\fi
";

/// What cannot be divided between two slides.
#[derive(PartialEq)]
pub struct Piece {
    pub latex: String,
    /// The height on a slide.
    pub height: f64,
    /// The size of its text, as a part of 10 points.
    pub scale: f64,
    pub placement: Placement,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    Free,
    WithNext,
    Alone,
}

impl Piece {
    pub fn figure(content: &str, height: f64, scale: f64) -> Piece {
        let latex = format!("\\begin{{ublcfigure}}\n{content}\\end{{ublcfigure}}%\n");
        Piece { latex, height: height + GAP, scale, placement: Placement::Free }
    }
}

#[derive(Default)]
pub struct Fragment {
    pieces: Vec<Piece>,
}

impl Fragment {
    pub fn add(&mut self, pieces: impl IntoIterator<Item = Piece>) {
        self.pieces.extend(pieces);
    }

    /// Adds a figure for both rooms. It is written once if it is the same in both.
    pub fn add_figure(&mut self, pieces: impl Fn(Room) -> Vec<Piece>) {
        let joined = |pieces: &[Piece]| pieces.iter().map(|it| &*it.latex).collect::<String>();
        let (mut on_slides, on_pages) = (pieces(SLIDE), joined(&pieces(PAGE)));
        if joined(&on_slides) != on_pages {
            let mut otherwise = Some(format!("\\else\n{on_pages}"));
            for Piece { latex, .. } in &mut on_slides {
                let otherwise = otherwise.take().unwrap_or_default();
                *latex = format!("\\ifdefined\\ublcbeamer\n{latex}{otherwise}\\fi\n");
            }
        }
        self.add(on_slides);
    }

    fn slides(&self) -> Vec<Vec<&Piece>> {
        let mut slides: Vec<Vec<&Piece>> = Vec::new();
        for run in self.pieces.chunk_by(|piece, _| piece.placement == Placement::WithNext) {
            match slides.last_mut() {
                Some(slide) if fit_together(slide.iter().copied().chain(run)) => slide.extend(run),
                _ => slides.push(run.iter().collect()),
            }
        }
        slides
    }

    pub fn finish(self) -> String {
        let slides = self.slides();
        if slides.is_empty() {
            return String::new();
        }
        // Escaping keeps a user's text from containing these commands.
        let needs_tikz = self.pieces.iter().any(|piece| {
            ["\\begin{tikzpicture}", "\\textcolor{"].iter().any(|it| piece.latex.contains(it))
        });
        let mut text = String::from(if needs_tikz { "% Needs \\usepackage{tikz}.\n" } else { "" });
        text.extend([MACROS, if slides.len() > 1 { OVERLAYS } else { "" }, OUTSIDE_FRAME]);
        for slide in slides {
            text += "\\ublcslide{\\begin{ublcbox}%\n";
            text.extend(slide.iter().map(|piece| &*piece.latex));
            text += "\\end{ublcbox}}%\n";
        }
        text + "\\ifdefined\\ublcbeamer\\else\\ublcgap\\fi\\endgroup\n"
    }
}

fn fit_together<'a>(pieces: impl Iterator<Item = &'a Piece> + Clone) -> bool {
    let smallest = pieces.clone().map(|piece| piece.scale).fold(1.0, f64::min);
    let height: f64 = pieces.clone().map(|piece| piece.height).sum();
    pieces.into_iter().all(|piece| piece.placement != Placement::Alone)
        && height * (SMALLEST / smallest).clamp(TIGHTEST, 1.0) <= SLIDE_HEIGHT
}

/// Divides items into the fewest runs that each have at most this total size, and makes the runs
/// about equal, so that the last is not a lone item. A larger item is a run by itself.
pub fn balanced<T>(items: &[T], size: impl Fn(&T) -> f64, most: f64) -> Vec<&[T]> {
    let divide = |most: f64| {
        let (mut runs, mut start, mut used) = (Vec::new(), 0, 0.0);
        for (index, item) in items.iter().enumerate() {
            if used + size(item) > most && index > start {
                runs.push(&items[start..index]);
                (start, used) = (index, 0.0);
            }
            used += size(item);
        }
        runs.push(&items[start..]);
        runs
    };
    let fewest = divide(most);
    let mut tighter = (10..20).map(|twentieths| divide(most * f64::from(twentieths) / 20.0));
    tighter.find(|runs| runs.len() == fewest.len()).unwrap_or(fewest)
}
