// The calls for pictures and boxes, and the choices that they take.

/** @type {import('./rows.js').Limits} */
export const LIMITS = {
  MAX_IMAGE_SIDE: { value: 65535, note: 'The most pixels on a side, before or after resizing.' },
  MAX_IMAGE_PIXELS: { value: 2 ** 28, note: 'The most pixels in a picture, or in its result.' },
};

/** @type {import('./rows.js').Enums} */
export const ENUMS = {
  Filter: {
    c: 'td_filter',
    members: [
      'nearest',
      { name: 'nearest-exact', c: 'TD_NEAREST_EXACT' },
      'bilinear',
      'bicubic',
      'lanczos',
    ],
  },
  Channels: { c: 'td_channels', members: ['rgb', 'bgr', 'gray'] },
  BoxFormat: { c: 'td_box_format', members: ['xyxy', 'xywh', 'cxcywh'] },
};

/** The parameters that make a td_image_geometry. */
const GEOMETRY = {
  resizeHeight: 'optionalInt',
  resizeWidth: 'optionalInt',
  shortestEdge: 'optionalInt',
  longestEdge: 'optionalInt',
  cropHeight: 'optionalInt',
  cropWidth: 'optionalInt',
  boxHeight: 'optionalInt',
  boxWidth: 'optionalInt',
  alignsStart: 'flag',
};
const GEOMETRY_IN_C = `{{resize_height, resize_width}, shortest_edge, longest_edge,
  {crop_height, crop_width}, {box_height, box_width}, aligns_start}`;

/** @type {import('./rows.js').Calls} */
export const CALLS = {
  interpolate: {
    takes: { node: 'node', size: 'ints', filter: 'Filter', antialias: 'flag', corners: 'flag' },
    gives: 'node',
    canFail: true,
  },
  image_begin: {
    takes: {
      height: 'int',
      width: 'int',
      byteCount: 'int',
      channels: 'Channels',
      background: 'ints',
      ...GEOMETRY,
      filter: 'Filter',
      fill: 'ints',
      scale: 'reals',
      mean: 'reals',
      std: 'reals',
      channelsLast: 'flag',
      dtype: 'Dtype',
    },
    gives: {
      struct: 'td_image_job',
      fields: { work: 'node', result: 'node', band: 'address', bandBytes: 'count' },
    },
    canFail: true,
    call: `td_image_begin((td_image_size){height, width}, byte_count, &(td_image_options){
      channels, background, ${GEOMETRY_IN_C}, filter, fill, scale, mean, std, channels_last,
      dtype}, result)`,
  },
  image_add_band: { takes: { work: 'node' } },
  image_add_tensor: { takes: { work: 'node', picture: 'node' } },

  convert_boxes: {
    takes: { boxes: 'node', from: 'BoxFormat', to: 'BoxFormat' },
    gives: 'node',
    canFail: true,
  },
  restore_boxes: {
    takes: { boxes: 'node', height: 'int', width: 'int', ...GEOMETRY },
    gives: 'node',
    canFail: true,
    call: `td_restore_boxes(boxes, (td_image_size){height, width},
      &(td_image_geometry)${GEOMETRY_IN_C}, result)`,
  },
  nms: {
    takes: {
      boxes: 'node',
      scores: 'node',
      iou: 'real',
      classes: 'node',
      minScore: 'real',
      limit: 'optionalInt',
    },
    gives: 'node',
    canFail: true,
    call: 'td_nms(boxes, scores, &(td_nms_options){iou, classes, min_score, limit}, result)',
  },
};
