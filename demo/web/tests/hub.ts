// A local server in place of the model hub, so that the browser never needs the real one.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import onnxProto from 'onnx-proto';
import { ensureModel } from 'demo-shared/models';
import { excuse, test as base } from './page.js';

export const HUB = 'https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main';

/**
 * A model with the real one's inputs and output, which costs next to nothing to run. A token's
 * vector is the sines of multiples of its id, so lines that share words are near each other.
 */
export function standInModel(): Uint8Array {
  const { ModelProto, TensorProto, AttributeProto } = onnxProto.onnx;
  const { FLOAT, INT64 } = TensorProto.DataType;
  const shape = { dim: [{ dimParam: 'lines' }, { dimParam: 'tokens' }] };
  const toFloat = { name: 'to', type: AttributeProto.AttributeType.INT, i: FLOAT };
  const rates = Array.from({ length: 384 }, (_, place) => Math.sqrt(place + 2));
  const graph = {
    name: 'stand-in',
    input: ['input_ids', 'attention_mask', 'token_type_ids'].map((name) => ({
      name,
      type: { tensorType: { elemType: INT64, shape } },
    })),
    output: [{ name: 'last_hidden_state', type: { tensorType: { elemType: FLOAT } } }],
    initializer: [
      { name: 'last', dataType: INT64, dims: [1], int64Data: [2] },
      { name: 'rates', dataType: FLOAT, dims: [rates.length], floatData: rates },
    ],
    node: [
      { opType: 'Cast', input: ['input_ids'], output: ['ids'], attribute: [toFloat] },
      { opType: 'Unsqueeze', input: ['ids', 'last'], output: ['column'] },
      { opType: 'Mul', input: ['column', 'rates'], output: ['angles'] },
      { opType: 'Sin', input: ['angles'], output: ['last_hidden_state'] },
    ],
  };
  return ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 18 }], graph }).finish();
}

export interface Hub {
  /** Where the server has what is under HUB. */
  url: string;
  /** The real model's folder. */
  folder: string;
  /** The paths that were asked for. */
  requests: string[];
  /** Answers a request for the weights. By default it sends the stand-in. */
  sendWeights: (response: ServerResponse) => void;
}

export const test = base.extend<{ hub: Hub }>({
  hub: [
    async ({ context, faults }, use) => {
      const server = createServer(({ url: path = '' }, response) => {
        hub.requests.push(path);
        response.setHeader('access-control-allow-origin', '*');
        if (path.endsWith('.onnx')) hub.sendWeights(response);
        else response.end(readFileSync(join(hub.folder, 'tokenizer.json')));
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const hub: Hub = {
        url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
        folder: await ensureModel(),
        requests: [],
        sendWeights: (response) => response.end(standInModel()),
      };
      // The real hub redirects too.
      await context.route(`${HUB}/**`, (route) => {
        const location = route.request().url().replace(HUB, hub.url);
        const headers = { location, 'access-control-allow-origin': '*' };
        return route.fulfill({ status: 302, headers });
      });
      await use(hub);
      server.close();
      server.closeAllConnections();
      excuse(faults, new RegExp(`^requested (${HUB}|${hub.url})/`));
    },
    { auto: true },
  ],
});
