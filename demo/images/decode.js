// Decoding picture files is the platform's job. In Node, sharp does it.
import sharp from 'sharp';

/**
 * Pillow's formula for the colours of a picture made for print. sharp would use a colour profile.
 * @param {Uint8Array} inks Cyan, magenta, yellow and black for each pixel.
 */
function inksToRgb(inks) {
  const rgb = new Uint8Array((inks.length / 4) * 3);
  for (let pixel = 0; pixel < inks.length / 4; pixel++) {
    const lightness = (255 - inks[4 * pixel + 3]) / 255;
    for (let channel = 0; channel < 3; channel++) {
      rgb[3 * pixel + channel] = Math.round((255 - inks[4 * pixel + channel]) * lightness);
    }
  }
  return rgb;
}

/**
 * The pixels of a picture file, turned upright if its camera was held sideways.
 * @param {string | Uint8Array} file A path, or the file's bytes.
 * @returns {Promise<import('tensordict-wasm').Pixels>}
 */
export async function decode(file) {
  // Pillow ignores a picture's colour profile, so this does too.
  const picture = sharp(file, { ignoreIcc: true, autoOrient: true });
  const isCmyk = (await picture.metadata()).space === 'cmyk';
  if (isCmyk) picture.pipelineColourspace('cmyk').toColourspace('cmyk');
  const { data, info } = await picture.raw().toBuffer({ resolveWithObject: true });
  const pixels = isCmyk ? { data: inksToRgb(data), channels: 3 } : { data };
  return { ...info, ...pixels };
}
