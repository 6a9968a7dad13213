// An encoder's session: reading a request's `input` for it, and running it on that.
import type { Feeds } from '../../adapters/onnx-feeds.js';
import { isFixed, showShape } from '../../adapters/onnx-session.js';
import type { OnnxSession, OnnxTensor } from '../../adapters/onnx-types.js';
import { isContainer } from '../../adapters/shared.js';
import { isList } from '../../base/arguments.js';
import { fail, refuse } from '../../base/errors.js';
import { ones, scope } from '../../index.js';
import type { DType, Tensor } from '../../index.js';
import { readTensor } from '../requests/ids.js';
import { releaseTensors, toOnnx } from './cache.js';
import type { Runtime } from './runtime.js';
import { describe } from './signature.js';

export const MASK = 'attention_mask';
const STATES = 'last_hidden_state';

export class Encoder {
  private readonly output: string;

  constructor(
    private readonly runtime: Runtime,
    private readonly session: OnnxSession,
  ) {
    this.output = session.outputNames.includes(STATES) ? STATES : session.outputNames[0];
  }

  /** The feeds for one sample. Keys that the encoder does not take are left out. */
  readInput(op: string, input: unknown): Feeds {
    const { inputNames } = this.session;
    const needed = inputNames.filter((name) => name !== MASK);
    if (typeof input !== 'object' || input === null || isList(input)) {
      refuse(op, 'input', `the encoder's inputs, as { ${needed.join(', ')} }`, input);
    }
    const valueOf = (name: string): unknown =>
      isContainer(input) ? input.get(name, undefined) : (input as Record<string, unknown>)[name];
    const feeds: Feeds = {};
    scope(() => {
      for (const name of needed) feeds[name] = this.toFeed(op, name, valueOf(name));
      if (!inputNames.includes(MASK)) return;
      const [, length] = feeds[needed[0]].dims;
      feeds[MASK] = this.toFeed(op, MASK, valueOf(MASK) ?? ones([length], { dtype: 'int64' }));
      if (feeds[MASK].dims[1] === length) return;
      fail(op, 'SHAPE', `expected input.${MASK} to be as long as input.${needed[0]}, ${length}`);
    });
    return feeds;
  }

  /** Gives the states `[1, length, width]`, and leaves the feeds as they are. */
  async run(input: Feeds): Promise<OnnxTensor> {
    const lent = Object.entries(input).map(([name, each]) => [name, this.runtime.lend(each)]);
    const feeds = Object.fromEntries(lent) as Feeds;
    const states = (await this.runtime.run(this.session, feeds, [this.output]))[this.output];
    if (states.dims.length === 3 && states.dims[0] === 1) return states;
    releaseTensors([states]);
    const shapes = `[1, length, width], got ${showShape(states.dims)}`;
    return fail('generate', 'SHAPE', `expected the encoder's '${this.output}' to be ${shapes}`);
  }

  private toFeed(op: string, name: string, value: unknown): OnnxTensor {
    if (value === undefined) fail(op, 'KEY', `input has no '${name}', which the encoder takes`);
    const declared = describe(this.session, 'input', name);
    const isIntegers = name === 'input_ids' || name === MASK;
    const dtype: DType = declared.dtype ?? (isIntegers ? 'int64' : 'float32');
    const given = readTensor(op, `input.${name}`, value, dtype);
    if (given.numel === 0) fail(op, 'ARGUMENT', `input.${name} is empty`);
    // The runtime would count a negative id from the end of the vocabulary.
    if (name === 'input_ids' && given.lt(0).any().item()) {
      fail(op, 'INDEX', `input.${name} has the negative id ${given.amin().item()}`);
    }
    const shape = declared.shape.length === 0 && isIntegers ? ['', ''] : declared.shape;
    return toOnnx(this.runtime.Class, asBatchOfOne(op, name, given, shape));
  }
}

/** A tokenizer or a feature extractor may have made the sample a batch of one already. */
function asBatchOfOne(
  op: string,
  name: string,
  given: Tensor,
  shape: readonly (number | string)[],
) {
  const isBatch = given.shape.length === shape.length && given.shape[0] === 1;
  const batch = isBatch ? given : given.unsqueeze(0);
  const fits =
    batch.shape.length === shape.length &&
    shape.every((size, dim) => !isFixed(size) || size === batch.shape[dim]);
  if (fits || shape.length === 0) return batch;
  const shapes = `${showShape(shape.slice(1))}, got ${showShape(given.shape)}`;
  return fail(op, 'SHAPE', `expected input.${name} to be one sample of the shape ${shapes}`);
}
