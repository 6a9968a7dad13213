// Speech for the tests and the benchmark of Whisper, made by espeak-ng.
import { execFileSync } from 'node:child_process';
import decode from 'audio-decode';
import { prepareAudio, scope } from 'tensordict-wasm';

/** Plain sentences, which whisper-tiny follows even in this voice. */
export const SENTENCES = [
  'The morning train leaves the station very early.',
  'My brother works in a small office near the river.',
  'Every summer we visit our grandmother in the country.',
  'Her garden is full of red and yellow flowers.',
  'The children play football behind the old church.',
  'In the winter the weather is cold and very windy.',
  'Please remember to close the window before you leave.',
  'The doctor said that I should drink more water.',
  'Our teacher told us a story about the moon.',
  'The library is open from Monday to Friday.',
  'I would like a cup of coffee with milk.',
  'The president answered many difficult questions.',
  'My sister is learning to play the piano.',
  'A little dog was sleeping under the tree.',
  'We have a new table in the kitchen.',
  'There are many people in the city today.',
  'Thank you for listening to this program.',
];

/** Gives a Float32Array at 16 kHz. */
export async function speak(text, voice = 'en-us') {
  const file = execFileSync('espeak-ng', ['-v', voice, '-s', '140', '--stdout', text], {
    maxBuffer: Infinity,
  });
  const recording = await decode(file);
  return scope(() => prepareAudio(recording, { sampleRate: 16000 }).toTypedArray());
}
