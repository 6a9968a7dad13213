// The checks with the real runtimes, in Node.
import { test } from 'node:test';
import { CHECK_NAMES, runCheck } from './checks.js';
import { host } from './node-host.js';

for (const name of CHECK_NAMES) test(name, () => runCheck(name, host));
