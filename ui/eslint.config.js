// Run from the repository's root, so that one configuration reaches the k6 scripts too.
import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  {
    files: ["ui/src/**/*.js"],
    languageOptions: { globals: { ...globals.browser, L: "readonly" } },
    rules: {
      "no-restricted-properties": [
        "error",
        ...markup.map((property) => ({ property, message: "Names are untrusted: build nodes with h()." })),
      ],
      // The service joins a phone's page into one file line by line: see src/api/routes/pages/one_file.rs.
      "no-restricted-syntax": [
        "error",
        { selector: "TemplateElement[value.raw=/\\n/]", message: "Keep a text on one line." },
      ],
    },
  },
  { files: ["ui/*.js", "ui/bench/*.js"], languageOptions: { globals: globals.node } },
  // Tests pass functions to the page.
  { files: ["ui/test/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["loadtest/**/*.js"],
    languageOptions: {
      globals: { __ENV: "readonly", __VU: "readonly", __ITER: "readonly", open: "readonly", console: "readonly" },
    },
  },
];
