// The races of the other ops in Node.
import { OP_RACES } from '../cases/ops.js';
import { runRaces } from '../lib/race.js';

/** @type {import('../lib/report.js').Section} */
export const run = async (context) => [(await runRaces(OP_RACES, context)).table];
