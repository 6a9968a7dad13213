// The checks with the real runtimes, on ONNX Runtime's native build for Node.
import { test } from 'node:test';
import * as ort from 'onnxruntime-node';
import { CHECK_NAMES, runCheck } from './checks.js';
import { host } from './node-host.js';

for (const name of CHECK_NAMES) test(name, () => runCheck(name, { ...host, ort }));
