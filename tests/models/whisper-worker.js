// The worker that whisper.test.js starts in Chromium. It turns a sound file's bytes into text.
import * as ort from 'onnxruntime-web/wasm';
import decode from 'audio-decode';
import { prepareAudio } from 'tensordict-wasm';
import { loadTranscriber, SAMPLE_RATE } from '../../demo/transcribe/transcriber.js';

ort.env.wasm.numThreads = 1;
ort.env.wasm.wasmPaths = { wasm: '/ort.wasm' };

const read = async (name) => new Uint8Array(await (await fetch(`/${name}`)).arrayBuffer());

async function textOf(name) {
  const transcribe = await loadTranscriber(ort, read);
  const samples = prepareAudio(await decode(await read(name)), { sampleRate: SAMPLE_RATE });
  const { value } = await transcribe([{ name, samples }]).next();
  return value.text;
}

onmessage = ({ data }) => textOf(data).then(postMessage, reportError);
