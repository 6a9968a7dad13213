// Prints what a decoder with a float16 cache gives, with shared steps and a reused prefix.
import { fileURLToPath } from 'node:url';
import * as ort from 'onnxruntime-node';
import { createDecoder } from 'tensordict-wasm/generate';

const path = fileURLToPath(new URL('fixtures/decoders/float16.onnx', import.meta.url));
const decoder = createDecoder(ort, await ort.InferenceSession.create(path));
const jobs = JSON.parse(process.argv[2]);
const results = await Promise.all(jobs.map((job) => decoder.generate(job.prompt, job.options)));
const { batched, reusedTokens } = decoder.stats();
console.log(
  JSON.stringify({ answers: results.map(({ tokens }) => tokens), batched, reusedTokens }),
);
