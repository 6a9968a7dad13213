import { fileURLToPath } from 'node:url';
import { python } from '../../scripts/lib/python.js';

const script = fileURLToPath(new URL('python_generation.py', import.meta.url));

/** The greedy tokens of each job from Python's transformers, for a model's name or folder. */
export function tokensFromPython(model, jobs) {
  return JSON.parse(python([script, model], { input: JSON.stringify(jobs) }));
}
