// Times every op in every dtype and layout against the same op on contiguous float32, to find the
// combinations that fall off a fast path. Naming ops, as in `cliffs:sum,add`, shows all their cells.
import { F, cat, createRng, randint, randperm, scope, stack } from 'tensordict-wasm';
import { POINTWISE } from '../../bindings/table/pointwise.js';
import { ratio } from '../lib/format.js';
import { median, timeJobs } from '../lib/timing.js';

/**
 * @typedef {import('tensordict-wasm').Tensor} Tensor
 * @typedef {import('tensordict-wasm').DType} DType
 * @typedef {{ x: Tensor, y: Tensor, mask: Tensor, order: Tensor, picks: Tensor }} Inputs
 * @typedef {(inputs: Inputs) => unknown} Op
 */

const [ROWS, COLUMNS] = [96, 384];
const EFFORT = { rounds: 9, sampleMs: 0.2, warmUpMs: 0.2 };
const MOST_OVER_FLOAT32 = 4;

/** @type {DType[]} */
// prettier-ignore
const DTYPES = [
  'float32', 'float16', 'bfloat16', 'float64', 'bool', 'uint8', 'int8', 'uint16', 'int16', 'uint32',
  'int32', 'uint64', 'int64',
];

/** @type {Record<string, (packed: Tensor) => Tensor>} */
const LAYOUTS = {
  transposed: (packed) => packed.transpose(0, 1).contiguous().transpose(0, 1),
  stepped: (packed) => packed.repeatInterleave(2, { dim: 1 }).index(':', '::2'),
  expanded: (packed) => packed.index(0).expand([ROWS, COLUMNS]),
};

/** @type {(x: Tensor, name: string, ...args: unknown[]) => unknown} */
const call = (x, name, ...args) => Reflect.apply(Reflect.get(x, name), x, args);

/** @type {Record<string, Op>} */
const OPS = {
  matmul: ({ x, y }) => x.matmul(y.index(':16').transpose(0, 1)),
  matvec: ({ x, y }) => x.matmul(y.index(0)),
  topk: ({ x }) => x.flatten().topk(8),
  sort: ({ x }) => x.index(':8').sort(),
  nonzero: ({ x }) => x.nonzero(),
  equals: ({ x }) => x.equals(x),
  where: ({ x, y, mask }) => x.where(mask, y),
  gather: ({ x, picks }) => x.gather(1, picks),
  indexSelect: ({ x, order }) => x.indexSelect(1, order),
  flip: ({ x }) => x.flip([1]),
  clone: ({ x }) => x.clone(),
  pad: ({ x }) => x.pad([1, 1, 8, 8]),
  roll: ({ x }) => x.roll([5], [1]),
  repeat: ({ x }) => x.repeat([1, 2]),
  repeatInterleave: ({ x }) => x.repeatInterleave(2, { dim: 1 }),
  cat: ({ x, y }) => cat([x, y]),
  stack: ({ x, y }) => stack([x, y], 2),
  interpolate: ({ x }) =>
    F.interpolate(x.expand([1, 1, ROWS, COLUMNS]), { size: 128, mode: 'bilinear' }),
  'to-float16': ({ x }) => x.to('float16'),
  'to-int64': ({ x }) => x.to('int64'),
};
for (const [name, { inputs }] of Object.entries(POINTWISE)) {
  OPS[name] = ({ x, y }) => call(x, name, ...[y, y].slice(0, inputs - 1));
}
// prettier-ignore
for (const name of [
  'sum', 'prod', 'mean', 'var', 'amax', 'argmax', 'logsumexp', 'all', 'softmax', 'logSoftmax',
  'cumsum', 'normalize',
]) {
  OPS[name] = ({ x }) => call(x, name, 1);
}
OPS.norm = ({ x }) => x.norm({ dim: 1 });

/** @returns {Map<string, Inputs>} The inputs of each dtype, and then of each layout. */
function makeInputs() {
  const options = { rng: createRng(1) };
  const shape = [ROWS, COLUMNS];
  const [x, y] = [randint(1, 120, shape, options), randint(3, 6, shape, options)];
  const shared = {
    mask: randint(0, 2, shape, options).to('bool'),
    order: randperm(COLUMNS, options),
    picks: randint(0, COLUMNS, shape, options),
  };
  const inputs = new Map();
  for (const dtype of DTYPES) inputs.set(dtype, { ...shared, x: x.to(dtype), y: y.to(dtype) });
  for (const [name, layout] of Object.entries(LAYOUTS)) {
    inputs.set(name, { ...shared, x: layout(x.to('float32')), y: layout(y.to('float32')) });
  }
  return inputs;
}

