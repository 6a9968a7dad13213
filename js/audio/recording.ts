// Reading a user's recording: an AudioBuffer, a list of channels, or interleaved samples.
import { MAX_AUDIO_CHANNELS } from '../../bindings/generated/abi.js';
import { isList, readInt } from '../base/arguments.js';
import { fail, refuse, showList } from '../base/errors.js';
import { readSource, type Elements } from '../input/source.js';

/** Samples that have been read and checked. */
export interface Sound {
  /** One array for each channel, or one for all of them if they are interleaved. */
  arrays: Elements[];
  channels: number;
  /** The number of samples in one channel. */
  length: number;
  dtype: 'float32' | 'int16';
}

function readSamples(op: string, what: string, value: unknown): Elements {
  if (!isList(value)) refuse(op, what, 'a Float32Array or an Int16Array', value);
  const elements = readSource(op, value, {});
  const { dtype, shape } = elements;
  if (dtype !== 'int16' && !dtype.startsWith('float')) {
    const hint = dtype === 'uint8' ? "; a file's bytes must be decoded first" : '';
    fail(op, 'DTYPE', `expected ${what} to hold floats or int16, got ${dtype}${hint}`);
  }
  if (shape.length !== 1) {
    fail(op, 'SHAPE', `expected ${what} to have one dimension, got ${showList(shape)}`);
  }
  return { ...elements, dtype: dtype === 'int16' ? dtype : 'float32' };
}

function soundOf(arrays: Elements[], channels: number, length: number): Sound {
  return { arrays, channels, length, dtype: arrays[0].dtype as Sound['dtype'] };
}

function readChannelCount(op: string, what: string, value: unknown): number {
  const count = readInt(op, what, value);
  if (count < 1) refuse(op, what, '1 or more', count);
  if (count > MAX_AUDIO_CHANNELS) {
    fail(op, 'LIMIT', `${count} channels are past the limit of ${MAX_AUDIO_CHANNELS}`);
  }
  return count;
}

export function readInterleaved(op: string, what: string, data: unknown, channels: number): Sound {
  const samples = readSamples(op, what, data);
  const [count] = samples.shape;
  if (count % channels !== 0) {
    fail(op, 'SHAPE', `${count} samples do not divide evenly among ${channels} channels`);
  }
  return soundOf([samples], channels, count / channels);
}

function readChannels(op: string, count: unknown, channelAt: (index: number) => unknown): Sound {
  const channels = readChannelCount(op, 'the number of channels', count);
  const arrays = Array.from({ length: channels }, (_, index) =>
    readSamples(op, `channel ${index}`, channelAt(index)),
  );
  const [length] = arrays[0].shape;
  for (const [index, { shape, dtype }] of arrays.entries()) {
    if (shape[0] !== length) {
      fail(op, 'SHAPE', `channel 0 has ${length} samples, but channel ${index} has ${shape[0]}`);
    }
    if (dtype !== arrays[0].dtype) {
      fail(op, 'DTYPE', `channel 0 holds ${arrays[0].dtype}, but channel ${index} holds ${dtype}`);
    }
  }
  return soundOf(arrays, channels, length);
}

function readSound(op: string, audio: Record<string, unknown>): Sound {
  const {
    getChannelData,
    channelData,
    data,
    numberOfChannels,
    channels = numberOfChannels ?? 1,
  } = audio;
  if (typeof getChannelData === 'function') {
    return readChannels(op, numberOfChannels, (index) => getChannelData.call(audio, index));
  }
  if (channelData === undefined) {
    return readInterleaved(op, 'data', data, readChannelCount(op, 'channels', channels));
  }
  if (!Array.isArray(channelData)) refuse(op, 'channelData', 'an array of channels', channelData);
  return readChannels(op, channelData.length, (index) => channelData[index]);
}

export function readRecording(op: string, audio: unknown): { sound: Sound; sampleRate: number } {
  const isObject = typeof audio === 'object' && audio !== null;
  if (!isObject || !['getChannelData', 'channelData', 'data'].some((key) => key in audio)) {
    const forms = 'an AudioBuffer, { channelData, sampleRate } or { data, sampleRate }';
    refuse(op, 'the recording', forms, audio);
  }
  const members = audio as Record<string, unknown>;
  const sampleRate = readInt(op, "the recording's sampleRate", members.sampleRate);
  return { sound: readSound(op, members), sampleRate };
}
