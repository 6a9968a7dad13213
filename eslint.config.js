import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

export default defineConfig(
  globalIgnores(['**/dist/', '**/build/', 'coverage/', '**/test-results/']),
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser, gc: 'readonly' } },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['**/*.{ts,tsx}'], extends: [ts.configs.recommended] },
  {
    files: ['js/**/*.ts', 'bindings/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  {
    files: ['js/**/*.ts'],
    rules: { 'max-lines-per-function': ['error', { max: 80, skipBlankLines: true }] },
  },
  {
    // js/base and js/async hold no state, so a subpath may bundle copies of them.
    files: ['js/{async,adapters,io,worker,workerd,generate}/**/*.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '\\.\\./(bindings|nodes|input|core|api|collate|batcher)/',
              allowTypeImports: true,
              message: "Import from '../index.js', or the subpath bundles an arena of its own.",
            },
          ],
        },
      ],
    },
  },
);