/** @type {(op: Op, inputs: Inputs) => boolean} */
function takes(op, inputs) {
  try {
    scope(() => void op(inputs));
    return true;
  } catch (error) {
    if (/** @type {{ code?: string }} */ (error).code === 'DTYPE') return false;
    throw error;
  }
}

/** @typedef {{ op: string, form: string, cost: number }} Cell `cost` is the time over float32's. */

const REDUCTIONS = ['sum', 'mean', 'norm', 'logsumexp', 'topk', 'amax', 'argmax'];
// prettier-ignore
const SERIES = ['pow', 'exp', 'log', 'log1p', 'sin', 'cos', 'tanh', 'softmax', 'logSoftmax', 'logsumexp'];
const isWide = (/** @type {string} */ form) => form.endsWith('64') || form === 'uint32';

/** @type {Record<string, (cell: Cell) => boolean>} A slow case counts under the first that fits. */
const REASONS = {
  'float64 series have twice the terms, and take one element at a time': ({ op, form }) =>
    form === 'float64' && SERIES.includes(op),
  'wasm has few 64-bit vector instructions, and uint32 is computed in 64 bits': ({ form }) =>
    isWide(form),
  'integers are added up and ranked in 64 bits': ({ op, form }) =>
    /int|bool/.test(form) && REDUCTIONS.includes(op),
  'cheap math on 8 or 16 bits is mostly converting to 32 and back': ({ op, form }) =>
    /8|16|bool/.test(form) && (op in POINTWISE || (op === 'matvec' && form === 'bool')),
  'elements that are not neighbours are loaded one by one': ({ form }) =>
    form === 'transposed' || form === 'stepped',
};
const NO_REASON = 'none known';

/**
 * The cases over the limit, by their reason.
 * @param {Cell[]} cells
 * @returns {import('../lib/report.js').Table}
 */
function summarise(cells) {
  const reasons = Object.keys(REASONS);
  const reasonFor = (/** @type {Cell} */ cell) =>
    reasons.find((reason) => REASONS[reason](cell)) ?? NO_REASON;
  const slow = cells.filter(({ cost }) => cost > MOST_OVER_FLOAT32).sort((a, b) => b.cost - a.cost);
  const rows = [...reasons, NO_REASON].map((reason) => {
    const own = slow.filter((cell) => reasonFor(cell) === reason);
    const worst = own.length > 0 ? `${ratio(own[0].cost, 1)}, ${own[0].op} of ${own[0].form}` : '–';
    const figures = [reason, String(own.length), worst];
    if (reason !== NO_REASON) return { cells: [...figures, ''] };
    return { cells: [...figures, 'no case'], met: own.length === 0 };
  });
  const note = `The median of all ${cells.length} cases is ${ratio(median(cells.map(({ cost }) => cost)), 1)}.`;
  return {
    columns: ['reason', `cases over ${MOST_OVER_FLOAT32}×`, 'slowest', 'target'],
    rows,
    note,
  };
}

/** @type {import('../lib/report.js').Section} */
export async function run(context) {
  const inputs = makeInputs();
  const ops = Object.entries(OPS).filter(([name]) => context.wants(name));
  // Trying every case first also lets the engine optimise the kernels before they are timed.
  const taken = ops.map(([, op]) => [...inputs].filter(([, given]) => takes(op, given)));
  if (context.smoke || ops.length === 0) return [];
  /** @type {Cell[]} */
  const cells = [];
  for (const [at, [name, op]] of ops.entries()) {
    const jobs = taken[at].map(
      ([, given]) =>
        () =>
          scope(() => void op(given)),
    );
    const times = await timeJobs(jobs, EFFORT, { ...context, fastest: true });
    cells.push(...taken[at].map(([form], i) => ({ op: name, form, cost: times[i] / times[0] })));
  }
  if (context.cases.length === 0)
    return [summarise(cells.filter(({ form }) => form !== 'float32'))];
  const forms = [...inputs.keys()].slice(1);
  const rows = ops.map(([op]) => {
    const costs = forms.map((form) => cells.find((cell) => cell.op === op && cell.form === form));
    return { cells: [op, ...costs.map((cell) => (cell ? ratio(cell.cost, 1) : '–'))] };
  });
  return [{ columns: ['op', ...forms], rows }];
}
