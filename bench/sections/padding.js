// The padding races in Node. Their leads are the docs' chart.
import { PADDING_RACES } from '../cases/padding.js';
import { runRaces } from '../lib/race.js';

/** @type {import('../lib/report.js').Section} */
export async function run(context) {
  const { table, bars } = await runRaces(PADDING_RACES, context);
  return [{ ...table, bars }];
}
