import { isInteger, LosslessNumber, parse as parseLossless, stringify as stringifyLossless } from "lossless-json";

/** @typedef {Record<string, any>} Values */

/**
 * Parses JSON. A number that JavaScript would not write back digit for digit becomes a
 * bigint if it is an integer, and a LosslessNumber if not.
 * @param {string} text
 * @returns {any}
 */
export function parse(text) {
  return parseLossless(text, null, (digits) => {
    const number = Number(digits);
    if (isInteger(digits)) return Number.isSafeInteger(number) ? number : BigInt(digits);
    return String(number) === digits ? number : new LosslessNumber(digits);
  });
}

/** @param {unknown} value Undefined is written as null. */
export function stringify(value) {
  return stringifyLossless(value) ?? "null";
}
