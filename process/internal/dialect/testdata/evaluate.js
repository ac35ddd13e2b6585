// Reads trials as JSON, and writes what feelin makes of each: true, false, or null if it fails or gives anything else.
import { readFileSync } from "node:fs";
import { evaluate } from "feelin";

/** @param {{source: string, variables: Record<string, unknown>}} trial */
function answer({ source, variables }) {
  try {
    const { value } = evaluate(source, variables);
    return typeof value === "boolean" ? value : null;
  } catch {
    return null;
  }
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(answer)));
