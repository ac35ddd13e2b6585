import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";
import { postgresURL } from "./e2e/postgres.js";

const chromium = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => [join(folder, "chromium"), join(folder, "chromium-browser")])
  .find((path) => existsSync(path));
if (!chromium) throw new Error("The browser tests need chromium on PATH.");

// The Go tests try every page on both databases. A browser repeats only the work that leans most on the store.
const onBothDatabases = /\/(cases|contrast|engine|files|history|inbox|move|recovery|rules|worklist)\.spec\.js$/;

// The demo keeps to a store of its own.
const onTheDemo = readdirSync("e2e").filter(
  (name) => name.endsWith(".spec.js") && readFileSync(join("e2e", name), "utf8").includes('command: "demo"'),
);

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./e2e/build.js",
  fullyParallel: true,
  // By default two cores get one worker, which leaves them partly idle.
  workers: process.env.CI ? 2 : undefined,
  forbidOnly: Boolean(process.env.CI),
  timeout: 90_000,
  projects: [{ name: "sqlite" }, ...(postgresURL ? [{ name: "postgres", testMatch: onBothDatabases, testIgnore: onTheDemo }] : [])],
  reporter: "list",
  use: {
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromium, args: ["--disable-gpu", "--disable-quic"] },
  },
});
