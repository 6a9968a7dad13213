// Running a session, in the way that each build of ONNX Runtime needs.
import { copyConstant, type Feeds, type TensorClass } from '../../adapters/onnx-feeds.js';
import { readyToFeed } from '../../adapters/onnx-runtime.js';
import { turnsOf, type InTurn } from '../../adapters/onnx-turns.js';
import type { OnnxRuntime, OnnxSession, OnnxTensor } from '../../adapters/onnx-types.js';
import { isOnDevice } from '../../adapters/shared.js';
import type { TypedArray } from '../../index.js';

export type Outputs = Readonly<Record<string, OnnxTensor>>;

function isDetached(feed: OnnxTensor): boolean {
  const isEmpty = isOnDevice(feed) || feed.dims.includes(0);
  return !isEmpty && (feed.data as TypedArray).length === 0;
}

export class Runtime {
  readonly Class: TensorClass;
  /** The number of runs that were started, with those that failed. */
  runs = 0;
  private readonly inTurn: InTurn;
  /** In proxy mode a run takes its inputs' buffers to a worker. The last run shows whether it does. */
  private takesBuffers = true;

  constructor(
    private readonly ort: OnnxRuntime<unknown>,
    /** No run starts once it has aborted. */
    private readonly signal: AbortSignal,
  ) {
    this.Class = ort.Tensor as TensorClass;
    this.inTurn = turnsOf(ort);
  }

  /** The feed for a tensor that is needed again after the run. */
  lend(tensor: OnnxTensor): OnnxTensor {
    return this.takesBuffers ? copyConstant(this.Class, tensor) : tensor;
  }

  /** Fetches only the `wanted` outputs. An export may also have attention weights, which are large. */
  async run(session: OnnxSession, feeds: Feeds, wanted: string[]): Promise<Outputs> {
    this.signal.throwIfAborted();
    this.runs++;
    const fetches = wanted.length === session.outputNames.length ? [] : [wanted];
    const start = () => session.run(readyToFeed(this.ort, feeds) as never, ...(fetches as []));
    const outputs = await this.inTurn(start, this.signal);
    this.takesBuffers = Object.values(feeds).some(isDetached);
    return outputs;
  }
}
