// Watching and limiting linear memory, and starting the module by hand.
import { MAX_LINEAR_BYTES } from '../../bindings/generated/abi.js';
import { sweepAtoms } from '../../bindings/atoms.js';
import * as calls from '../../bindings/generated/calls.js';
import { dropInstance, isOwnModule, slots, useModule } from '../../bindings/instance.js';
import { fail, refuse } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import { readByteCount, readOptions } from '../base/arguments.js';

/** How much memory is in use, as `memory.stats()` gives it. */
export interface MemoryStats {
  /** The bytes of tensor storage that are in use. */
  liveBytes: number;
  /** The most that `liveBytes` has been since the last `memory.resetPeak()`. */
  peakLiveBytes: number;
  /** The size of the real `WebAssembly.Memory`. Only `memory.release()` brings it down. */
  linearBytes: number;
  /** The number of tensors, containers and non-tensors that are alive, entries included. */
  liveNodes: number;
}

/** One piece of linear memory that is in use, as `memory.blocks()` gives it. */
export interface MemoryBlock {
  /** A number that stays with a block of tensor storage when it moves or grows. */
  id: number;
  /** Where the block starts in linear memory, in bytes. */
  offset: number;
  /** The size of the block in bytes. */
  byteLength: number;
  /** Says whether the block holds a tensor's elements, or bookkeeping such as shapes and keys. */
  kind: 'tensor' | 'metadata';
  /** Says whether a `borrow` is holding the block in place. */
  lent: boolean;
}

let maxBytes = MAX_LINEAR_BYTES;

function stats(): MemoryStats {
  // The first view made after a growth may add a page, which `linearBytes` has to include.
  slots();
  return calls.memoryStats();
}

/**
 * The functions that watch and limit linear memory, in which all the tensors of this thread live.
 *
 * @example
 * const t = zeros([1024]);
 * console.log(memory.stats().liveBytes); // 4096
 * t.dispose();
 * console.log(memory.stats().liveBytes); // 0
 */
export const memory = {
  /**
   * Reports how much memory is in use.
   *
   * @example
   * const t = zeros([256]);
   * console.log(memory.stats());
   * // { liveBytes: 1024, peakLiveBytes: 1024, linearBytes: …, liveNodes: 1 }
   * t.dispose();
   */
  stats,

  /**
   * Caps the size of linear memory at `maxBytes` from now on. A call that would need more throws
   * `OUT_OF_MEMORY`. A cap below the present `linearBytes` throws, and `Infinity` lifts the cap.
   *
   * @example
   * memory.configure({ maxBytes: 16 * 2 ** 20 });
   * try {
   *   zeros([4096, 4096]);
   * } catch (error) {
   *   console.log(error instanceof TensorDictError && error.code); // OUT_OF_MEMORY
   * }
   */
  configure(options: { maxBytes?: number }): void {
    const op = 'memory.configure';
    const { maxBytes: given = maxBytes } = readOptions(op, options, ['maxBytes']);
    const bytes = given === Infinity ? MAX_LINEAR_BYTES : readByteCount(op, 'maxBytes', given);
    checked(op, calls.memoryCap(bytes));
    maxBytes = bytes;
  },

  /**
   * Makes sure that `bytes` are free in one piece, and grows linear memory now if that is needed.
   *
   * @example
   * memory.reserve(8 * 2 ** 20);
   * console.log(memory.stats().linearBytes >= 8 * 2 ** 20); // true
   */
  reserve(bytes: number): void {
    const op = 'memory.reserve';
    checked(op, calls.memoryReserve(readByteCount(op, 'bytes', bytes)));
  },

  /**
   * Sets `peakLiveBytes` to the present `liveBytes`, so that you can measure the peak of what
   * follows.
   *
   * @example
   * zeros([1024]).dispose();
   * console.log(memory.stats().peakLiveBytes); // 4096
   * memory.resetPeak();
   * console.log(memory.stats().peakLiveBytes); // 0
   */
  resetPeak(): void {
    calls.memoryResetPeak();
  },

  /**
   * Lists the blocks of linear memory that are in use, in order of address. The space between them
   * is free.
   *
   * @example
   * const t = zeros([1024]);
   * const blocks = memory.blocks().filter((block) => block.kind === 'tensor');
   * console.log(blocks.map((block) => block.byteLength)); // [4096]
   * t.dispose();
   */
  blocks(): MemoryBlock[] {
    const blocks: MemoryBlock[] = [];
    let block = calls.memoryNextBlock(0);
    for (; block.cursor !== 0; block = calls.memoryNextBlock(block.cursor)) {
      const { id, offset, bytes, isMetadata, isLent } = block;
      blocks.push({
        id,
        offset,
        byteLength: bytes,
        kind: isMetadata ? 'metadata' : 'tensor',
        lent: isLent,
      });
    }
    return blocks;
  },

  /**
   * Hands linear memory back to the system if no tensor or container is alive, and says whether it
   * did. The package can still be used afterwards.
   *
   * @example
   * const t = zeros([1024]);
   * console.log(memory.release()); // false
   * t.dispose();
   * console.log(memory.release()); // true
   */
  release(): boolean {
    if (stats().liveNodes > 0) return false;
    sweepAtoms();
    dropInstance();
    calls.memoryCap(maxBytes);
    return true;
  },
};

/**
 * Gives the package its WebAssembly module already compiled, for hosts that forbid compiling bytes
 * at run time. Have the host compile `tensordict-wasm/tensordict.wasm`, and call this before
 * anything else. Other hosts need not call it at all.
 *
 * @example
 * import { readFileSync } from 'node:fs';
 * import { init, ones } from 'tensordict-wasm';
 *
 * const file = new URL(import.meta.resolve('tensordict-wasm/tensordict.wasm'));
 * init(await WebAssembly.compile(readFileSync(file)));
 * console.log(ones([2]).toList()); // [1, 1]
 */
export function init(module: object): void {
  if (!(module instanceof WebAssembly.Module))
    refuse('init', 'module', 'a WebAssembly.Module', module);
  if (!isOwnModule(module)) {
    fail('init', 'ARGUMENT', 'the module is not the tensordict.wasm of this build of the package');
  }
  useModule(module);
}
