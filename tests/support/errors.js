// Matchers for the library's errors.
import assert from 'node:assert/strict';
import { TensorDictError } from 'tensordict-wasm';

/**
 * For `assert.throws` and `assert.rejects`: a TensorDictError with this code (or one of these
 * codes), whose message holds each string and matches each RegExp in `mentions`.
 */
export function failsWith(code, ...mentions) {
  return (error) => {
    assert.ok(error instanceof TensorDictError, error);
    assert.ok(
      [code].flat().includes(error.code),
      `expected ${code}, got ${error.code}: ${error.message}`,
    );
    for (const mention of mentions) {
      const found =
        mention instanceof RegExp ? mention.test(error.message) : error.message.includes(mention);
      assert.ok(found, `expected ${mention} in: ${error.message}`);
    }
    return true;
  };
}
