// Stand-ins for the two sessions of a model with an encoder, in the form of Optimum's merged export.
// The next token is a hash of a row's own cache and of what it can see of the cross cache.
import { sessionOf, Tensor } from '../batching/stand-ins.js';
import { deviceOf, extend, HEAD_SIZE, HEADS, logitsOfHash, VOCABULARY } from './stand-in.js';

const PARTS = ['decoder.key', 'decoder.value', 'encoder.key', 'encoder.value'];

function cacheDeclarations(prefix) {
  const shape = ['float32', 'rows', HEADS, 'length', HEAD_SIZE];
  return Object.fromEntries(PARTS.map((part) => [`${prefix}.0.${part}`, shape]));
}

function hashOfRow(hash, { dims: [, , length] }, data, row, isSeen) {
  const size = HEADS * length * HEAD_SIZE;
  for (let at = 0; at < size; at++) {
    if (!isSeen(Math.floor(at / HEAD_SIZE) % length)) continue;
    hash = (hash * 31 + Math.abs(Math.round(data[row * size + at]))) % 1000003;
  }
  return hash;
}

/** `runs` lists the runs of both. Without `hasMask`, the decoder cannot tell padded states. */
export function encoderStandIn({ hasMask = true, beforeRun, ...behaviour } = {}) {
  const { dataOf, finish, gpuTensors } = deviceOf(behaviour);
  const runs = [];
  const ids = ['int64', 'rows', 'length'];
  const states = ['float32', 'rows', 'length', 1];

  async function encode(feeds) {
    runs.push({ kind: 'encode', feeds });
    const { data, dims } = feeds.input_ids;
    const result = new Tensor('float32', Float32Array.from(data, Number), [...dims, 1]);
    return { last_hidden_state: finish(feeds, [result])[0] };
  }

  async function decode(feeds, fetches = Object.keys(outputs)) {
    const { input_ids: ids, encoder_hidden_states: states, encoder_attention_mask: mask } = feeds;
    const [[rows, count], [, length]] = [ids.dims, states.dims];
    const isFirst = !feeds.use_cache_branch.data[0];
    runs.push({ kind: isFirst ? 'start' : 'step', rows, feeds });
    await beforeRun?.(runs.at(-1));
    const pasts = PARTS.map((part) => feeds[`past_key_values.0.${part}`]);
    const present = pasts.map((past, at) => {
      if (at < 2) return extend(past, dataOf(past), ids.data, count);
      return isFirst ? extend(past, new Float32Array(0), dataOf(states), length) : past;
    });
    const logits = new Float32Array(rows * count * VOCABULARY);
    for (let row = 0; row < rows; row++) {
      const isSource = (column) => !mask || mask.data[row * length + column];
      const hash = present.reduce(
        (sum, part, at) => hashOfRow(sum, part, dataOf(part), row, at < 2 ? () => true : isSource),
        0,
      );
      logits.set(logitsOfHash(hash), ((row + 1) * count - 1) * VOCABULARY);
    }
    const nothing = () => new Tensor('float32', new Float32Array(0), [0, HEADS, 1, HEAD_SIZE]);
    const all = [
      new Tensor('float32', logits, [rows, count, VOCABULARY]),
      ...(isFirst ? present : [present[0], present[1], nothing(), nothing()]),
    ];
    const wanted = fetches.map((name) => all[Object.keys(outputs).indexOf(name)]);
    return Object.fromEntries(finish(feeds, wanted).map((each, at) => [fetches[at], each]));
  }

  const inputs = {
    input_ids: ids,
    encoder_hidden_states: states,
    ...(hasMask && { encoder_attention_mask: ids }),
    ...cacheDeclarations('past_key_values'),
    use_cache_branch: ['bool', 1],
  };
  const outputs = {
    logits: ['float32', 'rows', 'new', VOCABULARY],
    ...cacheDeclarations('present'),
  };
  const encoderInputs = { input_ids: ids, attention_mask: ids };
  const encoder = sessionOf(encoderInputs, { last_hidden_state: states }, encode);
  return { encoder, session: sessionOf(inputs, outputs, decode), runs, gpuTensors };
}
