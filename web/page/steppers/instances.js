// Reads the instances of an evaluation out of their rows of numbers.

/** @import { Evaluation } from "page/answers.js" */

const WIDTH = 8;

/** @type {Evaluation} */
export const NO_EVALUATION = { nodes: [], texts: [], rows: [], needs: [], places: {}, faulty: [] };

/** @param {Evaluation} evaluation */
export const indexes = ({ rows }) =>
  Array.from({ length: rows.length / WIDTH }, (_, index) => index);

/** @type {(evaluation: Evaluation, index: number) => number} */
export const nodeOf = ({ rows }, index) => rows[WIDTH * index];

/** @type {(evaluation: Evaluation, index: number) => string} */
export const nameOf = ({ rows, texts }, index) => texts[rows[WIDTH * index + 2]];

/** @type {(evaluation: Evaluation, index: number) => string} */
export const kindOf = ({ rows, texts }, index) => texts[rows[WIDTH * index + 3]];

/**
 * @param {Evaluation} evaluation
 * @param {number} index
 */
export function instance({ rows, texts, needs, places, faulty }, index) {
  const [node, first, ...own] = rows.slice(WIDTH * index, WIDTH * (index + 1));
  const [name, kind, value, equation, production, spellings] = own.map((it) => texts[it]);
  const reads = needs.slice(first, rows[WIDTH * (index + 1) + 1]);
  return {
    node,
    name,
    kind,
    value,
    equation,
    production,
    needs: reads,
    /** How the equation writes the instance, and then each of its needs. */
    spellings: spellings.split("\n"),
    place: places[index],
    faulty: faulty.includes(index),
  };
}
