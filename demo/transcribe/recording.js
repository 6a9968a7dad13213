// Reads a sound file a piece at a time, so that memory holds only its samples at the model's rate.
import { createReadStream } from 'node:fs';
import decode from 'audio-decode';
// @ts-expect-error The package has no types.
import formatOf from 'audio-type';
import { createResampler, prepareAudio, scope, zeros } from 'tensordict-wasm';

/** @param {Uint8Array} start The first bytes of a file. */
function codecFor(start) {
  const format = /** @type {keyof typeof decode} */ (formatOf(start));
  if (!Object.hasOwn(decode, format)) throw new Error('it is not in a known sound format');
  return decode[format]();
}

/** @param {string} path */
async function* piecesOf(path) {
  let codec;
  for await (const buffer of createReadStream(path)) {
    // The codecs expect `slice` to copy, which a Buffer's does not.
    const bytes = new Uint8Array(buffer);
    codec ??= await codecFor(bytes);
    yield await codec(bytes);
  }
  if (!codec) throw new Error('the file is empty');
  yield await codec();
}

/**
 * Gives a file's sound as one channel at `sampleRate`, in a tensor that is the caller's to free.
 * @param {string} path
 * @param {number} sampleRate
 */
export async function readRecording(path, sampleRate) {
  const samples = zeros([0]);
  let from = sampleRate;
  let resampler = createResampler({ from, to: sampleRate });
  try {
    for await (const piece of piecesOf(path)) {
      if (piece.channelData.length === 0) continue;
      if (piece.sampleRate !== from) {
        samples.append(resampler.flush());
        from = piece.sampleRate;
        resampler = createResampler({ from, to: sampleRate });
      }
      // At the piece's own rate, this only takes the mean of the channels.
      const mono = scope(() => prepareAudio(piece, { sampleRate: from }).toTypedArray());
      samples.append(resampler.push(mono));
    }
    samples.append(resampler.flush());
    if (samples.numel === 0) throw new Error('no sound could be decoded from it');
    return samples;
  } catch (error) {
    samples.dispose();
    throw error;
  }
}
