// A batcher's runners: those that are ready, those still loading, and those that have gone.
import { isThenable } from '../base/returned.js';
import { describeRunner, isRunnerGone } from '../base/runners.js';
import type { Host } from './host.js';
import type { BatcherSettings } from './options.js';
import { Lane } from './policy/lanes.js';
import type { Crew } from './run/execution.js';
import { Supervisor } from './run/supervisor.js';
import type { Runner } from './types.js';

/** What a roster tells its driver. */
export interface RosterHooks {
  /** A lane may have become usable. */
  onChange(): void;
  /** No runner can take the jobs that wait. */
  onNoneLeft(error: unknown): void;
}

export class Roster {
  readonly #supervisors = new Map<Lane, Supervisor>();
  /** The runners that have neither described their model, nor are being asked to. */
  readonly #unasked = new Map<Lane, Runner>();
  /** The lanes whose runner gave no description when it was last asked. It may yet. */
  readonly #silent = new Set<Lane>();
  readonly #hooks: RosterHooks;

  constructor(
    { runners, steps, limits }: BatcherSettings,
    shared: Pick<Crew, 'totals' | 'tester'>,
    host: Host,
    hooks: RosterHooks,
  ) {
    this.#hooks = hooks;
    for (const runner of runners) {
      const lane = new Lane();
      const onStuck = (isStuck: boolean): void => {
        if (lane.isStuck === isStuck) return;
        lane.isStuck = isStuck;
        hooks.onChange();
      };
      const crew = { runner, steps, onStuck, ...shared };
      lane.isReady = false;
      this.#supervisors.set(lane, new Supervisor(crew, lane, limits, host));
      this.#unasked.set(lane, runner);
    }
  }

  get size(): number {
    return this.#supervisors.size;
  }

  get lanes(): Lane[] {
    return [...this.#supervisors.keys()];
  }

  get supervisors(): Supervisor[] {
    return [...this.#supervisors.values()];
  }

  get hasFreeLane(): boolean {
    for (const lane of this.#supervisors.keys()) if (lane.isReady && !lane.current) return true;
    return false;
  }

  supervisorOf(lane: Lane): Supervisor {
    return this.#supervisors.get(lane) as Supervisor;
  }

  /** A runner gets no batch before it has answered, so one that never loads holds nobody up. */
  askForDescriptions(): void {
    if (this.#unasked.size === 0) return;
    for (const [lane, runner] of this.#unasked) {
      this.#unasked.delete(lane);
      const supervisor = this.supervisorOf(lane);
      const answer = describeRunner(runner);
      if (!isThenable(answer)) {
        supervisor.takeDescription(answer);
        continue;
      }
      answer.then(
        (description) => {
          supervisor.takeDescription(description);
          this.#silent.delete(lane);
          this.#hooks.onChange();
        },
        (error) => this.#takeSilence(lane, runner, error),
      );
    }
  }

  /** Says whether another runner is left. The last stays, so that every request gets its error. */
  retire(lane: Lane): boolean {
    return this.#supervisors.size > 1 && this.#supervisors.delete(lane);
  }

  #takeSilence(lane: Lane, runner: Runner, error: unknown): void {
    const isRetired = isRunnerGone(error) && this.retire(lane);
    if (!isRetired) {
      this.#silent.add(lane);
      this.#unasked.set(lane, runner);
    }
    if (this.lanes.every((each) => this.#silent.has(each))) {
      this.#hooks.onNoneLeft(isRunnerGone(error) ? error.cause : error);
    }
  }
}
