// What a decoder must agree with: a plain greedy loop for one prompt, and random traffic to compare
// them under. This runs in browsers too, so it throws by itself and uses no assertion library.

const ARRAYS = { int32: Int32Array, int64: BigInt64Array, float16: Uint16Array };

/** A number that orders float16 bits as their values are ordered. */
const rankOfHalf = (bits) => (bits & 0x8000 ? 0x8000 - bits : bits);

function likeliest({ data, dims }) {
  const last = data.slice(-dims.at(-1));
  const scores = last instanceof Uint16Array ? Array.from(last, rankOfHalf) : last;
  let best = 0;
  for (let id = 1; id < scores.length; id++) if (scores[id] > scores[best]) best = id;
  return best;
}

function rowOf(ort, type, list) {
  const data = ARRAYS[type].from(list, type === 'int64' ? BigInt : Number);
  return new ort.Tensor(type, data, [1, data.length]);
}

/** In proxy mode a run takes its inputs' buffers, so it gets copies and the originals serve again. */
function runOn(ort, session, feeds, ...fetches) {
  if (!ort.env?.wasm?.proxy) return session.run(feeds, ...fetches);
  const copies = Object.entries(feeds).map(([name, { type, data, dims }]) => [
    name,
    new ort.Tensor(type, data.slice(), dims),
  ]);
  return session.run(Object.fromEntries(copies), ...fetches);
}

/** What a decoder is fed of its encoder, for an `input` of ids or of `{ data, dims }`. */
async function encode(ort, encoder, { input_ids: ids, input_features: features }) {
  const mask = ids && rowOf(ort, 'int64', Array(ids.length).fill(1));
  const feeds = ids
    ? { input_ids: rowOf(ort, 'int64', ids), attention_mask: mask }
    : { input_features: new ort.Tensor('float32', features.data, [1, ...features.dims]) };
  const { last_hidden_state: states } = await runOn(ort, encoder, feeds, ['last_hidden_state']);
  return { encoder_hidden_states: states, encoder_attention_mask: mask };
}

/** Feeds the whole prompt and then one token at a time, with no padding. */
export async function plainLoop(ort, session, prompt, options, encoder) {
  const { maxNewTokens, eosTokenId = [], input } = options;
  const encoded = encoder ? await encode(ort, encoder, input) : {};
  const tokens = [];
  let outputs;
  let firstOutputs;
  while (tokens.length < maxNewTokens) {
    const ids = outputs ? tokens.slice(-1) : prompt;
    const total = prompt.length + tokens.length;
    const lists = {
      input_ids: ids,
      attention_mask: Array(total).fill(1),
      decoder_attention_mask: Array(total).fill(1),
      position_ids: ids.map((_, at) => total - ids.length + at),
    };
    const feeds = {};
    for (const { name, type, shape } of session.inputMetadata) {
      if (name in lists) {
        feeds[name] = rowOf(ort, type, lists[name]);
      } else if (name in encoded) {
        feeds[name] = encoded[name];
      } else if (name === 'use_cache_branch') {
        feeds[name] = new ort.Tensor(type, Uint8Array.of(outputs ? 1 : 0), [1]);
      } else {
        const source = name.includes('.encoder.') ? firstOutputs : outputs;
        const empty = () => new (ARRAYS[type] ?? Float32Array)(0);
        feeds[name] =
          source?.[name.replace('past_key_values', 'present')] ??
          new ort.Tensor(type, empty(), [1, shape[1], 0, shape[3]]);
      }
    }
    outputs = await runOn(ort, session, feeds);
    firstOutputs ??= outputs;
    tokens.push(likeliest(outputs.logits));
    if ([eosTokenId].flat().includes(tokens.at(-1))) return { tokens, finishReason: 'eos' };
  }
  return { tokens, finishReason: 'length' };
}

/** The part of a result that a plain loop has too. */
export const answerOf = ({ tokens, finishReason }) => ({ tokens, finishReason });

export const FAULT = new Error('The runtime failed by chance.');

/** The same session, but about one run in `oneIn` throws `FAULT`. `faults` counts them. */
export function unreliable(session, random, oneIn) {
  const { inputNames, outputNames, inputMetadata, outputMetadata } = session;
  const wrapper = { inputNames, outputNames, inputMetadata, outputMetadata, faults: 0 };
  wrapper.run = (...args) => {
    if (random.integer(1, oneIn) > 1) return session.run(...args);
    wrapper.faults++;
    return Promise.reject(FAULT);
  };
  return wrapper;
}

