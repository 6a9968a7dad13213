// Sounds for the audio tests.
import { seededRandom } from '../support/index.js';

export function noise(length, seed = 0) {
  const { fraction } = seededRandom(seed);
  return Float32Array.from({ length }, () => 2 * fraction() - 1);
}

export function tone(length, hertz, sampleRate) {
  const samples = new Float32Array(length);
  for (let i = 0; i < length; i++) samples[i] = Math.cos((2 * Math.PI * hertz * i) / sampleRate);
  return samples;
}

export const joined = (pieces) => Float32Array.from(pieces.flatMap((piece) => [...piece]));
