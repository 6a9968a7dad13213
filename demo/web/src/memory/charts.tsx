// The Memory view's two pictures: each method's peak, and the arena's blocks by address.

import type { JSX } from 'preact';
import { extent, mebibytes, plural } from '../shared/format.js';
import { Bar } from '../shared/widgets.js';
import type { Arena, Measurement, Method } from './experiment.js';
import { METHOD_NAMES, type Wording } from './wording.js';

/** What all the bars and maps share, in bytes. */
export interface Scale {
  full: number;
  result: number;
  cap: number;
}

function Verdict({ run, wording }: { run: Measurement; wording: Wording }): JSX.Element {
  const { refusal, verified, changedLeaves, leaves } = run;
  if (!verified) return <p class="verdict bad">The data read back wrong.</p>;
  if (!refusal) return <p class="verdict good">{wording.done}, and every value checked.</p>;
  if (changedLeaves === 0) return <p class="verdict bad">Refused, with every value intact.</p>;
  return (
    <p class="verdict bad">
      Refused half-way: {changedLeaves} of {leaves} leaves are {wording.changed}, the rest are not.
    </p>
  );
}

function CapLine({ scale }: { scale: Scale }): JSX.Element | null {
  if (scale.cap === Infinity) return null;
  return <span class="cap" style={{ left: extent(scale.cap / scale.full) }} />;
}

/** What a method takes to finish. A refused one stopped early, so its own peak would flatter it. */
export function needOf(run?: Measurement): number {
  return run?.uncappedBytes ?? run?.after.linearBytes ?? 0;
}

export function Peak(props: {
  method: Method;
  run?: Measurement;
  scale: Scale;
  wording: Wording;
  measuring: boolean;
}): JSX.Element {
  const { method, run, scale, wording } = props;
  const peak = needOf(run);
  const allowed = Math.min(peak, scale.cap);
  const result = Math.min(allowed, scale.result);
  const parts = {
    needed: result / scale.full,
    overhead: (allowed - result) / scale.full,
    denied: (peak - allowed) / scale.full,
  };
  return (
    <div class="peak" role="group" aria-label={`Peak: ${METHOD_NAMES[method]}`}>
      <div class="spread">
        <h3>{METHOD_NAMES[method]}</h3>
        {run && (
          <p class="figure">
            {mebibytes(peak)}{' '}
            <span class="hint">
              {run.refusal
                ? `needed, ${mebibytes(peak - allowed)} past the cap`
                : `${(peak / scale.result).toFixed(2)}× the result`}
            </span>
          </p>
        )}
      </div>
      <div class="track">
        <Bar parts={parts} />
        <CapLine scale={scale} />
      </div>
      <div class="spread hint">
        <p>{wording.how[method]}</p>
        {run ? (
          <Verdict run={run} wording={wording} />
        ) : (
          <p>{props.measuring ? 'Measuring…' : 'Not measured.'}</p>
        )}
      </div>
      {run?.refusal && (
        <p class="hint">
          It threw <code>{run.refusal.code}</code> at {mebibytes(run.after.linearBytes)}. The bar is
          a second run, with no cap.
        </p>
      )}
    </div>
  );
}

export function ArenaMap(props: {
  label: string;
  arena?: Arena;
  scale: Scale;
  wording: Wording;
}): JSX.Element {
  const { label, scale, wording } = props;
  const { blocks = [], linearBytes = 0 } = props.arena ?? {};
  const leaves = blocks.flatMap(({ leaf }) => leaf ?? []);
  const changed = leaves.filter((leaf) => leaf.changed).length;
  const summary = `${plural(leaves.length, 'leaf', 'leaves')}, ${changed} of them ${wording.changed}`;
  return (
    <div class="map">
      <span class="label">{label}</span>
      <div class="track" role="img" aria-label={`${label}: ${summary}, ${mebibytes(linearBytes)}`}>
        {props.arena && <span class="free" style={{ width: extent(linearBytes / scale.full) }} />}
        {blocks.map(({ offset, byteLength, leaf }) => (
          <span
            key={offset}
            class={leaf ? `block ${leaf.changed ? 'padded' : 'original'}` : 'records'}
            title={`${leaf?.name ?? 'Tree records'}: ${byteLength} bytes at address ${offset}`}
            style={{ left: extent(offset / scale.full), width: extent(byteLength / scale.full) }}
          >
            {leaf && <span>{leaf.name}</span>}
          </span>
        ))}
        <CapLine scale={scale} />
      </div>
    </div>
  );
}
