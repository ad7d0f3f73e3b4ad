// The shapes of what `src/explore/` sends. This file holds only types.

/** @typedef {[start: number, end: number]} Place A range of the editor's text. */
/** @typedef {[x: number, y: number]} Point */
/** @typedef {{ name: string, text: string, input: string | null }} File */

/**
 * @typedef {object} Start
 * @property {string} tab
 * @property {File[]} programs
 * @property {File[]} grammars
 * @property {boolean} dialect
 * @property {boolean} drops_assertions
 * @property {string} level
 * @property {string} method
 * @property {boolean} withholds_files
 */

/**
 * @typedef {object} Message
 * @property {"error" | "warning" | "note"} severity
 * @property {string} text
 * @property {string} position
 * @property {Place | null} place
 * @property {[text: string, place: Place | null][]} notes
 * @property {{ text: string, edits: [Place, string][] }[]} fixes
 */

/** @typedef {[start: number, end: number, kind: string]} Colour */
/** @typedef {{ colours: Colour[], messages: Message[], acts: [string, Place | null][] }} ProgramCheck */
/**
 * @typedef {object} GrammarCheck
 * @property {Message[]} messages
 * @property {string[] | null} nonterminals
 * @property {boolean} has_actions
 * @property {string} method The one that the file's own generator uses.
 */

/**
 * @typedef {object} TreeNode
 * @property {string} label
 * @property {string[]} [notes]
 * @property {number[]} children
 * @property {boolean} token
 * @property {Place | null} place
 */

/**
 * @typedef {object} GraphNode
 * @property {string} title
 * @property {string[]} lines
 * @property {(Place | null)[]} places
 * @property {boolean} marked
 * @property {Point} corner
 * @property {Point} size
 */
/** @typedef {{ from: number, to: number, label: string, path: string, middle: Point }} Edge */
/** @typedef {{ size: Point, nodes: GraphNode[], edges: Edge[] }} Graph */

/** @typedef {{ kind: "table", header: string[], rows: string[][], places: (Place | null)[] }} Table */
/**
 * @typedef {Table
 *   | { kind: "heading" | "paragraph" | "lines", text: string }
 *   | { kind: "trees", trees: { title: string, nodes: TreeNode[] }[] }
 *   | { kind: "graph", graph: Graph }} Block
 */

/**
 * A symbol is its column.
 * @typedef {object} Rule
 * @property {number} head
 * @property {number[]} body
 * @property {string} text
 * @property {string | null} action
 * @property {Place | null} place
 */
/**
 * @typedef {object} ParserTable
 * @property {boolean} predictive Whether it is LL(1), with a row for each nonterminal.
 * @property {string[]} symbols The terminals, and then the nonterminals.
 * @property {number} terminals
 * @property {number} end
 * @property {Rule[]} rules
 * @property {{ name: string, cells: [number, string][], kernel: string[] }[]} rows
 */
/** @typedef {"shift" | "reduce" | "predict" | "match" | "accept" | "error" | Remedy} Move */
/** @typedef {"pop" | "discard" | "insert"} Remedy */
/** @typedef {[symbol: number | null, text: string, place: Place | null]} Token */
/**
 * Each step has four numbers in `rows`: its move, its rule, the state that it pushes or the symbol that
 * it inserts, and the value. The first and the last are indexes of `texts`.
 * @typedef {{ tokens: Token[], rows: number[], texts: string[] }} Trace
 */
/**
 * @typedef {object} GrammarTrace
 * @property {string} input
 * @property {Trace} trace
 * @property {boolean} guided
 * @property {{ step: number, message: string, notes: string[] }[]} errors
 * @property {number[][] | null} synch For each row of an LL(1) table, where panic mode gives up.
 */

/**
 * Each instance has seven numbers in `rows`: its node, where its `needs` start, and the indexes in
 * `texts` of its name, kind, value, equation and production.
 * @typedef {object} Evaluation
 * @property {TreeNode[]} nodes
 * @property {string[]} texts
 * @property {number[]} rows
 * @property {number[]} needs
 * @property {Record<number, Place>} places Of the equations that are in the editor.
 * @property {number[]} faulty
 */

/** @typedef {{ terminals: string[], rows: { name: string, sets: string[][], place: Place }[] }} Sets */
/**
 * The key of `absent` is an entry, or else its letters, or else empty.
 * @typedef {{ present: [string, string[]][], absent: Record<string, string[]> }} Reasons
 */
/** @typedef {{ origin: string[], items: string[], cells: Reasons[] }} RowReasons */

/** @typedef {[text: string, place: Place | null]} Word */
/** @typedef {{ lines: [indent: number, words: Word[]][], bytes: number }} Listing */
/** @typedef {[address: number, bytes: string, text: string, Place | null]} RomRow A label has no bytes. */

/**
 * The machine before an instruction. The stacks are in hexadecimal.
 * @typedef {object} Moment
 * @property {number | null} address
 * @property {string} instruction
 * @property {string} meaning
 * @property {[working: string, returning: string]} stacks
 * @property {[working: number, returning: number]} takes
 * @property {number} written
 * @property {number} read
 */
/**
 * @typedef {object} Run
 * @property {number} instructions
 * @property {boolean} finished
 * @property {string} ending
 * @property {string} output
 * @property {number} window The number of moments in a full window.
 * @property {number} first
 * @property {Moment[]} moments
 */

export {};
