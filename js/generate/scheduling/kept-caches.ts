// The caches of recent prompts and answers, from which later prompts start.
//
// They form a tree of blocks, so that a prefix that many texts share is kept once. A block holds
// the cache of a few tokens, and continues its parent from the parent's end or from inside it.
// Blocks are copies in main memory, and hold nothing on the GPU.
import { lengthOf, type Cache, type Model, type Row } from '../model.js';
import { commonLength } from '../requests/ids.js';

/** The most tokens in a block. A text that leaves a block midway keeps the rest of it alive. */
const BLOCK = 64;
/** Each block also takes objects of its own, which would outweigh the caches of a tiny model. */
const BYTES_FOR_EACH_BLOCK = 2 ** 17;
const BLOCKS_IN_ANY_CASE = 1024;

interface Block {
  /** The place of its first token in the text. */
  start: number;
  ids: number[];
  cache: Cache;
  bytes: number;
  /** The length of the prompt that it was made with, on which some models' caches depend. */
  promptLength: number;
  children: Branches;
  /** Where it is listed: its parent's children, or the roots. */
  siblings: Branches;
}

/** Blocks by their start and their first id. */
type Branches = Map<string, Block>;

const keyOf = (start: number, id: number): string => `${start}:${id}`;

export class KeptCaches {
  private readonly roots: Branches = new Map();
  /** The least recently used first. A block comes before its parent, so the first has no child. */
  private readonly byAge = new Set<Block>();
  private readonly mostBlocks: number;
  private bytes = 0;

  constructor(
    private readonly model: Model,
    private readonly maxBytes: number,
  ) {
    this.mostBlocks = Math.max(BLOCKS_IN_ANY_CASE, maxBytes / BYTES_FOR_EACH_BLOCK);
  }

  /** How many of the first `ids` are kept. */
  keptLength(ids: readonly number[]): number {
    return this.find(ids).length;
  }

  /** A copy of the cache of the longest kept prefix of `ids`, if there is one. */
  async take(ids: readonly number[]): Promise<Cache | undefined> {
    for (const block of this.find(ids).path) {
      if (await this.model.canResume(block.promptLength)) continue;
      this.drop(block);
      break;
    }
    const { path, length } = this.find(ids);
    if (length === 0) return undefined;
    this.touch(path);
    const parts = path.map(({ cache, start }, at) => {
      const end = path[at + 1]?.start ?? length;
      return { cache, length: end - start };
    });
    return this.model.concat(parts);
  }

  /** Keeps what is new of a row that has read `ids`, or as much of its start as there is room for. */
  async keep(row: Row, ids: readonly number[], promptLength: number): Promise<void> {
    const { model } = this;
    if (promptLength > model.longestResumable) return;
    const wanted = ids.slice(0, Math.min(lengthOf(row), model.longestResumable));
    const { path, length: start } = this.find(wanted);
    this.touch(path);

    const tokenBytes = model.bytesPerToken(row.cache);
    const freeBytes = this.maxBytes - path.reduce((sum, { bytes }) => sum + bytes, 0);
    const room = Math.min(
      freeBytes / tokenBytes,
      Math.floor(this.mostBlocks - path.length) * BLOCK,
    );
    const end = Math.min(wanted.length, start + Math.floor(room));
    if (end <= start) return;
    const count = Math.ceil((end - start) / BLOCK);
    this.makeRoom((end - start) * tokenBytes, count);

    const bounds = Array.from({ length: count + 1 }, (_, at) => Math.min(start + at * BLOCK, end));
    for (const [at, cache] of (await model.split(row, bounds)).entries()) {
      const own = wanted.slice(bounds[at], bounds[at + 1]);
      const block: Block = {
        start: bounds[at],
        ids: own,
        cache,
        bytes: own.length * tokenBytes,
        promptLength,
        children: new Map(),
        siblings: path.at(-1)?.children ?? this.roots,
      };
      block.siblings.set(keyOf(block.start, own[0]), block);
      this.bytes += block.bytes;
      path.push(block);
    }
    this.touch(path);
  }

  clear(): void {
    for (const block of this.roots.values()) this.drop(block);
  }

  /** The blocks that hold the longest kept prefix of `ids`, and its length. */
  private find(ids: readonly number[]): { path: Block[]; length: number } {
    const path: Block[] = [];
    let length = 0;
    let block = this.roots.get(keyOf(0, ids[0]));
    while (block) {
      path.push(block);
      length += commonLength(block.ids, ids.slice(length, length + BLOCK));
      block = block.children.get(keyOf(length, ids[length]));
    }
    return { path, length };
  }

  private touch(path: Block[]): void {
    for (const block of [...path].reverse()) {
      this.byAge.delete(block);
      this.byAge.add(block);
    }
  }

  private makeRoom(bytes: number, blocks: number): void {
    for (const oldest of this.byAge) {
      if (this.bytes + bytes <= this.maxBytes && this.byAge.size + blocks <= this.mostBlocks)
        return;
      this.drop(oldest);
    }
  }

  /** Drops a block, and all that continue it. */
  private drop(first: Block): void {
    const blocks = [first];
    for (const block of blocks) {
      for (const child of block.children.values()) blocks.push(child);
      block.siblings.delete(keyOf(block.start, block.ids[0]));
      this.byAge.delete(block);
      this.bytes -= block.bytes;
    }
  }
}
