// Lines and their vectors, as the rows of one dict that grows in place.

import { nonTensorStack, scope, TensorDict, zeros, type Tensor } from 'tensordict-wasm';
import { toBytes } from 'tensordict-wasm/io';

/** The size of the model's vectors. */
export const WIDTH = 384;

export interface Embedded {
  text: string;
  vector: Float32Array;
}

export interface Match {
  text: string;
  /** The cosine of the line's vector and the query's, so at most 1. */
  score: number;
}

/** Lines, and their vectors end to end. */
export interface Rows {
  text: string[];
  vectors: Float32Array;
}

export function vectorAt({ vectors }: Rows, place: number): Float32Array {
  return vectors.subarray(place * WIDTH, (place + 1) * WIDTH);
}

export function toRows(lines: Embedded[]): Rows {
  const vectors = new Float32Array(lines.length * WIDTH);
  lines.forEach(({ vector }, place) => vectors.set(vector, place * WIDTH));
  return { text: lines.map(({ text }) => text), vectors };
}

export class LineIndex {
  readonly #known = new Set<string>();
  readonly #rows = new TensorDict(
    { text: nonTensorStack([]), vector: zeros([0, WIDTH]) },
    { batchSize: [0] },
  );

  get size(): number {
    return this.#rows.batchSize[0];
  }

  has(text: string): boolean {
    return this.#known.has(text);
  }

  /** Those of the rows whose lines are not here yet, each once. */
  lacking(rows: Rows): Rows {
    const places = new Map(rows.text.map((line, place) => [line, place]));
    const fresh = [...places].filter(([line]) => !this.has(line));
    if (fresh.length === rows.text.length) return rows;
    return toRows(fresh.map(([text, place]) => ({ text, vector: vectorAt(rows, place) })));
  }

  add(rows: Rows): void {
    const { text, vectors } = this.lacking(rows);
    if (text.length === 0) return;
    this.#rows.append({ text, vector: { data: vectors, shape: [text.length, WIDTH] } });
    for (const line of text) this.#known.add(line);
  }

  /** The `count` lines that are nearest to `query`, best first. */
  rank(query: Float32Array, count: number): Match[] {
    return scope(() => {
      const scores = (this.#rows.get('vector') as Tensor).matmul(query);
      const { values, indices } = scores.topk(Math.min(count, this.size));
      const best = this.#rows.select('text').indexSelect(0, indices).set('score', values);
      return best.unbind(0).map((row) => row.toList() as unknown as Match);
    });
  }

  /** The index as a safetensors file. */
  async toBlob(): Promise<Blob> {
    return new Blob([(await toBytes(this.#rows)) as Uint8Array<ArrayBuffer>]);
  }

  clear(): void {
    this.#rows.indexSelect(0, [], { inplace: true });
    this.#known.clear();
  }
}
