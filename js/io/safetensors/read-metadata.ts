// Choosing which of the descriptions in a safetensors file's metadata to read.
import { expect, fault } from '../errors.js';
import { isObject, isSize, parseJson, type JsonObject } from '../json.js';
import { parsePythonJson } from '../python-json.js';
import { expectInLayout, LAYOUT, type Layout } from './layout.js';
import { OWN_KEY, OWN_VERSION, PYTHON_KEY, PYTHON_VERSION } from './names.js';
import { readOwnLayout } from './own-layout.js';
import { findPythonValue, readPythonLayout } from './python-layout.js';

function readRoot(text: unknown, version: number, parse = parsePythonJson): unknown {
  expect(typeof text === 'string', `${LAYOUT} to be a string`);
  const description = parse(LAYOUT, text);
  expectInLayout(isObject(description) && isSize(description.version), 'a version');
  if (description.version !== version) {
    const versions = `has version ${description.version}, and this release reads version ${version}`;
    fault('FORMAT', `${LAYOUT} ${versions}; update tensordict-wasm`);
  }
  return description.root;
}

/** Undefined for a file that describes no container. */
export function readMetadata(metadata: JsonObject): Layout | undefined {
  const { [OWN_KEY]: own, [PYTHON_KEY]: shared } = metadata;
  if (own === undefined && shared === undefined) return undefined;
  const ownRoot = own === undefined ? undefined : readRoot(own, OWN_VERSION);
  const root = readRoot(shared, PYTHON_VERSION);
  if (own !== undefined) return readOwnLayout(ownRoot, (path) => findPythonValue(root, path));
  if (!isObject(root) || root.kind === undefined) return readPythonLayout(root);
  // Our first release wrote JavaScript's JSON, in which a long run of digits is a number.
  return readOwnLayout(readRoot(shared, PYTHON_VERSION, parseJson));
}
