// The parts of ONNX Runtime that the adapter uses, and the adapter's own options.
import type { DType } from '../index.js';

/** The part of an `ort.Tensor` that this package uses. */
export interface OnnxTensor {
  /** The type of the elements, such as `'float32'`. */
  readonly type: string;
  /** The elements in row-major order. */
  readonly data: unknown;
  /** The size of each dimension. */
  readonly dims: readonly number[];
}

/** The part of the `onnxruntime-web` or `onnxruntime-node` module that this package uses. */
export interface OnnxRuntime<T> {
  /** The class `ort.Tensor`. */
  Tensor: new (type: never, data: never, dims: readonly number[]) => T;
}

/** What a model declares of an input or an output. */
export interface Metadata {
  readonly name: string;
  readonly isTensor?: boolean;
  readonly type?: string;
  readonly shape?: readonly (number | string)[];
}

/** The part of an `ort.InferenceSession` that this package uses. */
export interface OnnxSession {
  /** The names of the model's inputs. */
  readonly inputNames: readonly string[];
  /** The names of the model's outputs. */
  readonly outputNames: readonly string[];
  /**
   * The types and shapes of the inputs. A session lacks them before ONNX Runtime 1.22, and on
   * WebGL.
   */
  readonly inputMetadata?: readonly Metadata[];
  /** The types and shapes of the outputs, which a session may lack too. */
  readonly outputMetadata?: readonly Metadata[];
  /**
   * Runs the model on inputs by name, and gives its outputs by name.
   *
   * @example
   * import * as ort from 'onnxruntime-web';
   *
   * const session = await ort.InferenceSession.create('doubling.onnx');
   * const { doubled } = await session.run({ x: new ort.Tensor('float32', [1, 2], [1, 2]) });
   * console.log(doubled.data); // Float32Array(2) [2, 4]
   */
  run(feeds: never): Promise<Readonly<Record<string, OnnxTensor>>>;
}

/** The options of {@link onnxRunner}. */
export interface OnnxRunnerOptions {
  /**
   * The inputs and outputs whose batch is on another axis than 0, as axes by name. A recurrent
   * state of shape `[2, batch, 128]` has the axis 1. By default every axis is 0.
   *
   * Two rules guard against mixing up samples. If the model shows that an input's first axis is not
   * the batch, you must list that input, with 0 if the first axis is right after all. And once an
   * input is listed, you must also list every fetched output that has as many dimensions.
   */
  batchAxis?: Readonly<Record<string, number>>;
  /**
   * The inputs that all samples share and that have no batch axis, as `ort.Tensor`s by name. By
   * default there are none.
   */
  constants?: Readonly<Record<string, OnnxTensor>>;
  /**
   * The outputs to fetch, as an array of names, or as an object of dtypes by name. Dtypes are
   * checked, and give the batcher's rows their types.
   *
   * By default, a row has every tensor that has a row for each sample. Where the model does not
   * declare an output's first dimension as the batch, the runner's first batch is followed by a
   * small one of another size, and the output is given only if it had a row for each sample in both.
   */
  outputs?: readonly string[] | Readonly<Record<string, DType | 'string'>>;
}
