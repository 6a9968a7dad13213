// convertBoxes and nms against torchvision's recorded answers.
import assert from 'node:assert/strict';
import { convertBoxes, nms, tensor } from 'tensordict-wasm';
import { checkEach, test } from '../support/index.js';
import { assertAnswer, LAYOUTS, rebuild, ulpsOf } from './answers.js';
import { readFixture } from './fixtures.js';

for (const [name, layout] of Object.entries(LAYOUTS)) {
  test(`convertBoxes gives torchvision's values for ${name} boxes`, () => {
    checkEach(readFixture('box-formats'), ({ boxes, options, answer }) => {
      // torchvision rounds the corners on its way, and they reach 200.
      const slack = ulpsOf(1, answer.dtype)(200);
      assertAnswer(convertBoxes(rebuild(boxes, layout), options), answer, () => slack);
    });
  });

  test(`nms keeps what torchvision keeps of ${name} boxes`, () => {
    checkEach(readFixture('nms'), ({ boxes, dtype, scores, options, kept }) => {
      const corners = layout(tensor(boxes.flat(), { dtype, shape: [boxes.length, 4] }));
      const found = nms(corners, layout(tensor(scores, { dtype })), options);
      assert.deepEqual(found.toList(), kept.map(BigInt));
    });
  });
}
