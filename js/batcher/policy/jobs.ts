// A sample as the policy sees it, and the queue of those that wait.

/** Which samples may share a batch: any that can be padded together, those of equal sizes, or none. */
export type Batching = 'padded' | 'equal' | 'alone';

export interface Job {
  /** The padded size, which is what the planner goes by. */
  readonly length: number;
  /** Only jobs of one group can share a batch. */
  readonly group: string;
  /** It is equal for the jobs of one group that would each be padded to the same sizes alone. */
  readonly sizeGroup: string;
  readonly arrival: number;
}

export interface Limits {
  maxBatchSize: number;
  maxTokens: number;
  callCost: number | 'auto';
  maxWaitMs: number;
  maxQueue: number;
}

export function countPadded(batch: readonly Job[]): number {
  return batch.length * batch.reduce((most, job) => Math.max(most, job.length), 0);
}

export function meanLength(jobs: readonly Job[]): number {
  return jobs.reduce((sum, job) => sum + job.length, 0) / jobs.length;
}

/** The jobs that have not started, oldest first. */
export class JobQueue<J extends Job> {
  totalLength = 0;
  /** The length that each job adds to the total. */
  #lengths = new Map<J, number>();

  get size(): number {
    return this.#lengths.size;
  }

  has(job: J): boolean {
    return this.#lengths.has(job);
  }

  /** A job that is added again keeps its place, and is counted with its present length. */
  add(job: J): void {
    this.totalLength += job.length - (this.#lengths.get(job) ?? 0);
    this.#lengths.set(job, job.length);
  }

  /** Says whether the job was there. */
  remove(job: J): boolean {
    this.totalLength -= this.#lengths.get(job) ?? 0;
    const wasThere = this.#lengths.delete(job);
    // Once a Map is old, V8 keeps all that has passed through it until a full garbage collection.
    if (wasThere && this.size === 0) this.#lengths = new Map();
    return wasThere;
  }

  oldest(count: number): J[] {
    const jobs: J[] = [];
    for (const job of this.#lengths.keys()) {
      if (jobs.length >= count) break;
      jobs.push(job);
    }
    return jobs;
  }
}
