import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Builds the binary once for the whole run, and returns the function that removes it. */
export default function build() {
  const folder = mkdtempSync(join(tmpdir(), "backstitch-e2e-"));
  const binary = join(folder, "backstitch");
  execFileSync("go", ["build", "-o", binary, "./cmd/backstitch"], {
    cwd: new URL("..", import.meta.url),
    stdio: "inherit",
  });
  process.env.E2E_BINARY = binary;
  return () => rmSync(folder, { recursive: true });
}
