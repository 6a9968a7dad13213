// The example, run as a user runs it. tests/models compares its tokens with Python's.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { readText } from '../../scripts/lib/project.js';
import { ensureWhisper } from './model.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), 'transcribe-'));
before(ensureWhisper);
after(() => rmSync(cwd, { recursive: true }));

const run = (...args) =>
  spawnSync(process.execPath, [here('main.js'), ...args], { encoding: 'utf8', cwd });
const sox = (args) => execFileSync('sox', ['-V1', '-R', ...args.split(' ')], { cwd });

test('with no arguments it transcribes the sample, and prints what the guide shows', () => {
  const { status, stdout, stderr } = run();
  assert.equal(status, 0, stderr);
  const [, shown] = readText(here('../../docs/transcribing.md')).match(/```text\n(.*?)```/s);
  assert.equal(stdout, shown);
});

test('any rate, channels and format give the words, and silence and noise give none', () => {
  const words = 'Thank you very much.';
  execFileSync('espeak-ng', ['-v', 'en-us', '-s', '140', '-w', 'spoken.wav', words], { cwd });
  sox('spoken.wav -r 8000 phone.wav');
  sox('spoken.wav -r 96000 -e float -b 32 studio.wav remix 0 0 0 0 0 1');
  sox('spoken.wav -r 44100 -c 2 stereo.flac');
  sox('-n -r 16000 -b 16 silence.wav trim 0 5');
  sox('-n -r 16000 -b 16 noise.wav synth 5 pinknoise vol 0.1');
  const expected = {
    'phone.wav': words,
    'silence.wav': '',
    'studio.wav': words,
    'noise.wav': '',
    'stereo.flac': words,
  };
  const { status, stdout, stderr } = run('--language', 'en', ...Object.keys(expected));
  assert.equal(status, 0, stderr);
  const blocks = Object.entries(expected).map(([name, text]) => `${name}:\n${text}\n\n`);
  assert.equal(stdout, blocks.join(''));
});

test('a file that cannot be read gets one line with the cause, and the others go on', () => {
  writeFileSync(join(cwd, 'empty.wav'), '');
  writeFileSync(join(cwd, 'notes.mp3'), 'These are only notes.');
  mkdirSync(join(cwd, 'folder'));
  sox('-n -r 16000 -b 16 header.wav trim 0 0');
  sox('-n -r 500 -b 16 slow.wav trim 0 1');
  const causes = {
    'missing.wav': /no such file/,
    'empty.wav': /is empty/,
    'notes.mp3': /not in a known sound format/,
    folder: /directory/,
    'header.wav': /no sound/,
    'slow.wav': /sample rate to be from 1000 to 384000 Hz, got 500/,
  };
  const { status, stdout, stderr } = run(...Object.keys(causes), here('sample.mp3'));
  assert.equal(status, 1);
  assert.match(stdout, /^.*sample\.mp3:\n.*morning train.*\n\n$/);
  const lines = stderr.trimEnd().split('\n');
  assert.equal(lines.length, Object.keys(causes).length, stderr);
  for (const [at, [name, cause]] of Object.entries(causes).entries()) {
    assert.ok(lines[at].startsWith(`transcribe: cannot read ${name}: `), lines[at]);
    assert.match(lines[at], cause);
  }
});

test('a wrong option gets one line that names it', () => {
  for (const [args, message] of [
    [['--language', 'english'], /^transcribe: there is no language "english"; .* en .*\n$/],
    [['--fast'], /^transcribe: Unknown option '--fast'.*\n$/],
  ]) {
    const { status, stderr } = run(...args);
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
});
