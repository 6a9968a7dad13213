// The helpers that every suite shares.
export { ARRAY_OF, arrayFromBytes, DTYPES, numel } from './dtypes.js';
export { checkEach } from './each.js';
export { failsWith } from './errors.js';
export { live, scopedTest, test } from './leaks.js';
export { PROPERTY_RUNS, seededRandom } from './random.js';
export { bytesOf, nodesOf, snapshot } from './snapshot.js';
