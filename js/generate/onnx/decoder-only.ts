// A decoder-only ONNX model, as the scheduler sees it.
import type { Model, Selection, Step } from '../model.js';
import { release, type OnnxCache, type Padding } from './cache.js';
import type { DecoderSession } from './session.js';
import { findPadding, findVocabularySize, findWhetherChunksWork } from './trials.js';

/** How many tokens of a prompt one run reads. A model gives a vocabulary of logits for each. */
const CHUNK = 64;

export class DecoderOnlyModel implements Model<OnnxCache> {
  vocabularySize: number | undefined;
  private chunksWork: boolean | undefined;

  constructor(
    private readonly session: DecoderSession,
    /** Undefined until a trial has shown it. */
    private padding: Padding | undefined,
  ) {
    this.vocabularySize = session.signature.vocabularySize;
  }

  get isBatched(): boolean | undefined {
    return this.padding && this.padding !== 'none';
  }

  async prepare(): Promise<void> {
    this.vocabularySize ??= await findVocabularySize(this.session);
    this.padding ??= await findPadding(this.session, this.vocabularySize);
  }

  async chunkSizeFor(promptLength: number): Promise<number> {
    if (this.session.signature.takesOneToken) return 1;
    if (promptLength <= CHUNK) return CHUNK;
    this.chunksWork ??= await findWhetherChunksWork(this.session, this.vocabularySize!);
    return this.chunksWork ? CHUNK : Infinity;
  }

  read(past: OnnxCache | undefined, ids: number[]): Promise<Step<OnnxCache>> {
    return this.session.run(past, [ids]);
  }

  step(past: OnnxCache, ids: number[]): Promise<Step<OnnxCache>> {
    const rows = ids.map((id) => [id]);
    return this.session.run(past, rows, this.padding);
  }

  join(selections: Selection<OnnxCache>[]): Promise<OnnxCache> {
    return this.session.join(selections, this.padding ?? 'none');
  }

  release(cache: OnnxCache): void {
    release(cache.tensors);
  }
}
