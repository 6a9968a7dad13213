// `npm start`: runs the Node example from the caller's directory, so relative paths mean the same.
import { join } from 'node:path';
import { root, run } from './lib/project.js';
import { ensureBuilt, ensureInstalled } from './lib/setup.js';

ensureBuilt();
ensureInstalled('demo/node');
run([process.execPath, join(root, 'demo/node/pad-lines.js'), ...process.argv.slice(2)], {
  cwd: process.env.INIT_CWD ?? process.cwd(),
});
