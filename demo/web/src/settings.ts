// The state of every control, kept in the URL's fragment so that a link reproduces the page.

import { State } from './shared/state.js';

export const VIEWS = ['pad', 'memory', 'batch', 'search'] as const;
export const MODES = ['constant', 'replicate', 'reflect', 'symmetric', 'circular'] as const;
export const CONTAINERS = ['dense', 'lazy'] as const;
export const OPERATIONS = ['pad', 'delete'] as const;
export const SIZES_MIB = [16, 64, 256] as const;
export const LAYOUTS = ['dominant', 'four', 'sixteen'] as const;
export const CAPS = ['none', 'snug', 'tight'] as const;
export const WIDTH_RANGE = { min: -4, max: 4 };
export const BATCH_SIZE_RANGE = { min: 1, max: 16 };
export const CALL_COST_RANGE = { min: 0, max: 100 };
export const WORKERS_RANGE = { min: 1, max: 8 };

/** Safari allows 100 history updates in ten seconds, which a dragged slider would pass. */
const URL_WRITES = { windowMs: 10_000, atOnce: 50, thenEveryMs: 300 };

interface Field<T> {
  initial: T;
  expected: string;
  parse: (text: string) => T | undefined;
}

function oneOf<T>(choices: readonly T[], initial = choices[0]): Field<T> {
  return {
    initial,
    expected: `one of ${choices.join(', ')}`,
    parse: (text) => choices.find((choice) => String(choice) === text),
  };
}

function whole({ min, max }: typeof WIDTH_RANGE, initial: number): Field<number> {
  return {
    initial,
    expected: `a whole number from ${min} to ${max}`,
    parse: (text) => (/^-?\d+$/.test(text) && +text >= min && +text <= max ? +text : undefined),
  };
}

/** Reads any JS number. NaN and the infinities pass: refusing those is the library's job. */
export function parseNumber(text: string): number | undefined {
  const trimmed = text.trim().replace('−', '-');
  const value = Number(trimmed);
  return trimmed === 'NaN' || (trimmed !== '' && !Number.isNaN(value)) ? value : undefined;
}

const FIELDS = {
  view: oneOf(VIEWS),
  top: whole(WIDTH_RANGE, 0),
  bottom: whole(WIDTH_RANGE, 1),
  left: whole(WIDTH_RANGE, 0),
  right: whole(WIDTH_RANGE, 2),
  mode: oneOf(MODES),
  value: { initial: 0, expected: 'a number', parse: parseNumber },
  inplace: oneOf([true, false]),
  container: oneOf(CONTAINERS),
  operation: oneOf(OPERATIONS),
  size: oneOf(SIZES_MIB, 64),
  layout: oneOf(LAYOUTS, 'four'),
  cap: oneOf(CAPS),
  batchSize: whole(BATCH_SIZE_RANGE, 4),
  callCost: whole(CALL_COST_RANGE, 10),
  masks: oneOf([false, true]),
  workers: whole(WORKERS_RANGE, 2),
};

type Name = keyof typeof FIELDS;
export type Settings = { [N in Name]: (typeof FIELDS)[N]['initial'] };

export interface ViewProps {
  settings: Settings;
  update: (change: Partial<Settings>) => void;
}

const NAMES = Object.keys(FIELDS) as Name[];
export const DEFAULTS = Object.fromEntries(
  NAMES.map((name) => [name, FIELDS[name].initial]),
) as Settings;

export function toHash(settings: Settings): string {
  const named = NAMES.filter((name) => name === 'view' || settings[name] !== DEFAULTS[name]);
  return `#${new URLSearchParams(named.map((name) => [name, String(settings[name])])).toString()}`;
}

function fromHash(hash: string): { settings: Settings; faults: string[] } {
  const settings = { ...DEFAULTS };
  const faults: string[] = [];
  const quote = (text: string): string => `“${text.slice(0, 24)}${text.length > 24 ? '…' : ''}”`;
  for (const [key, text] of new URLSearchParams(hash.slice(1))) {
    const name = NAMES.find((known) => known === key);
    const value = name && FIELDS[name].parse(text);
    if (!name) faults.push(`There is no setting called ${quote(key)}.`);
    else if (value !== undefined) Object.assign(settings, { [name]: value });
    else faults.push(`“${name}” must be ${FIELDS[name].expected}, not ${quote(text)}.`);
  }
  return { settings, faults: faults.slice(0, NAMES.length) };
}

/** The settings, and what was wrong with the link that they came from. */
export const link = new State(fromHash(location.hash));

let recentWrites = 0;
let lateWrite: number | undefined;

function cancelLateWrite(): void {
  clearTimeout(lateWrite);
  lateWrite = undefined;
}

/** Brings the URL up to date now, so that Back returns to the page as it is. */
export function writeUrl(): void {
  cancelLateWrite();
  recentWrites++;
  setTimeout(() => recentWrites--, URL_WRITES.windowMs);
  history.replaceState(null, '', toHash(link.value.settings));
}

export function update(change: Partial<Settings>): void {
  link.set({ settings: { ...link.value.settings, ...change }, faults: [] });
  if (recentWrites < URL_WRITES.atOnce) writeUrl();
  else lateWrite ??= window.setTimeout(writeUrl, URL_WRITES.thenEveryMs);
}

export function followUrl(): void {
  addEventListener('hashchange', ({ newURL }) => {
    cancelLateWrite();
    link.set(fromHash(new URL(newURL).hash));
  });
  addEventListener('beforeunload', () => {
    if (lateWrite !== undefined) writeUrl();
  });
}
