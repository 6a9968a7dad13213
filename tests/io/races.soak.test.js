// Saves, loads and writes run against each other. The seed fixes each racer's steps, and the system
// how they interleave. PROPERTY_SEED and PROPERTY_RUNS explore further.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { PROPERTY_RUNS, test } from '../support/index.js';
import { assertWhole, makeVersion, NAMES, race } from './racer.js';
import { fixture, newFolder, saveMade } from './support.js';

const { seed, numRuns: steps } = PROPERTY_RUNS;

async function raceInProcess(...args) {
  const program = `
    import { race } from '${new URL('racer.js', import.meta.url)}';
    console.log(JSON.stringify(await race(...${JSON.stringify(args)})));`;
  const command = ['--input-type=module', '-e', program];
  const { stdout } = await promisify(execFile)(process.execPath, command, { cwd: fixture('') });
  return JSON.parse(stdout);
}

for (const [where, start] of Object.entries({
  'one process': race,
  'three processes': raceInProcess,
})) {
  test(`in ${where}, each load is one whole version, and no stranger is removed`, async () => {
    const folder = newFolder();
    for (const name of NAMES) await saveMade(() => makeVersion(1, 0), join(folder, name));
    const racers = [0, 1, 2].map((racer) => start(folder, 3 * seed + racer, steps));
    const strangers = (await Promise.all(racers)).flat();

    for (const name of NAMES) await assertWhole(join(folder, name));
    const files = fs.readdirSync(folder, { recursive: true }).map((path) => basename(path));
    assert.ok(strangers.length > 0);
    assert.deepEqual(
      strangers.filter((name) => !files.includes(name)),
      [],
    );
    assert.deepEqual(
      files.filter((name) => /^run.*\.partial$/.test(name)),
      [],
    );
  });
}
