// A model that only continues a text, such as Llama or GPT-2.
import { fail } from '../../base/errors.js';
import type { Step } from '../model.js';
import type { OnnxCache } from './cache.js';
import { OnnxModel } from './onnx-model.js';
import { EMPTY } from './session.js';

export class DecoderOnlyModel extends OnnxModel<undefined> {
  get longestResumable(): number {
    if (this.chunkSize === 1) return Infinity;
    return this.findings.chunksFail ? 0 : this.findings.longestPossible;
  }

  async canResume(length: number): Promise<boolean> {
    // A model that takes one token at a time has only one way to read a text.
    if (this.chunkSize === 1) return true;
    return (await this.findings.chunksWork()) && this.findings.holdsUpTo(length);
  }

  readInput(op: string, input: unknown): undefined {
    if (input === undefined) return undefined;
    return fail(op, 'ARGUMENT', 'input is for an encoder, and createDecoder was given none');
  }

  read(past: OnnxCache | undefined, ids: number[]): Promise<Step<OnnxCache>> {
    return this.session.run(past ?? EMPTY, [ids]);
  }

  protected madeUpStart(): OnnxCache {
    return EMPTY;
  }
}
