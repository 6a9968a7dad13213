// Preloaded into each test process by coverage.js. It swaps in the instrumented wasm module and
// saves its counters as an LLVM raw profile, because Emscripten has no profiling runtime to do so.
import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const { TD_INSTRUMENTED_WASM = '', TD_PROFILE_DIRECTORY = '' } = process.env;

// From LLVM's InstrProfData.inc, for a 32-bit target.
const magic = 0xff6c70726f665281n;
const version = 10;
const recordBytes = 48;
const counterBytes = 8;
const lastValueKind = 2;

/** @param {WebAssembly.Exports} exports */
function saveProfile(exports) {
  const { buffer } = /** @type {WebAssembly.Memory} */ (exports.memory);
  const [records, counters, names] = ['data', 'cnts', 'names'].map((section) => {
    const start = Number(exports[`__start___llvm_prf_${section}`]);
    return new Uint8Array(buffer, start, Number(exports[`__stop___llvm_prf_${section}`]) - start);
  });
  const header = {
    magic,
    version,
    binaryIdBytes: 0,
    recordCount: records.length / recordBytes,
    paddingBeforeCounters: 0,
    counterCount: counters.length / counterBytes,
    paddingAfterCounters: 0,
    bitmapBytes: 0,
    paddingAfterBitmap: 0,
    nameBytes: names.length,
    countersOffset: (counters.byteOffset - records.byteOffset) >>> 0,
    bitmapOffset: 0,
    namesAddress: names.byteOffset,
    vtableCount: 0,
    vtableNameBytes: 0,
    lastValueKind,
  };
  const fields = new Uint8Array(BigUint64Array.from(Object.values(header), BigInt).buffer);
  const padding = new Uint8Array(-names.length & 7);
  const profile = Buffer.concat([fields, records, counters, names, padding]);
  writeFileSync(join(TD_PROFILE_DIRECTORY, `${randomUUID()}.profraw`), profile);
}

/** @type {WebAssembly.Instance | undefined} */
let current;
const saveCurrent = () => current && saveProfile(current.exports);
process.on('exit', saveCurrent);

const { Instance, Module } = WebAssembly;
WebAssembly.Instance = new Proxy(Instance, {
  construct() {
    // memory.release() drops an instance for a new one.
    saveCurrent();
    current = new Instance(new Module(readFileSync(TD_INSTRUMENTED_WASM)));
    return current;
  },
});
