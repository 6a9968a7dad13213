// What the package's other entries need of the main one, beyond its public API. They cannot bundle
// these themselves, since a program must hold one arena. It is left out of the published types.
import { BatcherCore } from './batcher/core.js';
import { methodsOf } from './batcher/methods.js';
import { RunnerCall } from './batcher/run/runner-call.js';
import { isLent, snapshotOf } from './core/snapshot.js';

export const internal = { BatcherCore, methodsOf, RunnerCall, isLent, snapshotOf };
