// Reading a source's bytes in order, however the source hands them over.
import { fault } from './errors.js';

/** Where bytes come from. */
export interface Feed {
  /** Known only for a feed that can be read at any position. The others are read in order. */
  readonly size?: number;
  /** All of them, if they are the caller's own array, which it may change once `load` has returned. */
  readonly bytes?: Uint8Array;
  /**
   * The bytes from `position` on: at least one, or none at the end. A feed may put them at the start
   * of `room`, whose length says how many are wanted, or hand back an array of any length.
   */
  read(position: number, room: Uint8Array): Uint8Array | Promise<Uint8Array>;
  /** Says that no byte before `position` will be read again. */
  forget?(position: number): void;
  /** Never fails. */
  close?(): Promise<void>;
}

/** A feed that pays for each read fetches at least this much, so that small tensors share one. */
export const READ_AHEAD_BYTES = 2 ** 16;

export const NO_BYTES = new Uint8Array(0);

export function joinBytes(parts: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(parts.reduce((total, { length }) => total + length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}

/** Fails if a file is known to have fewer bytes than it needs. */
export function expectSize(size: number | undefined, needed: number): void {
  if (size !== undefined && size < needed) {
    fault('FORMAT', `the file is cut short: it has ${size} bytes, and needs ${needed}`);
  }
}

export class ByteReader {
  readonly feed: Feed;
  /** How many bytes there are in all, if the feed knows or something else has said. */
  readonly size: number | undefined;
  position: number;
  /** Bytes from `position` on that the feed has already given. */
  private ahead: Uint8Array = NO_BYTES;

  constructor(feed: Feed, { size = feed.size, position = 0 } = {}) {
    this.feed = feed;
    this.size = size;
    this.position = position;
  }

  private advance(count: number): void {
    this.ahead = this.ahead.subarray(count);
    this.position += count;
  }

  /** Fills as much of `room` as there are bytes for, and gives that part. */
  async fillSome(room: Uint8Array): Promise<Uint8Array> {
    let filled = 0;
    while (filled < room.length) {
      const rest = room.subarray(filled);
      if (this.ahead.length === 0) this.ahead = await this.feed.read(this.position, rest);
      const count = Math.min(this.ahead.length, rest.length);
      if (count === 0) break;
      if (this.ahead.buffer !== rest.buffer) rest.set(this.ahead.subarray(0, count));
      this.advance(count);
      filled += count;
    }
    return room.subarray(0, filled);
  }

  async fill(room: Uint8Array): Promise<Uint8Array> {
    const needed = this.position + room.length;
    await this.fillSome(room);
    expectSize(this.position, needed);
    return room;
  }

  /** The next `count` bytes. Memory is taken as they arrive, since `count` may be false. */
  async take(count: number): Promise<Uint8Array> {
    expectSize(this.size, this.position + count);
    const parts = [];
    for (let left = count; left > 0; left -= READ_AHEAD_BYTES) {
      parts.push(await this.fill(new Uint8Array(Math.min(left, READ_AHEAD_BYTES))));
    }
    return joinBytes(parts);
  }

  /** Up to `count` bytes, which stay to be read. */
  async peek(count: number): Promise<Uint8Array> {
    const bytes = await this.fillSome(new Uint8Array(count));
    this.position -= bytes.length;
    this.ahead = joinBytes([bytes, this.ahead]);
    return bytes;
  }

  async skip(count: number): Promise<void> {
    expectSize(this.size, this.position + count);
    if (this.feed.size !== undefined) return this.advance(count);
    const room = new Uint8Array(Math.min(count, READ_AHEAD_BYTES));
    for (let left = count; left > 0; left -= room.length) await this.fill(room.subarray(0, left));
  }

  async isAtEnd(): Promise<boolean> {
    return (await this.peek(1)).length === 0;
  }
}
