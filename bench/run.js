// The benchmark's command line: picks sections, runs each in its own process, prints the tables.
import { parseArgs } from 'node:util';
import { inFreshProcess } from './lib/fresh-process.js';
import { writeToDocs } from './lib/pages.js';
import { describeMachine, toMarkdown } from './lib/report.js';

/** @type {Record<string, { module: string, title: string }>} */
const SECTIONS = {
  memory: { module: 'sections/memory.js', title: 'Peak memory of padding, by method' },
  'op-memory': { module: 'sections/op-memory.js', title: 'Peak memory of the in-place ops' },
  padding: { module: 'sections/padding.js', title: 'Padding and collation against the peers' },
  ops: { module: 'sections/ops.js', title: 'The other ops against the peers' },
  math: { module: 'sections/math.js', title: 'Math against the peers' },
  quantised: { module: 'sections/quantised.js', title: 'A quantised index against float32' },
  images: { module: 'images/section.js', title: 'Pictures to tensors against the peers' },
  audio: { module: 'audio/section.js', title: 'Recordings to text against the peers' },
  boxes: { module: 'images/boxes.js', title: 'Non-maximum suppression against TensorFlow.js' },
  sweep: { module: 'sections/sweep.js', title: 'Padding by row length, against memcpy' },
  cliffs: { module: 'sections/cliffs.js', title: 'Every op by dtype and layout, against float32' },
  scaling: { module: 'sections/scaling.js', title: 'Ten times the work' },
  startup: { module: 'sections/startup.js', title: 'Download size and time to a first result' },
  chromium: { module: 'sections/chromium.js', title: 'The races in Chromium' },
  batching: { module: 'batching/section.js', title: 'Batching real models' },
  checking: { module: 'batching/checking.js', title: 'What it costs to test the answers' },
  windows: { module: 'batching/windows.js', title: 'Long samples in windows' },
  search: { module: 'batching/search.js', title: 'Semantic search against Transformers.js' },
  workers: { module: 'workers/section.js', title: 'Real models on two workers' },
  files: { module: 'files/section.js', title: 'Saving and loading against the file system' },
  generation: { module: 'generation/section.js', title: 'Many prompts through one decoder' },
};

const USAGE = `Usage: npm run bench -- [section[:case,...] ...] [--write | --smoke | --fastest]

${Object.entries(SECTIONS)
  .map(([name, { title }]) => `  ${name.padEnd(11)}${title}`)
  .join('\n')}

A case is named in its table's first column, as in padding:tiny,tokens or sweep:reflect.

  --write    put the figures of whole sections into bench/tables.md, and sum them up in bench/README.md
  --smoke    check every contender's output, and time nothing
  --fastest  report the fastest sample instead of the median, for tuning on a busy machine`;

/**
 * @param {string} problem
 * @returns {never}
 */
function refuse(problem) {
  console.error(`${problem}\n\n${USAGE}`);
  process.exit(2);
}

function readCommandLine() {
  const flag = /** @type {const} */ ({ type: 'boolean', default: false });
  try {
    return parseArgs({
      allowPositionals: true,
      options: { write: flag, smoke: flag, fastest: flag, help: flag },
    });
  } catch (error) {
    return refuse(/** @type {Error} */ (error).message);
  }
}

const { values, positionals } = readCommandLine();
const { write, smoke, fastest, help } = values;
if (help) {
  console.log(USAGE);
  process.exit();
}

const requests = (positionals.length > 0 ? positionals : Object.keys(SECTIONS)).map((argument) => {
  const [name, cases] = argument.split(':');
  if (!Object.hasOwn(SECTIONS, name)) refuse(`There is no section "${name}".`);
  if (write && (cases || smoke || fastest)) refuse('--write takes the medians of whole sections.');
  return { name, cases: cases ? cases.split(',') : [] };
});

if (!smoke) console.log(describeMachine());
/** @type {import('./lib/report.js').Row[]} */
const judged = [];
for (const { name, cases } of requests) {
  const { module, title } = SECTIONS[name];
  if (!smoke) console.log(`\n## ${title} (${name})\n`);
  const request = { module: new URL(module, import.meta.url), options: { smoke, fastest, cases } };
  const tables = /** @type {import('./lib/report.js').Table[]} */ (
    await inFreshProcess(new URL('lib/section.js', import.meta.url), 'runSection', request).catch(
      () => undefined, // The section's process has printed its own error.
    )
  )?.filter(({ rows }) => rows.length > 0);
  if (!tables) {
    console.error(`${name}: failed`);
    process.exitCode = 1;
  } else if (smoke) {
    console.log(`${name}: outputs are right`);
  } else if (tables.length === 0) {
    refuse(`Section "${name}" has no case "${cases.join()}".`);
  } else {
    console.log(toMarkdown(tables));
    if (write && !tables.some(({ skipped }) => skipped)) await writeToDocs(name, tables);
    judged.push(...tables.flatMap(({ rows }) => rows.filter(({ met }) => met !== undefined)));
  }
}
if (!smoke)
  console.log(`\n${judged.filter(({ met }) => met).length} of ${judged.length} targets met.`);
