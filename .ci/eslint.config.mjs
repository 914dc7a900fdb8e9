import js from "@eslint/js";
import globals from "globals";

const NOT_IN_IOS_16 = ["toSorted", "toReversed", "toSpliced", "groupBy", "withResolvers", "showPopover"];

export default [
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, globals: { ...globals.browser, ...globals.audioWorklet } },
    rules: {
      "no-shadow": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-restricted-properties": [
        "error",
        { property: "innerHTML", message: "Users' text must stay text." },
        ...NOT_IN_IOS_16.map((property) => ({ property, message: "iOS 16.0 does not have it." })),
      ],
    },
  },
  { files: ["**/*.test.js"], languageOptions: { ecmaVersion: "latest", globals: globals.node } },
];
