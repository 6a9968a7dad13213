// `npm test`, or `npm test -- pad` for the test files with that in their path.
import { run } from './lib/project.js';
import { ensureBuilt, ensureInstalled } from './lib/setup.js';
import { testCommand } from './lib/suites.js';

ensureBuilt();
ensureInstalled('demo/node');
run(testCommand(process.argv.slice(2)));
