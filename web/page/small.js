// Small functions on numbers and words.

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(text: string, most: number) => string} */
export function clipped(text, most) {
  if (text.length <= most) return text;
  return `${text.slice(0, most - 1).replace(/\p{Surrogate}$/u, "")}…`;
}

/**
 * The first index that passes a test, of which all later ones pass too.
 * @type {(count: number, passes: (index: number) => boolean) => number}
 */
export function search(count, passes) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * A link may hold anything, so what it chooses is checked.
 * @type {<T extends string>(choices: readonly T[], wanted: string) => T}
 */
export const among = (choices, wanted) => choices.find((it) => it === wanted) ?? choices[0];
