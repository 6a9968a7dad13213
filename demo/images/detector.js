// Finds the objects in a photo, with Facebook's DETR and the classes of COCO.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as ort from 'onnxruntime-node';
import {
  convertBoxes,
  createBatcher,
  prepareImage,
  restoreBoxes,
  scope,
  TensorDict,
} from 'tensordict-wasm';
import { onnxRunner } from 'tensordict-wasm/onnx';

/**
 * @typedef {import('tensordict-wasm').Pixels} Pixels
 * @typedef {{ label: string, score: number, box: number[] }} Detection
 *   `box` is the left, top, right and bottom, in the picture's own pixels.
 */

/**
 * What the model's Hugging Face processor does.
 * @type {import('tensordict-wasm').ImageOptions<'float32'>}
 */
export const DETR = {
  resize: { shortestEdge: 800, longestEdge: 1333 },
  mean: [0.485, 0.456, 0.406],
  std: [0.229, 0.224, 0.225],
};

/**
 * Loads the model, and gives a batcher that turns each picture into its objects, surest first.
 * @param {string} folder Optimum's export of facebook/detr-resnet-50.
 * @param {number} [minScore]
 */
export async function loadDetector(folder, minScore = 0.9) {
  /** @type {{ id2label: Record<string, string> }} */
  const { id2label } = JSON.parse(await readFile(join(folder, 'config.json'), 'utf8'));
  const session = await ort.InferenceSession.create(join(folder, 'model.onnx'));

  return createBatcher({
    preprocess: (/** @type {Pixels} */ picture) => ({ pixel_values: prepareImage(picture, DETR) }),
    // The model needs much memory for each picture, so they go one at a time.
    maxBatchSize: 1,
    run: onnxRunner(ort, session),
    postprocess(outputs) {
      // The last class stands for no object.
      const { values, indices } = outputs.get('logits').softmax().index('...', ':-1').max(-1);
      const box = convertBoxes(outputs.get('pred_boxes'), { from: 'cxcywh', to: 'xyxy' });
      return { score: values, label: indices, box };
    },
    finish: (guesses, { width, height }) =>
      scope(() => {
        const all = new TensorDict(guesses, { batchSize: guesses.score.shape });
        const scores = all.get('score');
        const { indices } = scores.topk(scores.numel, { mask: scores.ge(minScore) });
        const found = all.indexSelect(0, indices);
        // DETR gives shares of the picture's sides, which may reach a little past its edges.
        const pixels = found.get('box').mul([width, height, width, height]);
        found.set('box', restoreBoxes(pixels, { width, height }));
        return found
          .toRows()
          .map((row) => /** @type {Detection} */ ({ ...row, label: id2label[String(row.label)] }));
      }),
  });
}
