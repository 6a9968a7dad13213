// Saves and loads through a browser's own sources and targets, with no bundler.
import { arange, memory, TensorDict } from '../../../dist/index.js';
import { load, save, toBytes } from '../../../dist/io/index.js';
import { report } from '../../install/app/report.js';

const FIXTURES = '/tests/io/fixtures/python';

async function isSame(source, expected) {
  const found = await load(source);
  const result = found.equals(expected);
  found.dispose();
  return result;
}

const refusal = (work) =>
  work.then(
    () => 'none',
    ({ code, message }) => `${code} ${message}`,
  );

async function tryFormat(input, format) {
  const folder = await navigator.storage.getDirectory();
  const handle = await folder.getFileHandle(format, { create: true });
  await save(input, await handle.createWritable(), { format });
  // A save that fails must leave that file as it is.
  await refusal(save('not a dict', await handle.createWritable()));
  const bytes = await toBytes(input, { format });
  return {
    privateFile: await isSame(await handle.getFile(), input),
    stream: await isSame((await handle.getFile()).stream(), input),
    file: await isSame(new File([bytes], 'chosen'), input),
    url: await isSame(URL.createObjectURL(new Blob([bytes])), input),
    cut: (await refusal(load(new Response(bytes.subarray(0, -9))))).split(' ')[0],
  };
}

report(async () => {
  const td = new TensorDict({ x: arange(700_000), inner: { text: ['é', '𝄞'] } });
  const deflated = await load(await fetch(`${FIXTURES}/deflated.npz`));
  const result = {
    safetensors: await tryFormat(td, 'safetensors'),
    npz: await tryFormat(td, 'npz'),
    tdz: await tryFormat(td, 'tdz'),
    npy: await tryFormat(td.get('x'), 'npy'),
    words: deflated.get(['text', 'words']).toList(),
    missing: await refusal(load('missing.npy')),
    page: await refusal(load('index.html')),
    path: await refusal(save(td, 'x.npz')),
  };
  td.dispose();
  deflated.dispose();
  return { ...result, liveNodes: memory.stats().liveNodes };
});
