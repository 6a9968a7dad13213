// `npm run transcribe`: prints the words that are spoken in recordings.
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import * as ort from 'onnxruntime-node';
import { readModelFile } from './model.js';
import { readRecording } from './recording.js';
import { loadTranscriber, SAMPLE_RATE } from './transcriber.js';

const USAGE = `Usage: npm run transcribe -- [--language en] [recording ...]

A recording is a WAV, MP3, FLAC, Ogg or other sound file. The default is a built-in sample.

  --language  the code of the language that is spoken. By default, the model finds it out.`;

const SAMPLE = fileURLToPath(new URL('sample.mp3', import.meta.url));

/** @param {string} line Replaces the last such line. Only a terminal shows it. */
function showStatus(line) {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line}`);
}

/** @param {string} problem */
function report(problem) {
  showStatus('');
  console.error(`transcribe: ${problem}`);
  process.exitCode = 1;
}

/**
 * Reads each file when its turn comes. One that cannot be read does not stop the others.
 * @param {string[]} paths
 */
async function* recordingsAt(paths) {
  for (const name of paths) {
    const samples = await readRecording(name, SAMPLE_RATE).catch((error) =>
      report(`cannot read ${name}: ${error.message}`),
    );
    if (!samples) continue;
    yield { name, samples };
    samples.dispose();
  }
}

/** @param {import('./transcriber.js').Progress} progress */
function showProgress({ seconds, totalSeconds }) {
  showStatus(`${Math.round(seconds)} of ${Math.round(totalSeconds)} seconds`);
}

async function main() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { language: { type: 'string' }, help: { type: 'boolean' } },
  });
  if (values.help) return console.log(USAGE);
  const paths = positionals.length > 0 ? positionals : [SAMPLE];
  const transcribe = await loadTranscriber(ort, readModelFile, { language: values.language });

  showStatus('Listening…');
  for await (const { name, text } of transcribe(recordingsAt(paths), showProgress)) {
    showStatus('');
    if (paths.length > 1) console.log(`${name}:\n${text}\n`);
    else console.log(text);
  }
}

main().catch((error) => report(error.message));
