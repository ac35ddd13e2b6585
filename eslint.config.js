import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["test-results/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  // A test names a fixture "_" if it needs only its effect.
  { files: ["e2e/**"], rules: { "no-unused-vars": ["error", { argsIgnorePattern: "^_$" }] } },
  { files: ["web/**"], languageOptions: { globals: globals.browser } },
  // Tests run in Node, and send some functions to the page.
  { ignores: ["web/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
