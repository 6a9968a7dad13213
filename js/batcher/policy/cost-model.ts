// Learns what a model call costs beside an element, from the runs that the batcher times.
// It fits `time = perCall + perElement × elements + perSample × samples` to recent runs. No plan
// changes the last term, but without it a cost of each sample would pass for a cost of the call.

interface Timing {
  /** 1, the elements and the samples: what the three costs multiply. */
  terms: number[];
  ms: number;
  /** The number of runs, and their total time, when this one ended. */
  run: number;
  clock: number;
}

/** Until runs have taken this long in all, their timings say little and there is little to gain. */
const WARM_UP_MS = 20;
const RECENT_RUNS = 128;
const REFIT_MS = 100;
/** An experiment is repeated only after this many times its cost, so experiments take 2%. */
const PATIENCE = 50;
/** Differences in time below this share are taken for noise. */
const NOISE = 0.05;

/**
 * Minimises the sum of relative errors, by reweighted least squares. A run slowed by a compiler or
 * a garbage collection then has almost no pull, and short runs count as much as long ones.
 */
function fit(timings: Timing[]): number[] {
  let costs = [0, 0, 0];
  for (let pass = 0; pass < 5; pass++) {
    const rows = costs.map(() => [0, 0, 0, 0]);
    for (const { terms, ms } of timings) {
      const predicted = costs[0] + costs[1] * terms[1] + costs[2] * terms[2];
      const weight = 1 / (ms * ms * Math.max(Math.abs(predicted / ms - 1), NOISE));
      for (let i = 0; i < 3; i++) {
        for (let j = 0; j < 3; j++) rows[i][j] += weight * terms[i] * terms[j];
        rows[i][3] += weight * terms[i] * ms;
      }
    }
    // Where the runs cannot tell the last term from the others, this keeps it at zero.
    rows[2][2] *= 1.01;
    rows.forEach((pivot, i) => {
      for (const row of rows) {
        const factor = row === pivot ? 0 : row[i] / pivot[i];
        for (let j = 0; j < 4; j++) row[j] -= factor * pivot[j];
      }
    });
    costs = rows.map((row, i) => row[3] / row[i]);
  }
  return costs;
}

function msPerElement(timings: Timing[]): number {
  const total = (of: (timing: Timing) => number) => timings.reduce((sum, t) => sum + of(t), 0);
  return total(({ ms }) => ms) / total(({ terms }) => terms[1]);
}

/** Whether two call costs are too near for their plans to differ much. */
export function areAlike(one: number | undefined, other: number | undefined): boolean {
  const ratio = (one ?? NaN) / (other ?? NaN);
  return one === other || (ratio > 0.7 && ratio < 1.4);
}

export class CostModel {
  /** A call's cost in elements; undefined while unknown, negative where batching is a loss. */
  callCost: number | undefined;
  #callMs = 0;
  #timings: Timing[] = [];
  #lastAlone: Timing | undefined;
  #runs = 0;
  #clock = 0;
  #fittedAt = 0;

  /** Whether to run one sample alone: full batches hide the cost of the call itself. */
  get wantsLoneRun(): boolean {
    const { run, clock } = this.#lastAlone ?? { run: 0, clock: -Infinity };
    return (
      this.#clock >= WARM_UP_MS &&
      this.#runs - run >= Math.max(3, Math.min(this.#runs, RECENT_RUNS) / 3) &&
      this.#clock - clock >= PATIENCE * this.#callMs
    );
  }

  /** Takes in one run. `callCost` moves only when it moves far enough to plan again. */
  record(samples: number, elements: number, elapsed: number): void {
    // The first run pays for compiling and allocating.
    if (this.#runs++ === 0) return;
    // Browsers round their clocks, to a millisecond at worst.
    const ms = elapsed || 1;
    this.#clock += ms;
    const timing = { terms: [1, elements, samples], ms, run: this.#runs, clock: this.#clock };
    this.#timings.push(timing);
    if (samples === 1) this.#lastAlone = timing;
    // Fitting must stay cheap beside the runs themselves.
    if (this.#runs > 16 && this.#clock - this.#fittedAt < Math.min(REFIT_MS, this.#clock / 4))
      return;
    this.#fittedAt = this.#clock;

    // The older half is forgotten, since a runtime speeds up as it warms.
    const recent = Math.max(6, Math.min(this.#runs / 2, RECENT_RUNS));
    this.#timings = this.#timings.filter(
      ({ run, clock, ms }) =>
        this.#runs - run < recent || this.#clock - clock < Math.min(PATIENCE * ms, clock),
    );
    if (this.#clock < WARM_UP_MS) return;
    const estimate = this.#estimate();
    if (!areAlike(estimate, this.callCost)) this.callCost = estimate;
  }

  #estimate(): number | undefined {
    const timings = this.#timings;
    const alone = timings.filter(({ terms }) => terms[2] === 1);
    const batched = timings.filter(({ terms }) => terms[2] > 1);
    if (alone.length === 0 || timings.length < 3) return this.callCost;
    const sizes = timings.map(({ terms }) => terms[1]);
    const largest = Math.max(...sizes);
    // With runs all alike there is nothing to fit, and the first guess brings some variety.
    if (largest <= 1.5 * Math.min(...sizes)) return undefined;

    const [perCall, perElement] = fit(timings);
    this.#callMs = perCall;
    // On a busy machine short runs mostly slip between interruptions, which only totals show.
    if (perCall < 0 && msPerElement(alone) < (1 - 2 * NOISE) * msPerElement(batched)) return -1;
    // Elements that look free are known to be so only near the sizes that were tried.
    return perCall > 0 ? perCall / Math.max(perElement, perCall / (16 * largest)) : 0;
  }
}
