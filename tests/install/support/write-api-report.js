// `npm run api-report`: accepts a change to the public surface.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { entryNames, extractReport, reportPath } from './api-report.js';

for (const name of entryNames) {
  mkdirSync(dirname(reportPath(name)), { recursive: true });
  writeFileSync(reportPath(name), extractReport(name));
}
