// A model that writes a text about what its encoder has read, such as Whisper or T5.
//
// Each request is encoded by itself. That wastes no work on padding, and lets an input that the
// encoder refuses fail alone. The decoder's steps are what requests share.
import type { Feeds } from '../../adapters/onnx-feeds.js';
import type { OnnxSession, OnnxTensor } from '../../adapters/onnx-types.js';
import { nextTask } from '../../async/turns.js';
import { createRng, ones, randn, scope, tensor } from '../../index.js';
import type { DType, Source } from '../../index.js';
import type { Row, Step } from '../model.js';
import type { Batched, Limits } from '../requests/options.js';
import { releaseTensors, toOnnx, type OnnxCache } from './cache.js';
import { Encoder, MASK } from './encoder.js';
import { OnnxModel } from './onnx-model.js';
import { EMPTY, type DecoderSession } from './session.js';

/** The lengths of the encoder's states that the trials make up, by variant. */
const MADE_UP_LENGTHS = [9, 3, 3];

export class EncoderDecoderModel extends OnnxModel<Feeds> {
  readonly longestResumable = 0;
  private readonly encoder: Encoder;
  /** The form of the encoder's output, which the first request shows. */
  private states: { width: number; dtype: DType } | undefined;

  constructor(session: DecoderSession, encoder: OnnxSession, limits: Limits, batched: Batched) {
    super(session, limits, batched);
    this.encoder = new Encoder(session.runtime, encoder);
  }

  /** A merged export takes only one token at a time after its first run. */
  canResume(): Promise<boolean> {
    return Promise.resolve(this.chunkSize === 1);
  }

  readInput(op: string, input: unknown): Feeds {
    return this.encoder.readInput(op, input);
  }

  override async prepare(): Promise<void> {
    if (this.states) await super.prepare();
  }

  /** Without a mask for the encoder's states, they cannot be padded. */
  override async sharingKey(row: Row<OnnxCache>): Promise<string | undefined> {
    const key = await super.sharingKey(row);
    if (this.session.signature.encoderMaskDType) return key;
    return key && `${key} after ${row.cache.encoded!.lengths[row.at]}`;
  }

  async read(past: OnnxCache | undefined, ids: number[], input: Feeds): Promise<Step<OnnxCache>> {
    return this.session.run(past ?? (await this.encode(input)), [ids]);
  }

  protected madeUpStart(variant: number): OnnxCache {
    const { runtime, signature } = this.session;
    const { width, dtype } = this.states!;
    const length =
      signature.encodedLength ?? MADE_UP_LENGTHS[signature.encoderMaskDType ? variant : 0];
    const values = () => randn([1, length, width], { rng: createRng(variant) }).to(dtype);
    return this.startFrom(scope(() => toOnnx(runtime.Class, values())));
  }

  private async encode(input: Feeds): Promise<OnnxCache> {
    const states = await this.encoder.run(input);
    this.states ??= { width: states.dims[2], dtype: states.type as DType };
    await nextTask();
    try {
      return this.startFrom(states, input[MASK]);
    } catch (error) {
      releaseTensors([states]);
      throw error;
    }
  }

  /** The input's own mask also holds for the states, unless the encoder has made them fewer. */
  private startFrom(states: OnnxTensor, inputMask?: OnnxTensor): OnnxCache {
    const { runtime, signature } = this.session;
    const [, length] = states.dims;
    const tensors = [states];
    const dtype = signature.encoderMaskDType;
    if (dtype) {
      const mask = () =>
        inputMask?.dims[1] === length ? tensor(inputMask as Source) : ones([1, length]);
      tensors.push(scope(() => toOnnx(runtime.Class, mask().to(dtype))));
    }
    return { ...EMPTY, encoded: { tensors, lengths: [length] } };
  }
}
