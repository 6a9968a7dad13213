// One leaf as a grid of cells. Pointing at a cell, or moving to it with the arrow keys, traces it
// to its source.

import type { JSX } from 'preact';
import { list } from '../shared/format.js';
import type { Cell, CellValue, PadOutcome, Position } from './model.js';

/** The cell being pointed at: a leaf, and a place in the frame. */
export interface Pointer {
  leaf: number;
  place: Position;
}

interface GridProps {
  outcome: PadOutcome;
  leaf: number;
  pointer?: Pointer;
  onPoint: (pointer: Pointer) => void;
  note?: string;
}

const ARROW_KEYS: Partial<Record<string, Position>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** How many cells a plot is sized to hold across. */
export function slotsFor(columns: number): number {
  return columns <= 7 ? 7 : columns <= 9 ? 9 : 12;
}

export function cellAt({ frame }: PadOutcome, [row, column]: Position): Cell | undefined {
  return frame.at(row)?.at(column);
}

/** float32 holds about seven digits, and the rest of its decimal form is noise. */
function digits(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(7)));
}

function valueOf({ before, after }: PadOutcome, leaf: number, { at, from }: Cell): CellValue {
  const [{ values }, [row, column]] = at ? [after[leaf], at] : [before[leaf], from!];
  return values[row][column];
}

function linesOf(value: CellValue): string[] {
  return typeof value === 'boolean' ? [value ? 'T' : 'F'] : [value].flat().map(digits);
}

function describeFill({ before, fill }: PadOutcome, leaf: number): string {
  const { dtype } = before[leaf];
  if (dtype === 'bool') return 'which a mask marks as false';
  const isCut = dtype === 'int32' && !Number.isInteger(fill);
  return `filled with ${fill}${isCut ? ', less the fraction that int32 cannot hold' : ''}`;
}

/** Says in a sentence what a cell holds, and why. */
export function explain(outcome: PadOutcome, leaf: number, cell: Cell): string {
  const { name } = outcome.before[leaf];
  const value = valueOf(outcome, leaf, cell);
  const text = Array.isArray(value) ? `[${linesOf(value).join(', ')}]` : String(value);
  const source = cell.from && `input cell ${list(cell.from)}`;
  if (!cell.at) return `${name}: ${source} held ${text}, and was cropped away.`;
  const holds = `${name}${list(cell.at)} = ${typeof value === 'number' ? digits(value) : text}`;
  if (cell.kind === 'original') return `${holds} is original: it was ${source}.`;
  return `${holds} is padding, ${source ? `copied from ${source}` : describeFill(outcome, leaf)}.`;
}

export function LeafHeading(props: {
  name: string;
  dtype: string;
  from: readonly number[];
  to: readonly number[];
}): JSX.Element {
  return (
    <div class="leaf-head">
      <h3>
        <code>{props.name}</code>
      </h3>
      <code class="shape">
        {props.dtype} {list(props.from)} → <b>{list(props.to)}</b>
      </code>
    </div>
  );
}

/** A curve from the source to the padded cell, in units of cells. */
function Trace({ from, to, size }: Record<'from' | 'to' | 'size', Position>): JSX.Element {
  const [dy, dx] = [to[0] - from[0], to[1] - from[1]];
  const length = Math.hypot(dx, dy);
  // Both ends stop short of the cells' centres, to leave the numbers readable.
  const point = (along: number, aside: number): string =>
    [
      from[1] + 0.5 + (dx * along + dy * aside) / length,
      from[0] + 0.5 + (dy * along - dx * aside) / length,
    ].join(' ');
  const curve = `M${point(0.2, 0.3)} Q${point(length / 2, 0.75)} ${point(length - 0.2, 0.3)}`;
  return (
    <svg class="trace" viewBox={`0 0 ${size[1]} ${size[0]}`} aria-hidden="true">
      <marker id="arrowhead" viewBox="0 0 4 4" refX="2.5" refY="2" orient="auto">
        <path d="M0 0 4 2 0 4z" />
      </marker>
      <path d={curve} class="curve" marker-end="url(#arrowhead)" />
    </svg>
  );
}

export function LeafGrid({ outcome, leaf, pointer, onPoint, note }: GridProps): JSX.Element {
  const { frame, origin } = outcome;
  const { name, dtype, shape } = outcome.before[leaf];
  const pointed = pointer && cellAt(outcome, pointer.place);
  const source: Position | undefined =
    pointed?.kind === 'padded' && pointed.from
      ? [origin[0] + pointed.from[0], origin[1] + pointed.from[1]]
      : undefined;
  const tabStop = pointed ? pointer.place : origin;

  const moveFocus = (event: KeyboardEvent & { currentTarget: HTMLElement }): void => {
    const step = ARROW_KEYS[event.key];
    if (!step) return;
    event.preventDefault();
    const rows = [...event.currentTarget.children];
    // The keys start from the cell with the focus, wherever the mouse is.
    const focused = event.target as Element;
    let row = rows.indexOf(focused.parentElement!);
    let column = [...rows[row].children].indexOf(focused);
    do [row, column] = [row + step[0], column + step[1]];
    while (row in frame && column in frame[row] && !frame[row][column]);
    (rows[row]?.children[column] as HTMLElement | undefined)?.focus();
  };

  const drawCell = (cell: Cell | undefined, place: Position): JSX.Element => {
    const key = place[1] - origin[1];
    if (!cell) return <div key={key} role="gridcell" />;
    const isHere = (other?: Position): boolean => other?.[0] === place[0] && other[1] === place[1];
    const lines = linesOf(valueOf(outcome, leaf, cell));
    const point = (): void => onPoint({ leaf, place });
    return (
      <div
        key={key}
        role="gridcell"
        class={`cell ${cell.kind}`}
        style={{ '--characters': Math.max(...lines.map((line) => line.length)) }}
        data-mark={isHere(source) ? 'source' : isHere(pointer?.place) ? 'pointed' : undefined}
        aria-label={`${lines.join(', ')}, ${cell.kind}`}
        tabIndex={isHere(tabStop) ? 0 : -1}
        onPointerEnter={point}
        onFocus={point}
      >
        {lines.join('\n')}
      </div>
    );
  };

  return (
    <div class="leaf">
      <LeafHeading name={name} dtype={dtype} from={shape} to={outcome.after[leaf].shape} />
      <div
        class={shape.length > 2 ? 'plot features' : 'plot'}
        style={{ '--slots': slotsFor(frame[0].length) }}
      >
        <div
          role="grid"
          aria-label={name}
          class={outcome.members === undefined ? undefined : 'lazy'}
          onKeyDown={moveFocus}
        >
          {frame.map((cells, row) => (
            <div role="row" key={row - origin[0]}>
              {cells.map((cell, column) => drawCell(cell, [row, column]))}
            </div>
          ))}
        </div>
        {source && pointer?.leaf === leaf && (
          <Trace from={source} to={pointer.place} size={[frame.length, frame[0].length]} />
        )}
      </div>
      {note && <p class="hint">{note}</p>}
    </div>
  );
}
