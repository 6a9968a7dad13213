// The same settings on a picture, by a call of its own, with its file picker.

import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { Settings } from '../settings.js';
import { takeDroppedFiles } from '../shared/drops.js';
import { extent, list, messageOf } from '../shared/format.js';
import { tell } from '../shared/messages.js';
import { kept, useValue } from '../shared/state.js';
import { FileButton } from '../shared/widgets.js';
import { LeafHeading, slotsFor } from './grid.js';
import { COLUMNS, padPicture } from './model.js';
import { builtInPicture, readPicture } from './picture-source.js';
import { literal } from './snippet.js';

const ownPicture = kept<ImageData | null>('picture', null);

let lastChoice = 0;

/** Takes the visitor's file, or with none the built-in picture. A later choice overtakes it. */
async function choose(file?: File): Promise<void> {
  const choice = ++lastChoice;
  tell();
  try {
    const picture = file ? await readPicture(file) : null;
    if (choice === lastChoice) ownPicture.set(picture);
  } catch (error) {
    if (choice === lastChoice)
      tell({ title: 'The picture stays as it was.', detail: messageOf(error) });
  }
}

async function chooseDropped(files: File[]): Promise<void> {
  if (files.length === 1) return choose(files[0]);
  tell({ title: 'The picture stays as it was.', detail: 'Drop one picture at a time.' });
}

export function Picture({ settings }: { settings: Settings }): JSX.Element {
  const own = useValue(ownPicture);
  const picture = useMemo(() => own ?? builtInPicture(), [own]);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { image, padSize, options, shape, refusal } = useMemo(
    () => padPicture(picture, settings),
    [picture, settings],
  );
  useLayoutEffect(() => {
    if (image) canvas.current?.getContext('2d')?.putImageData(image, 0, 0);
  }, [image]);
  useLayoutEffect(() => takeDroppedFiles(chooseDropped), []);

  const applied = refusal ? [0, 0, 0, 0] : padSize;
  const [top, bottom, left, right] = applied.map((width) => Math.max(width, 0));
  const frame = { width: left + picture.width + right, height: top + picture.height + bottom };
  const box = (x: number, y: number, { width, height }: typeof frame): Record<string, string> => ({
    left: extent(x / frame.width),
    top: extent(y / frame.height),
    width: extent(width / frame.width),
    height: extent(height / frame.height),
  });
  const [cropTop, cropBottom, cropLeft, cropRight] = applied.map((width) => Math.max(-width, 0));
  const uncropped = {
    width: Math.max(picture.width - cropLeft - cropRight, 0),
    height: Math.max(picture.height - cropTop - cropBottom, 0),
  };
  // A tall picture is drawn narrower, so that it takes no more height than a square one.
  const columns = (COLUMNS * frame.width) / Math.max(picture.width, picture.height);

  return (
    <div class="leaf apart" role="group" aria-label="The picture’s own call">
      <p class="hint">Not in the dict. A second call pads it:</p>
      <code class="own-call">
        pad(picture, {list(padSize)}, {literal(options)})
      </code>
      <LeafHeading
        name="picture"
        dtype="uint8"
        from={[picture.height, picture.width, 4]}
        to={shape}
      />
      <div
        class="picture"
        style={{
          width: `calc(${columns / slotsFor(columns)} * min(var(--plot), 100%))`,
          aspectRatio: `${frame.width} / ${frame.height}`,
        }}
      >
        {image && (
          <>
            <div class="padded" style={box(left - applied[2], top - applied[0], image)} />
            <div class="clear" style={box(left + cropLeft, top + cropTop, uncropped)} />
            <canvas
              ref={canvas}
              role="img"
              aria-label={`The picture, padded by ${list(applied)} pixels`}
              width={image.width}
              height={image.height}
              style={box(left - applied[2], top - applied[0], image)}
            />
          </>
        )}
        <div class="outline" style={box(left, top, picture)} />
      </div>
      {refusal && (
        <p class="hint verdict bad" role="status">
          This call is refused:{' '}
          {refusal.code === 'DTYPE'
            ? `a picture’s bytes hold 0 to 255, and not ${settings.value}.`
            : 'its widths are too large, as the dict’s are.'}
        </p>
      )}
      <div class="buttons">
        <FileButton
          label="Use your own picture"
          accept="image/*"
          onFiles={([file]) => void choose(file)}
        />
        <button class="button" onClick={() => void choose()}>
          Built-in
        </button>
      </div>
    </div>
  );
}
