// `npm run fixtures`: has Python write the files that tests/io loads.
import { mkdirSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { python } from '../../scripts/lib/python.js';

const folder = fileURLToPath(new URL('../io/fixtures/python', import.meta.url));
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
python([fileURLToPath(new URL('python/write.py', import.meta.url)), folder]);
