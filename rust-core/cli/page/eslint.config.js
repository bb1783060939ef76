import js from "@eslint/js";
import globals from "globals";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  { ignores: ["vendor", "build"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "max-len": ["error", { code: 100 }],
      "no-restricted-properties": ["error", ...MARKUP.map((property) => ({ property }))],
      "prefer-const": "error",
    },
  },
  { files: ["test/**"], languageOptions: { globals: globals.node } },
];
