// Runs a table of cases inside one test, which is far quicker than a test for each.
import assert from 'node:assert/strict';
import { scope } from 'tensordict-wasm';
import { live } from './leaks.js';

const FAILURES_SHOWN = 4;

/** Checks each case in a scope of its own, then fails once, naming the cases that failed. */
export function checkEach(cases, check, label = JSON.stringify) {
  assert.ok(cases.length > 0, 'no cases');
  const failures = [];
  for (const item of cases) {
    const before = live();
    try {
      scope(() => {
        check(item);
      });
      assert.deepEqual(live(), before, 'the case leaked');
    } catch (error) {
      failures.push({ item, error });
    }
  }
  if (failures.length === 0) return;
  const shown = failures
    .slice(0, FAILURES_SHOWN)
    .map(({ item, error }) => `${label(item)}: ${error.message}`);
  const message = [`${failures.length} of ${cases.length} cases failed`, ...shown].join('\n');
  throw new Error(message, { cause: failures[0].error });
}
