// Runs one section for the runner, which calls this in a process of the section's own.

/**
 * @param {import('./timing.js').Options} options
 * @returns {import('./report.js').Context}
 */
export const contextFor = (options) => ({
  ...options,
  wants: (name) => options.cases.length === 0 || options.cases.includes(name),
});

/** @param {{ module: string, options: import('./timing.js').Options }} request */
export async function runSection({ module, options }) {
  /** @type {{ run: import('./report.js').Section }} */
  const { run } = await import(module);
  return run(contextFor(options));
}
