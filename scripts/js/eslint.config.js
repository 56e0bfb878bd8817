import js from "@eslint/js";
import globals from "globals";

// tsc decides which of the page's and Node's globals a file may really use.
export default [js.configs.recommended, { languageOptions: { globals: { ...globals.browser, ...globals.node } } }];
