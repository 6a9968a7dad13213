// npm runs this to build the package when it is packed, or installed from a git URL or a folder.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './lib/project.js';
import { ensureInstalled } from './lib/setup.js';

// For a folder, npm installs none of the build's tools.
if (!existsSync(join(root, 'node_modules'))) ensureInstalled('.');
await import('./build.js');
