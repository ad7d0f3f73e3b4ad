//! Compiles every kind of figure.

use std::process::Command;
use std::thread;

use super::*;
use crate::support::folder::finish;

const FIGURES: &str = r"
    grammar sets G/expression_ll.txt
    grammar sets G/expression_ll.txt --blank
    grammar sets G/expression_ll.txt --why
    grammar sets G/json.lalrpop
    grammar table G/expression.txt --method lr0
    grammar table G/expression.txt --method lr1 --blank
    grammar table G/expression_ll.txt --method ll1 --recover
    grammar table G/expression.txt --why 2
    grammar table @/tests/grammars/minilang.y --only goto
    grammar table G/json.lalrpop --method ll1
    grammar automaton G/expression.txt
    grammar automaton G/expression.txt --method lr1
    grammar automaton G/assignment.txt --blank
    grammar automaton ubl --state 12
    grammar check G/dangling_else.txt
    grammar check G/merged.txt --method ielr
    grammar check G/expression.txt --method ll1
    grammar check @/tests/grammars/ambiguous_ops.y
    grammar parse G/expression.txt LONG --only trace,tree
    grammar parse G/expression.txt id+id*id
    grammar parse G/expression.txt id+id --blank
    grammar parse G/expression_ll.txt (id+*id --method ll1 --recover
    grammar parse G/dangling_else.txt ifethenifethenselses --all
    grammar eval D/binary.sdd 101101.1011
    grammar eval D/ast_ll.sdd 1+2 --only trace,descent,result
    grammar eval D/three_address.sdd a=b*-c+d;
    grammar eval D/ast.sdd 1+2 --blank
    grammar eval D/circular.sdd
    grammar sentences ubl --seed 7 --count 3 --length 400
    grammar transform G/operators.y stratify
    grammar transform D/ast_ll.sdd scheme
    grammar print G/json.lalrpop --as yacc
    grammar print G/json.lalrpop --as ebnf
    grammar diff G/expression.txt G/expression_ll.txt --count 20
    grammar table AWKWARD
    grammar automaton AWKWARD
    grammar check AWKWARD
    grammar print AWKWARD
    grammar parse AWKWARD %#_&^~$日本😀\{}
    show tokens P/markup.ubl
    show trace -e a+b*c
    show tree P/gcd.ubl
    show ast P/markup.ubl --binary
    show ast P/markup.ubl --parens
    show symbols P/storage.ubl
    show attrs P/gcd.ubl
    show rules --attr completes
    show cfg P/storage.ubl -O0
    show tal P/markup.ubl
    show dis P/markup.ubl
    grammar parse G/expression.txt id*id --overlays
    grammar parse G/expression_ll.txt id+ --method ll1 --overlays
    grammar automaton G/dangling_else.txt --overlays
    grammar eval D/binary.sdd 1.1 --overlays
    show trace -e a --overlays
    show attrs -e 1+getc() --overlays";

/// A fragment shrinks whatever is too large, so the log must also show how much it did.
const TIKZ: &str = r"\usepackage{tikz}\makeatletter\let\scale@box\Gscale@box
    \def\Gscale@box#1{\typeout{scaled by #1}\scale@box{#1}}\makeatother";
const LEAST_SCALE: f64 = 0.595;

/// Compiles a document that must have no error and no overfull box. Returns its number of pages.
fn compile(folder: &Folder, name: &str, preamble: &str, body: &str) -> usize {
    let text = format!("\\documentclass{preamble}\n\\begin{{document}}\n{body}\\end{{document}}\n");
    folder.write(&format!("{name}.tex"), text);
    let mut command = Command::new("pdflatex");
    command.args(["-interaction=batchmode", "-halt-on-error", name]).current_dir(folder.path(""));
    let status = finish(&mut command, b"").status;
    let log = String::from_utf8_lossy(&folder.read(&format!("{name}.log"))).into_owned();
    let is_fault = |line: &&str| match line.strip_prefix("scaled by ") {
        Some(scale) => scale.trim().parse::<f64>().unwrap() < LEAST_SCALE,
        None => ["!", "Overfull", "Missing character"].iter().any(|it| line.starts_with(it)),
    };
    let mut figure = "";
    for line in log.lines() {
        figure = line.strip_prefix("figure: ").unwrap_or(figure);
        assert!(!is_fault(&line), "{name}, figure {figure}: {line}");
    }
    assert_eq!(status, 0, "{name}");
    let pages = log.split_once(&format!("{name}.pdf (")).unwrap().1;
    pages.split(' ').next().unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs pdflatex, Beamer and TikZ; .ci/run runs it"]
fn every_figure_fits_a_frame_and_a_page() {
    let folder = Folder::with(&[]);
    let (mut frames, mut pages, mut plain_pages) = <(String, String, String)>::default();
    let mut slide_count = 0;
    for (index, line) in FIGURES.trim().lines().enumerate() {
        let line =
            line.replace("LONG", LONG_INPUT).replace("AWKWARD", "@/tests/slides/awkward.txt");
        let text = written(&line, "latex");
        folder.write(&format!("{index}.tex"), &text);
        let input = format!("\\typeout{{figure: {index}}}\\input{{{index}}}\n");
        frames += &format!("\\begin{{frame}}{{A title}}{input}\\end{{frame}}\n");
        *if text.starts_with("% Needs") { &mut pages } else { &mut plain_pages } += &input;
        slide_count += text.matches("\\ublcslide{\\begin").count();
    }

    // The other ways to use a fragment are tried on one that has text, a table and a tree.
    let line = "grammar parse G/expression.txt id+id*id";
    let (text, count) = (written(line, "latex"), slides(line).len());
    folder.write("parse.tex", &text);
    folder.write("table.tex", written("grammar sets G/expression.txt", "latex"));
    let uses = format!(
        r"\input{{parse}}
        \begin{{frame}}{{Pasted}}
        {text}\end{{frame}}
        \begin{{frame}}[allowframebreaks]{{Broken}}\input{{parse}}\end{{frame}}
        \begin{{frame}}\resizebox{{\linewidth}}{{!}}{{\input{{table}}}}\end{{frame}}
        \begin{{frame}}\begin{{itemize}}\item\input{{table}}\end{{itemize}}\end{{frame}}"
    );
    let floats = r"\begin{figure}\centering\input{table}\caption{Sets}\end{figure}
        \noindent\resizebox{\linewidth}{!}{\input{table}}\par\input{parse}";

    let (beamer, article) = (format!("{{beamer}}{TIKZ}"), format!("[a4paper]{{article}}{TIKZ}"));
    thread::scope(|scope| {
        scope.spawn(|| assert_eq!(compile(&folder, "frames", &beamer, &frames), slide_count));
        compile(&folder, "pages", &article, &(pages + floats));
        compile(&folder, "plain", "[a4paper]{article}", &plain_pages);
        let handout = format!("[handout]{beamer}");
        assert_eq!(compile(&folder, "uses", &handout, &uses), 3 * count + 2);
    });
}
