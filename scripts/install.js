// Installs the packages of the folders named, or else of the whole project.
import { ensureInstalled } from './lib/setup.js';

const named = process.argv.slice(2);
for (const directory of named.length > 0 ? named : ['.', 'demo', 'tests/install']) {
  ensureInstalled(directory);
}
