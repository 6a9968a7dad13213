// Saving over a folder deletes only the dict that was saved there, and a load sees one version of it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { lazyStack, TensorDict, zeros } from 'tensordict-wasm';
import { load } from 'tensordict-wasm/io';
import { failsWith, test } from '../support/index.js';
import { fixture, loaded, newFolder, saveMade } from './support.js';

const version = (n) => () =>
  new TensorDict({ x: n, inner: { y: n }, note: `v${n}`, stack: lazyStack([{ z: n }]) });
const valuesOf = (n) => ({ x: n, inner: { y: n }, note: `v${n}`, stack: { z: [n] } });
const valuesAt = (path) => loaded(path, undefined, (td) => td.toList());
const everythingIn = (folder) => fs.readdirSync(folder, { recursive: true }).sort();

async function savedFolder(name = 'run') {
  const path = join(newFolder(), name);
  await saveMade(version(1), path);
  return path;
}

/** Runs `action` once, just before the first call of a method of `fs.promises` that `matches`. */
function before(t, method, matches, action) {
  const original = fs.promises[method];
  const { mock } = t.mock.method(fs.promises, method, async (...args) => {
    if (matches(...args)) {
      mock.restore();
      await action();
    }
    return original(...args);
  });
}

const writing = (name) => (path) => fs.writeFileSync(join(path, name), 'mine');

const STRANGERS = {
  best: (path) => saveMade(version(2), join(path, 'best')),
  'inner/best': (path) => saveMade(version(2), join(path, 'inner/best')),
  'stack/1': (path) => saveMade(version(2), join(path, 'stack/1')),
  'other.memmap': writing('other.memmap'),
  'other.pickle': writing('other.pickle'),
  'note/x.memmap': writing('note/x.memmap'),
  logs: (path) => fs.mkdirSync(join(path, 'logs')),
  'inner/y.memmap'(path) {
    fs.rmSync(join(path, 'inner/y.memmap'));
    fs.symlinkSync('../x.memmap', join(path, 'inner/y.memmap'));
  },
};

for (const [name, add] of Object.entries(STRANGERS)) {
  test(`a folder that also holds ${name} is not replaced`, async () => {
    const path = await savedFolder();
    await add(path);
    const files = everythingIn(dirname(path));
    await assert.rejects(saveMade(version(3), path), failsWith('ARGUMENT', `'${join(name)}'`));
    assert.deepEqual(everythingIn(dirname(path)), files);
  });
}

test('files that are put in a folder while it is being replaced stay there', async (t) => {
  const path = await savedFolder();
  const names = ['notes.txt', 'inner/notes.txt', 'note/notes.txt'];
  before(
    t,
    'rename',
    () => true,
    () => names.forEach((name) => writing(name)(path)),
  );
  await saveMade(() => new TensorDict({ inner: { y: 2 } }), path);
  for (const name of names) assert.equal(fs.readFileSync(join(path, name), 'utf8'), 'mine');
  assert.deepEqual(await valuesAt(path), { inner: { y: 2 } });
  assert.deepEqual(fs.readdirSync(dirname(path)), ['run']);
});

test("the settings of macOS's Finder stay with their folder, and stop no save", async () => {
  const path = await savedFolder();
  for (const name of ['.DS_Store', 'inner/.DS_Store']) writing(name)(path);
  await saveMade(() => new TensorDict({ x: 2 }), path);
  assert.deepEqual(everythingIn(path), ['.DS_Store', 'meta.json', 'x.memmap']);
});

test('each kind of folder that Python or an earlier release wrote is replaced whole', async () => {
  const names = ['tensorclass', 'pytree', 'sub-dict', 'robust-keys', 'refused/pickled'];
  for (const name of [...names.map((each) => `python/${each}`), 'stored/version-1']) {
    const path = join(newFolder(), 'run');
    fs.cpSync(fixture(name), path, { recursive: true });
    await saveMade(() => new TensorDict({ x: 2 }), path);
    assert.deepEqual(everythingIn(dirname(path)), [
      'run',
      join('run/meta.json'),
      join('run/x.memmap'),
    ]);
  }
});

