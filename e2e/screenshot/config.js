import { defineConfig } from "@playwright/test";
import config from "../../playwright.config.js";

// Takes the README's picture with the browser and the server that the tests use.
export default defineConfig(config, {
  testDir: ".",
  testMatch: "incident.js",
  globalSetup: "../build.js",
  outputDir: "../../test-results/screenshot",
});
