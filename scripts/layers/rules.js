// Which files may depend on which. `npm run lint -- layers` checks the sources against these.

/**
 * @typedef {object} Rules
 * @property {string[]} order Folders and single files, lowest first. A file may use its own layer
 *   and those before it. A folder's layer includes its subfolders.
 * @property {{ from: string, to: string, reason: string }[]} exceptions Dependencies of one file on
 *   another that are allowed although they point upward or close a cycle.
 */

/** @type {Rules} */
export const cRules = {
  order: [
    'src/tensordict_constants.h',
    'src/tensordict.h',
    'src/base',
    'src/memory',
    'src/kernels',
    'src/tree',
    'src/engine',
    'src/ops',
    'src/image',
    'src/audio',
    'src/batch',
    'src/init.c',
    'bindings',
  ],
  exceptions: [],
};

/** @type {Rules} */
export const typeScriptRules = {
  order: [
    'bindings',
    'js/base',
    'js/async',
    'js/nodes',
    'js/input',
    'js/core',
    'js/api',
    'js/audio',
    'js/vision',
    'js/collate',
    'js/batcher/policy',
    'js/batcher/types.ts',
    'js/batcher/queue',
    'js/batcher/host.ts',
    'js/batcher/check',
    'js/batcher/run',
    'js/batcher/windows',
    'js/batcher',
    'js/internal.ts',
    'js/index.ts',
    'js/workerd',
    'js/adapters',
    'js/worker',
    'js/io',
    'js/generate',
  ],
  exceptions: [],
};
