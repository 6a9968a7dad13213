// Compiled, never run: the types of what math gives.
import { createRng, rand, randint, tensorclass, TensorDict, zeros } from 'tensordict-wasm';
import { convertBoxes, nonTensorStack } from 'tensordict-wasm';
import type { Container, DType, Shaped, Tensor } from 'tensordict-wasm';
import { is } from './inference.js';

class Step extends tensorclass({ reward: 'float32' }) {}
declare const step: Step;
const ids = zeros([2, 3], { dtype: 'int32' });

// A result's dtype is known wherever the types of the inputs decide it.
const hidden = zeros([2, 3]);
is<Tensor<'float32'>>()(ids.div(2));
is<Tensor<'float32'>>()(ids.sum(1, { mask: ids }).softmax());
is<Tensor<'float32'>>()(hidden.add(1).mul(hidden).clamp(0, null).mean(1).normalize());
is<Tensor<'float32'>>()(hidden.matmul(hidden.transpose(0, 1)).sum());
is<Tensor<'int32'>>()(ids.add(ids).abs().amax());
is<Tensor<'int64'>>()(hidden.argmax());
is<Tensor<'bool'>>()(hidden.gt(0).any());
is<Tensor>()(ids.add(hidden));
is<Tensor>()(hidden.add(hidden as Tensor));
export const anyTensor: Tensor = hidden;
export const best = new TensorDict({ best: hidden.max(1) });
is<Tensor<'int32'>>()(ids.add_(1).flip(0));
is<Tensor<'int32'>>()(ids.topk(1).values);
is<Tensor<'int64'>>()(ids.sort().indices);
is<Tensor<'int64'>>()(ids.nonzero());
is<Tensor<'float32'>>()(rand([2], { rng: createRng(1) }));
is<Tensor<'int64'>>()(randint(0, 9, [2]));

// A container keeps its class.
is<Step>()(step.mul(step).clamp(0, null).sum('feature'));
is<Step>()(step.add_({ reward: 1 }));

// @ts-expect-error Only tensors can be sorted.
step.sort();
// @ts-expect-error There is no such option.
ids.sum(0, { keepDims: true });
// @ts-expect-error A comparison has no form that works in place.
ids.eq_(1);

// Math takes nothing from what a tensor or a container could be assigned to.
export const widen = <D extends DType>(each: Tensor<D>): Tensor => each;
export const either: Tensor<'float32' | 'int32'>[] = [hidden, ids];
export const wider: [TensorDict, Container, Shaped] = [step, step, ids];
export const doubled = <T extends TensorDict>(td: T): TensorDict => td.mul(2);

// What a search and a detector read out.
is<Tensor<'int32'>>()(ids.matmul(ids, { dtype: 'int32' }));
is<Tensor<'bool'>>()(ids.isin([1, 2]));
is<number[]>()(ids.toArray());
is<Step>()(step.deleteRows([0]));
is<Tensor<'float32'>>()(convertBoxes(ids, { from: 'xywh', to: 'xyxy' }));
is<Tensor<'float32'>>()(convertBoxes([[0, 0, 1, 1]], { from: 'xywh', to: 'xyxy' }));
const texts = nonTensorStack(['a', 'b']);
is<string[]>()(texts.toArray());
export const listed: string[] = texts.toList();
// @ts-expect-error They are strings.
export const numbers: number[] = texts.toList();