/**
 * Gives each job `{ prompt, options }` a fate, and a start: either at once, or when the job before
 * it has had a random number of tokens. So the traffic does not depend on the machine's speed.
 */
function plan(jobs, random) {
  return jobs.map((job) => ({
    ...job,
    fate: random.pick(['ends', 'ends', 'ends', 'is aborted', 'is left']),
    stopsAfter: random.integer(1, job.options.maxNewTokens),
    nextStartsAfter: random.pick([0, 0, 1, random.integer(1, job.options.maxNewTokens)]),
  }));
}

async function follow(decoder, job, startNext) {
  const controller = new AbortController();
  const stream = decoder.stream(job.prompt, { ...job.options, signal: controller.signal });
  const read = [];
  if (job.nextStartsAfter === 0) startNext();
  try {
    for await (const token of stream) {
      read.push(token);
      if (read.length === job.nextStartsAfter) startNext();
      if (read.length !== job.stopsAfter || job.fate === 'ends') continue;
      if (job.fate === 'is left') break;
      controller.abort();
    }
  } catch (error) {
    if (error !== controller.signal.reason && error !== FAULT) throw error;
  }
  startNext();
  const outcome = await stream.result.then(answerOf, (error) => error);
  return { read, result: outcome.tokens && outcome, metFault: outcome === FAULT };
}

/**
 * Sends the jobs through the decoder under random arrivals and aborts, and throws unless each gets
 * its `expected` result, or the start of it if it was stopped or met a `FAULT`. Gives how many
 * were stopped.
 */
export async function checkUnderTraffic(decoder, jobs, expected, random) {
  const planned = plan(jobs, random);
  const pending = [];
  for (const job of planned) {
    await new Promise((startNext, reject) => {
      pending.push(follow(decoder, job, startNext));
      pending.at(-1).catch(reject);
    });
  }
  const outcomes = await Promise.all(pending);
  for (const [at, { read, result, metFault }] of outcomes.entries()) {
    const { fate } = planned[at];
    const stopsAfter = metFault ? read.length : planned[at].stopsAfter;
    const { tokens } = expected[at];
    const [found, wanted] = [
      { read, result },
      !metFault && (fate === 'ends' || stopsAfter > tokens.length)
        ? { read: tokens, result: expected[at] }
        : { read: tokens.slice(0, stopsAfter), result: result && expected[at] },
    ].map((each) => JSON.stringify(each));
    if (found !== wanted) throw new Error(`request ${at}, which ${fate}: ${found}, not ${wanted}`);
  }
  return outcomes.filter(({ result, metFault }) => !result && !metFault).length;
}

/** Mostly short prompts, and some that take several chunks. */
export function randomJobs(random, count, vocabularySize) {
  return Array.from({ length: count }, () => {
    const length = random.pick([1, random.integer(2, 12), random.integer(2, 40), 64, 65, 131]);
    const prompt = Array.from({ length }, () => random.integer(0, vocabularySize - 1));
    const eosTokenId = random.integer(0, vocabularySize - 1);
    return { prompt, options: { maxNewTokens: random.integer(1, 20), eosTokenId } };
  });
}

/**
 * Jobs of which most start as an earlier one's prompt and answer do, and what `solve` expects of each.
 * No prompt is longer than `longest`.
 */
export async function relatedJobs(random, count, vocabularySize, solve, longest = 139) {
  const jobs = randomJobs(random, count, vocabularySize);
  const expected = [];
  for (const [at, job] of jobs.entries()) {
    if (at > 0 && random.integer(0, 2) > 0) {
      const earlier = random.integer(Math.max(0, at - 6), at - 1);
      const text = [...jobs[earlier].prompt, ...expected[earlier].tokens];
      const shared = text.slice(0, random.pick([text.length, random.integer(1, text.length)]));
      job.prompt = [...shared, ...job.prompt.slice(0, random.integer(0, 70))].slice(0, longest);
    }
    expected.push(await solve(job));
  }
  return { jobs, expected };
}

export async function eachAlone(ort, session, jobs, encoder) {
  const results = [];
  for (const { prompt, options } of jobs) {
    results.push(await plainLoop(ort, session, prompt, options, encoder));
  }
  return results;
}
