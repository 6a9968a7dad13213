// A folder of js/ stays small enough to take in at a glance.
import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { findFiles } from '../../scripts/lib/project.js';

const MOST_FILES = 24;

test(`no folder of js/ has more than ${MOST_FILES} files`, () => {
  const folders = findFiles('js', /\.ts$/).map(dirname);
  assert.notEqual(folders.length, 0);
  const sizeOf = (folder) => folders.filter((each) => each === folder).length;
  const crowded = [...new Set(folders)].filter((folder) => sizeOf(folder) > MOST_FILES);
  assert.deepEqual(crowded, [], `Give these folders subfolders: ${crowded.join(', ')}`);
});
