// The padded picture, drawn in the same frame as the grids, with its file picker.

import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Settings } from '../settings.js';
import { extent, list, messageOf } from '../shared/format.js';
import { Alert } from '../shared/widgets.js';
import { LeafHeading, slotsFor } from './grid.js';
import { COLUMNS, padPicture } from './model.js';
import { builtInPicture, readPicture } from './picture-source.js';

export interface PictureProps {
  picture: ImageData;
  onPicture: (picture: ImageData) => void;
}

export function Picture(
  props: PictureProps & { settings: Settings; explainRefusal: boolean },
): JSX.Element {
  const { picture, onPicture, settings } = props;
  const [fileFault, setFileFault] = useState<string>();
  const canvas = useRef<HTMLCanvasElement>(null);
  const { image, padSize, batchSize, refusal } = useMemo(
    () => padPicture(picture, settings),
    [picture, settings],
  );
  useLayoutEffect(() => {
    if (image) canvas.current?.getContext('2d')?.putImageData(image, 0, 0);
  }, [image]);

  const choose = async (load: () => ImageData | Promise<ImageData>): Promise<void> => {
    try {
      onPicture(await load());
      setFileFault(undefined);
    } catch (error) {
      setFileFault(messageOf(error));
    }
  };

  const [top, bottom, left, right] = padSize.map((width) => Math.max(width, 0));
  const frame = { width: left + picture.width + right, height: top + picture.height + bottom };
  const box = (x: number, y: number, { width, height }: ImageData): Record<string, string> => ({
    left: extent(x / frame.width),
    top: extent(y / frame.height),
    width: extent(width / frame.width),
    height: extent(height / frame.height),
  });
  // A tall picture is drawn narrower, so that it takes no more height than a square one.
  const columns = (COLUMNS * frame.width) / Math.max(picture.width, picture.height);

  return (
    <div class="leaf">
      <LeafHeading
        name="picture"
        dtype="uint8"
        from={[picture.height, picture.width, 4]}
        to={[...batchSize, 4]}
      />
      <div
        class="picture"
        style={{
          width: `min(${columns} * 3.25rem, ${columns / slotsFor(columns)} * var(--plot))`,
          aspectRatio: `${frame.width} / ${frame.height}`,
        }}
      >
        {image && (
          <canvas
            ref={canvas}
            role="img"
            aria-label={`The picture, padded by ${list(padSize)} pixels`}
            width={image.width}
            height={image.height}
            style={box(left - padSize[2], top - padSize[0], image)}
          />
        )}
        <div class="outline" style={box(left, top, picture)} />
      </div>
      <div class="buttons">
        <label class="button">
          Use your own picture
          <input
            type="file"
            accept="image/*"
            onChange={({ currentTarget: input }) => {
              const file = input.files?.item(0);
              if (file) void choose(() => readPicture(file));
              input.value = '';
            }}
          />
        </label>
        <button class="button" onClick={() => void choose(builtInPicture)}>
          Built-in
        </button>
      </div>
      {fileFault && <Alert title="The picture stays as it was.">{fileFault}</Alert>}
      {refusal && props.explainRefusal && (
        <Alert title={`Refused for the picture (${refusal.code})`}>{refusal.message}</Alert>
      )}
    </div>
  );
}
