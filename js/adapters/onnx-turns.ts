// ONNX Runtime Web has one wasm instance for all its sessions. A run that starts while another is
// under way throws "Session already started" or corrupts the instance, so runs take turns.
import { isNative } from './onnx-runtime.js';
import type { OnnxRuntime } from './onnx-types.js';

/** The runs of one runtime. Every copy of the adapter reads this, so its layout must not change. */
interface Line {
  isTaken: boolean;
  /** What starts each waiting run, oldest first. */
  waiting: Set<() => void>;
}

/** Does `work` once no other run is under way, unless `signal` aborts before that. */
export type InTurn = <T>(work: () => Promise<T>, signal: AbortSignal | undefined) => Promise<T>;

const LINES = Symbol.for('tensordict-wasm.onnxLines');

/** A runtime is known by its Tensor class, since `import` and `require` give different modules. */
function lineOf(ort: OnnxRuntime<unknown>): Line {
  const shared = globalThis as { [LINES]?: WeakMap<object, Line> };
  shared[LINES] ??= new WeakMap();
  const line = shared[LINES].get(ort.Tensor) ?? { isTaken: false, waiting: new Set() };
  shared[LINES].set(ort.Tensor, line);
  return line;
}

/** Resolves to whether the turn came before an abort did. */
function waitIn(line: Line, signal: AbortSignal | undefined): Promise<boolean> {
  return new Promise((resolve) => {
    function start(): void {
      signal?.removeEventListener('abort', leave);
      resolve(true);
    }
    function leave(): void {
      line.waiting.delete(start);
      resolve(false);
    }
    line.waiting.add(start);
    signal?.addEventListener('abort', leave, { once: true });
  });
}

function passTurnOn(line: Line): void {
  const [startNext] = line.waiting;
  line.isTaken = line.waiting.delete(startNext);
  if (line.isTaken) startNext();
}

export function turnsOf(ort: OnnxRuntime<unknown>): InTurn {
  if (isNative(ort)) return (work) => work();

  const line = lineOf(ort);
  return async (work, signal) => {
    if (line.isTaken && !(await waitIn(line, signal))) throw signal?.reason;
    line.isTaken = true;
    try {
      signal?.throwIfAborted();
      return await work();
    } finally {
      passTurnOn(line);
    }
  };
}
