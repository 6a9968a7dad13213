// Joining and splitting the text of keys, which the core knows only by number.
import { Kind } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { fail, refuse } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import { readKey } from '../base/arguments.js';
import { FIELDS, type DictDraft, type Draft, type FieldClass } from '../input/entries.js';
import { getEntry, setEntry } from './edit.js';
import { classOf, handleOf, wrapResult, type Handle } from '../nodes/handles.js';
import { describe, describeEntries, isContainer, keyOf, type Info } from '../nodes/read.js';
import { lentChildren, redraft } from './rebuild.js';

export function readSeparator(op: string, separator: unknown = '.'): string {
  if (typeof separator === 'string' && separator !== '') return separator;
  return refuse(op, 'the separator', 'a string of one character or more', separator);
}

function leafPaths(op: string, container: Info): string[][] {
  return describeEntries(op, container, true).flatMap(([key, entry]) =>
    isContainer(entry) ? leafPaths(op, entry).map((path) => [key, ...path]) : [[key]],
  );
}

function viewOf(handle: Handle): Draft {
  return { kind: 'node', handle, isView: true };
}

function refuseClash(op: string, key: string): never {
  return fail(op, 'KEY', `two entries would both be at '${key}'`);
}

export function flattenedDraft(op: string, container: Handle, separator: string): Draft {
  return redraft(op, container, true, (dict) => {
    const entries = new Map<string, Draft>();
    for (const path of leafPaths(op, describe(op, dict.node))) {
      const key = path.join(separator);
      if (entries.has(key)) refuseClash(op, key);
      entries.set(key, viewOf(handleOf(op, getEntry(op, dict, path))));
    }
    return [...entries];
  });
}

/** What lies at one path: an entry with just that key, the entries whose keys go on, or both. */
interface Branch {
  entry?: { key: string; handle: Handle };
  below: Map<string, Branch>;
}

/** Sets every entry below `branch` in `container`, which must not have it yet. */
function mergeInto(op: string, container: Handle, branch: Branch, path: string[]): void {
  for (const [part, inner] of branch.below) {
    const { entry } = inner;
    const innerPath = [...path, part];
    if (entry && calls.has(container.node, innerPath)) refuseClash(op, entry.key);
    if (entry) setEntry(op, container, innerPath, entry.handle.object);
    mergeInto(op, container, inner, innerPath);
  }
}

function draftOf(op: string, branch: Branch, cls: FieldClass | undefined): Draft {
  const { entry, below } = branch;
  if (!entry) return { kind: 'dict', cls, entries: entriesOf(op, branch, cls) };
  if (below.size === 0) return viewOf(entry.handle);
  if (calls.nodeFamily(entry.handle.node) < Kind.dict) refuseClash(op, entry.key);
  const merged = handleOf(op, wrapResult(checked(op, calls.nodeAlias(entry.handle.node))));
  mergeInto(op, merged, branch, []);
  return viewOf(merged);
}

function entriesOf(op: string, branch: Branch, cls: FieldClass | undefined): DictDraft['entries'] {
  return [...branch.below].map(([key, inner]) => {
    const field = cls?.[FIELDS]?.get(key);
    return [key, draftOf(op, inner, typeof field === 'string' ? undefined : field)];
  });
}

/** It makes temporary containers, so it must run in a scope. */
export function unflattenedDraft(op: string, container: Handle, separator: string): Draft {
  return redraft(op, container, true, (dict) => {
    const root: Branch = { below: new Map() };
    for (const handle of lentChildren(op, dict)) {
      const key = keyOf(handle.node);
      let branch = root;
      for (const part of readKey(op, key.split(separator))) {
        const next = branch.below.get(part) ?? { below: new Map() };
        branch.below.set(part, next);
        branch = next;
      }
      branch.entry = { key, handle };
    }
    return entriesOf(op, root, classOf(dict.node));
  });
}
