// What the workloads need of their surroundings, in Node.
import { readFile } from 'node:fs/promises';
import { createCanvas, GlobalFonts } from '@napi-rs/canvas';
import * as ort from 'onnxruntime-web';
import { FILES } from './workloads.js';

const read = (path) => readFile(new URL(path, import.meta.url));

ort.env.wasm.numThreads = 1;
GlobalFonts.register(await read(FILES.font), 'Sample');

export const host = { ort, read, createCanvas };
