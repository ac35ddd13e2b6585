// Scores and ranks candidates as the server does. It uses exact fractions, so that equal scores tie.

/**
 * @typedef {[bigint, bigint]} Fraction
 * @typedef {{ covered: Fraction, kept: Fraction, feasible: boolean, distance: number }} Candidate
 */

/**
 * @param {string} text
 * @returns {Fraction | undefined} The decimal, if it is a beta that the server accepts.
 */
export function parseBeta(text) {
  if (!/^(1000(\.0+)?|\d{1,3}(\.\d{1,30})?)$/.test(text)) return undefined;
  const [whole, decimals = ""] = text.split(".");
  return [BigInt(whole + decimals), 10n ** BigInt(decimals.length)];
}

/**
 * @param {Candidate} candidate
 * @param {Fraction} beta
 * @returns {Fraction}
 */
function fBeta({ covered: [a, b], kept: [c, d] }, [p, q]) {
  if (p === 0n) return [a, b];
  if (a === 0n || c === 0n) return [0n, 1n];
  return [(q * q + p * p) * a * c, p * p * a * d + q * q * c * b];
}

/**
 * Puts the feasible first, then the higher score, then the later execution.
 * @template {Candidate} T
 * @param {T[]} candidates
 * @param {Fraction} beta
 * @returns {(T & { score: number })[]}
 */
export function rank(candidates, beta) {
  return candidates
    .map((candidate) => ({ candidate, exact: fBeta(candidate, beta) }))
    .sort(
      (x, y) =>
        Number(y.candidate.feasible) - Number(x.candidate.feasible) ||
        Number(y.exact[0] * x.exact[1] - x.exact[0] * y.exact[1]) ||
        x.candidate.distance - y.candidate.distance,
    )
    .map(({ candidate, exact }) => ({ ...candidate, score: Number(exact[0]) / Number(exact[1]) }));
}
