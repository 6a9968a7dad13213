// A line's text, exactly as wide as its cells whatever its script, so that text and mask line up.

import type { JSX } from 'preact';
import { textOf } from './plan.js';

/** Unicode has a picture for each control character, this far above it. */
const CONTROL_PICTURES = 0x2400;

let ruler: OffscreenCanvasRenderingContext2D | undefined;

/** How far to squeeze a text, such as a Chinese one or emoji, to fit so many cells. */
function scaleToFit(text: string, cells: number): number {
  ruler ??= new OffscreenCanvas(1, 1).getContext('2d')!;
  ruler.font = '100px monospace';
  return Math.min(1, (cells * ruler.measureText('0').width) / ruler.measureText(text).width);
}

function visible(code: number): number {
  if (code === '\t'.charCodeAt(0)) return '→'.charCodeAt(0);
  return code < 0x20 ? CONTROL_PICTURES + code : code;
}

export function Characters({ tokens }: { tokens: number[] }): JSX.Element {
  const text = textOf(tokens.map(visible));
  if (/^[ -~]*$/.test(text)) return <>{text}</>;
  // The browser gets the line in one piece, so that it orders and joins the characters as it should.
  return (
    <span class="fitted" style={{ width: `${tokens.length}ch` }}>
      <bdi style={{ transform: `scaleX(${scaleToFit(text, tokens.length)})` }}>{text}</bdi>
    </span>
  );
}
