// The calls that resample sound and find its spectra, and the choices that they take.

/** @type {import('./rows.js').Limits} */
export const LIMITS = {
  MIN_SAMPLE_RATE: { value: 1000, note: 'The fewest samples a second.' },
  MAX_SAMPLE_RATE: { value: 384000, note: 'The most samples a second.' },
  MAX_AUDIO_CHANNELS: { value: 1024, note: 'The most channels in a recording.' },
  MAX_FFT_LENGTH: { value: 16384, note: 'The longest transform, and the most mel bins.' },
};

/** @type {import('./rows.js').Enums} */
export const ENUMS = {
  MelScale: { c: 'td_mel_scale', prefix: 'TD_MEL_', members: ['htk', 'slaney', 'kaldi'] },
  Logarithm: { c: 'td_logarithm', prefix: 'TD_LOGARITHM_', members: ['none', 'log', 'log10'] },
};

/** @type {import('./rows.js').Calls} */
export const CALLS = {
  resampler_new: { takes: { fromRate: 'int', toRate: 'int' }, gives: 'node', canFail: true },
  resample_begin: {
    takes: {
      resampler: 'node',
      length: 'int',
      channels: 'int',
      dtype: 'Dtype',
      isInterleaved: 'flag',
      isLast: 'flag',
    },
    gives: {
      struct: 'td_resample_job',
      fields: { work: 'node', result: 'node', band: 'address', bandLength: 'count' },
    },
    canFail: true,
    call: `td_resample_begin(resampler,
      &(td_sound){length, channels, dtype, is_interleaved, is_last}, result)`,
  },
  resample_add_band: { takes: { work: 'node' } },
  resample_finish: { takes: { work: 'node' }, gives: 'count' },
  spectrogram: {
    takes: {
      samples: 'node',
      frameLength: 'int',
      hopLength: 'int',
      fftLength: 'int',
      window: 'node',
      isCentered: 'flag',
      padMode: 'PadMode',
      removesDcOffset: 'flag',
      preemphasis: 'real',
      power: 'real',
      melBins: 'optionalInt',
      sampleRate: 'int',
      minFrequency: 'real',
      maxFrequency: 'real',
      scale: 'MelScale',
      hasEqualAreas: 'flag',
      lowest: 'real',
      logarithm: 'Logarithm',
    },
    gives: 'node',
    canFail: true,
    call: `td_spectrogram(samples, &(td_spectrogram_options){
      frame_length, hop_length, fft_length, window, is_centered, pad_mode, removes_dc_offset,
      preemphasis, power, {mel_bins, sample_rate, min_frequency, max_frequency, scale,
      has_equal_areas}, lowest, logarithm}, result)`,
  },
  whisper_features: { takes: { samples: 'node', bins: 'int' }, gives: 'node', canFail: true },
};
