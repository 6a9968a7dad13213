// A plain JavaScript model of trees, storage, owners and locks.
//
// Every node has one batch dimension. All the elements of a tensor's row are equal, so a storage is
// one number for each row, and a tensor is the list of the rows that it sees.

export function leafOf(values, width) {
  return { size: values.length, storage: { values, width }, rows: values.map((_, at) => at) };
}

export function dictOf(size, entries = []) {
  const node = { size, entries: new Map(), isLocked: false };
  for (const [key, child] of entries) link(node, key, child);
  return node;
}

export function link(parent, key, child) {
  parent.entries.set(key, Object.assign(child, { parent, key, owner: undefined }));
}

export function unlink(node) {
  if (node.parent?.entries.get(node.key) === node) node.parent.entries.delete(node.key);
  node.parent = undefined;
}

export const valuesOf = ({ storage, rows }) => rows.map((row) => storage.values[row]);
export const nodesUnder = (node) => [
  node,
  ...[...(node.entries?.values() ?? [])].flatMap(nodesUnder),
];
export const leavesUnder = (node) => nodesUnder(node).filter((each) => !each.entries);
export const lineOf = (node) => (node ? [node, ...lineOf(node.parent)] : []);
export const isContiguous = ({ rows }) => rows.every((row, at) => row === rows[0] + at);

function mapTree(node, size, mapLeaf) {
  if (!node.entries) return mapLeaf(node);
  return dictOf(
    size,
    [...node.entries].map(([key, child]) => [key, mapTree(child, size, mapLeaf)]),
  );
}

/** A tree that sees the rows `picks` of the same storage. */
export function viewOf(node, picks = Array.from({ length: node.size }, (_, at) => at)) {
  const size = picks.length;
  return mapTree(node, size, ({ storage, rows }) => ({
    size,
    storage,
    rows: picks.map((at) => rows[at]),
  }));
}

/** A tree of the rows `picks` on new storage. A pick outside the rows gives `fill`. */
export function copyOf(node, picks, fill) {
  return mapTree(node, picks.length, (leaf) => {
    const values = valuesOf(leaf);
    return leafOf(
      picks.map((at) => values[at] ?? fill),
      leaf.storage.width,
    );
  });
}

/** The codes that appending `rows` to `node` may be refused with, for their keys and widths. */
export function mismatchesOf(node, rows) {
  if (!node.entries && !rows.entries) {
    return node.storage.width === rows.storage.width ? {} : { SHAPE: true };
  }
  const keysOf = ({ entries }) => entries && [...entries.keys()].sort().join();
  if (keysOf(node) !== keysOf(rows)) return { KEY: true };
  const below = [...node.entries].map(([key, child]) => mismatchesOf(child, rows.entries.get(key)));
  return Object.assign({}, ...below);
}

/** A tree of the rows of `node` and then those of `rows`, on new storage. */
export function joinedOf(node, rows) {
  if (!node.entries) return leafOf([...valuesOf(node), ...valuesOf(rows)], node.storage.width);
  return dictOf(
    node.size + rows.size,
    [...node.entries].map(([key, child]) => [key, joinedOf(child, rows.entries.get(key))]),
  );
}

/** What an in-place op does: each node takes on the contents of its like in `result`. */
export function takeOn(node, result) {
  const contents = nodesUnder(result);
  nodesUnder(node).forEach((each, at) => {
    const { size, storage, rows } = contents[at];
    Object.assign(each, { size, storage, rows });
  });
}

export function free(node) {
  for (const each of nodesUnder(node)) each.isDisposed = true;
}

export function elementsOf(leaf) {
  const { width } = leaf.storage;
  const data = new Int32Array(leaf.size * width);
  valuesOf(leaf).forEach((value, row) => data.fill(value, row * width, (row + 1) * width));
  return data;
}

/** What `toObject()` should give. */
export function plainOf(node) {
  if (node.entries)
    return Object.fromEntries([...node.entries].map(([key, child]) => [key, plainOf(child)]));
  return { data: elementsOf(node), shape: [node.size, node.storage.width], dtype: 'int32' };
}

/**
 * What `memory.stats()` should count for these roots. The rows of a storage that no tensor sees any
 * more may have been freed.
 */
export function totalsOf(roots) {
  const seen = new Map();
  for (const { storage, rows } of roots.flatMap(leavesUnder)) {
    seen.set(storage, new Set([...(seen.get(storage) ?? []), ...rows]));
  }
  let [leastBytes, mostBytes] = [0, 0];
  for (const [{ values, width }, rows] of seen) {
    leastBytes += 4 * rows.size * width;
    mostBytes += 4 * values.length * width;
  }
  return { liveNodes: roots.flatMap(nodesUnder).length, leastBytes, mostBytes };
}
