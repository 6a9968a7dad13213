// Refusing arguments that a method does not take. JavaScript would drop them silently, and
// `add(x, { alpha: 2 })` or `view(shape, { inplace: true })` would then do something else than asked.
import { refuseSurplus } from '../base/arguments.js';

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** JavaScript itself, or an event that they listen to, may hand these an argument. */
const CALLED_BY_OTHERS = ['constructor', 'dispose', 'toJSON', 'toString'];

/**
 * Has every method of a class refuse more arguments than it has parameters. A method's `length`
 * leaves out a rest parameter, so `counts` says how many such a method takes.
 * @internal
 */
export function limitArguments(prototype: object, counts: Record<string, number> = {}): void {
  const members = prototype as Record<string, Method>;
  for (const name of Object.getOwnPropertyNames(prototype)) {
    const method = Object.getOwnPropertyDescriptor(prototype, name)?.value as Method | undefined;
    if (!method || CALLED_BY_OTHERS.includes(name)) continue;
    const count = counts[name] ?? method.length;
    if (count === Infinity) continue;
    members[name] = function (...args) {
      if (args.length > count) refuseSurplus(name, args, count);
      return method.apply(this, args);
    };
  }
}
