// The decoder on real models: many prompts, conversations, a model with an encoder, and memory.
import { inFreshProcess } from '../lib/fresh-process.js';
import { chatServer, longAnswer } from './chat.js';
import { race } from './race.js';
import { translation } from './translation.js';

/** @type {import('../lib/report.js').Section} */
export async function run({ smoke, wants }) {
  const tables = [];
  if (wants('speed')) tables.push(await race(smoke));
  if (wants('chat')) tables.push(await chatServer(smoke));
  if (wants('text') && !smoke) tables.push(await longAnswer());
  if (wants('t5')) tables.push(await translation(smoke));
  if (wants('memory') && !smoke) {
    const table = await inFreshProcess(new URL('memory.js', import.meta.url), 'measureMemory');
    tables.push(/** @type {import('../lib/report.js').Table} */ (table));
  }
  return tables;
}
