// Calls a module's export in a new Node process. Linear memory never shrinks and compiled code
// stays warm, so nothing else gives one measurement a start that the last one has not touched.
import { fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const thisFile = fileURLToPath(import.meta.url);

/**
 * @param {URL} module
 * @param {string} name The exported function.
 * @param {unknown} [argument] Sent as JSON, as the result is.
 * @returns {Promise<unknown>}
 */
export function inFreshProcess(module, name, argument = null) {
  const call = JSON.stringify(argument);
  const child = fork(thisFile, [module.href, name, call]);
  return new Promise((resolve, reject) => {
    /** @type {unknown} */
    let result;
    child.on('message', (message) => (result = message));
    child.on('error', reject);
    child.on('close', (code) => {
      if (code === 0 && result !== undefined) resolve(result);
      else reject(new Error(`${name}(${call}) in ${fileURLToPath(module)} failed`));
    });
  });
}

async function answerParent() {
  const [module, name, call] = process.argv.slice(2);
  const result = await (await import(module))[name](JSON.parse(call));
  process.send?.(result, () => process.exit());
}

// Not awaited: a module that imports this file would wait for that in turn.
if (process.argv[1] === thisFile) void answerParent();