test('each file and folder keeps its permissions', async () => {
  const path = await savedFolder();
  const modes = { 'x.memmap': 0o600, 'meta.json': 0o666, inner: 0o700, 'inner/y.memmap': 0o640 };
  for (const [name, mode] of Object.entries(modes)) fs.chmodSync(join(path, name), mode);
  await saveMade(version(2), path);
  for (const [name, mode] of Object.entries(modes)) {
    assert.equal(fs.statSync(join(path, name)).mode & 0o777, mode, name);
  }
});

for (const name of ['x', 'x.safetensors']) {
  test(`${name}: saving through links to nothing writes what they lead to`, async () => {
    const folder = newFolder();
    fs.mkdirSync(join(folder, 'store/links'), { recursive: true });
    fs.symlinkSync('store/links', join(folder, 'links'));
    fs.symlinkSync('links/next', join(folder, name));
    fs.symlinkSync('../real', join(folder, 'store/links/next'));
    await saveMade(version(1), join(folder, name));
    assert.ok(fs.lstatSync(join(folder, name)).isSymbolicLink());
    assert.deepEqual(await valuesAt(join(folder, 'store/real')), valuesOf(1));
  });
}

test('a load starts again if the folder is replaced while its files are being found', async (t) => {
  for (const name of ['x.memmap', 'inner', 'stack']) {
    const path = await savedFolder();
    before(
      t,
      'lstat',
      (file) => file === join(path, name),
      () => saveMade(version(2), path),
    );
    assert.deepEqual(await valuesAt(path), valuesOf(2));
  }
});

test('a load that has reached its large files finishes with the version that it began', async (t) => {
  const path = join(newFolder(), 'run');
  await saveMade(() => new TensorDict({ a: zeros([2 ** 16]), b: zeros([2 ** 16]) }), path);
  const handle = await fs.promises.open(join(path, 'a.memmap'));
  await handle.close();
  const prototype = Object.getPrototypeOf(handle);
  const { read } = prototype;
  const { mock } = t.mock.method(prototype, 'read', async function (into, ...rest) {
    if (into.length === 2 ** 18) {
      mock.restore();
      await saveMade(version(2), path);
    }
    return read.call(this, into, ...rest);
  });
  assert.deepEqual(await loaded(path, undefined, (td) => td.keys()), ['a', 'b']);
  assert.deepEqual(await valuesAt(path), valuesOf(2));
});

test("if another save takes the place between a save's renames, the later one stays", async (t) => {
  const path = await savedFolder();
  const alias = join(newFolder(), 'alias');
  fs.symlinkSync(path, alias);
  fs.chmodSync(path, 0o700);
  before(
    t,
    'rename',
    (_, to) => to === path,
    async () => {
      assert.deepEqual(await valuesAt(alias), valuesOf(1));
      await saveMade(version(3), alias);
      assert.equal(fs.statSync(path).mode & 0o777, 0o700);
    },
  );
  await saveMade(version(2), path);
  assert.deepEqual(await valuesAt(path), valuesOf(2));
  assert.deepEqual(fs.readdirSync(dirname(path)), ['run']);
});

test('after a process is killed between its renames, the old folder loads', async () => {
  const name = 'long'.repeat(60);
  const path = await savedFolder(`${name}-1`);
  const program = `
    import fs from 'node:fs/promises';
    import { TensorDict } from 'tensordict-wasm';
    import { save } from 'tensordict-wasm/io';
    const { rename } = fs;
    fs.rename = (...args) => rename(...args).then(() => process.kill(process.pid, 'SIGKILL'));
    await save(new TensorDict({ x: 2 }), process.argv[1]);`;
  spawnSync(process.execPath, ['--input-type=module', '-e', program, path], { cwd: fixture('') });
  assert.equal(fs.existsSync(path), false);
  assert.deepEqual(await valuesAt(path), valuesOf(1));
  await assert.rejects(load(join(dirname(path), `${name}-2`)), { code: 'ENOENT' });
  await saveMade(version(3), path);
  assert.deepEqual(await valuesAt(path), valuesOf(3));
  fs.rmSync(path, { recursive: true });
  await assert.rejects(load(path), { code: 'ENOENT' });
});
