// The Memory view: three ways to make one change to a dict, each measured in a Worker of its own.

import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import {
  CAPS,
  LAYOUTS,
  OPERATIONS,
  SIZES_MIB,
  type Settings,
  type ViewProps,
} from '../settings.js';
import { mebibytes, MiB } from '../shared/format.js';
import { Message } from '../shared/messages.js';
import { State, useValue } from '../shared/state.js';
import { Task } from '../shared/task.js';
import { Card, Choice, Intro, Legend } from '../shared/widgets.js';
import { runJob } from '../shared/worker.js';
import { ArenaMap, needOf, Peak } from './charts.js';
import { CAP_FACTORS, GROWTH, METHODS, SHARES } from './experiment.js';
import type { Experiment, Measurement, Method } from './experiment.js';
import './memory.css';
import { METHOD_NAMES, WORDING } from './wording.js';

const LAYOUT_NAMES = { dominant: 'One large', four: '4 equal', sixteen: '16 equal' };

type Runs = Partial<Record<Method, Measurement>>;

const measuring = new Task();
/** The runs so far, by the settings that they were measured with. */
const measured = new State<Record<string, Runs>>({});

const keyOf = ({ operation, size, layout, cap }: Settings): string =>
  `${operation} ${size} ${layout} ${cap}`;

function measure(experiment: Experiment, signal: AbortSignal): Promise<Measurement> {
  const worker = new Worker(new URL('./measure.worker.ts', import.meta.url), { type: 'module' });
  return runJob(worker, experiment, signal);
}

/** Measures the missing methods one at a time, so that the tab holds one method's memory at most. */
async function measureAll(settings: Settings, signal: AbortSignal): Promise<void> {
  const key = keyOf(settings);
  const bytes = settings.size * MiB;
  for (const method of METHODS.filter((each) => !measured.value[key]?.[each])) {
    const terms = { operation: settings.operation, method, bytes, shares: SHARES[settings.layout] };
    const run = await measure({ ...terms, maxBytes: bytes * CAP_FACTORS[settings.cap] }, signal);
    if (run.refusal && settings.cap !== 'none') {
      const uncapped = await measure({ ...terms, maxBytes: Infinity }, signal);
      run.uncappedBytes = uncapped.after.linearBytes;
    }
    measured.set({ ...measured.value, [key]: { ...measured.value[key], [method]: run } });
  }
}

function Controls({ settings, update }: ViewProps): JSX.Element {
  const wording = WORDING[settings.operation];
  return (
    <Card title="What to measure">
      <Choice
        label="Operation"
        options={OPERATIONS}
        name={(operation) => WORDING[operation].name}
        value={settings.operation}
        hint={wording.hint}
        onChange={(operation) => update({ operation })}
      />
      <Choice
        label="Size"
        options={SIZES_MIB}
        name={(size) => `${size} MiB`}
        value={settings.size}
        hint={`The result is ${mebibytes(settings.size * MiB * GROWTH[settings.operation])}.`}
        onChange={(size) => update({ size })}
      />
      <Choice
        label="Leaves"
        options={LAYOUTS}
        name={(layout) => LAYOUT_NAMES[layout]}
        value={settings.layout}
        hint="Leaf by leaf suffers when one leaf is large."
        onChange={(layout) => update({ layout })}
      />
      <Choice
        label="Memory cap"
        options={CAPS}
        name={(cap) => (cap === 'none' ? 'None' : `${settings.size * CAP_FACTORS[cap]} MiB`)}
        value={settings.cap}
        hint={wording.caps[settings.cap]}
        onChange={(cap) => update({ cap })}
      />
    </Card>
  );
}

export function MemoryView({ settings, update }: ViewProps): JSX.Element {
  const start = (): void => void measuring.run((signal) => measureAll(settings, signal));
  useLayoutEffect(() => {
    start();
    return () => measuring.stop();
  }, [keyOf(settings)]);
  const runs = useValue(measured)[keyOf(settings)] ?? {};
  const { fault } = useValue(measuring);
  const bytes = settings.size * MiB;
  const growth = GROWTH[settings.operation];
  const wording = WORDING[settings.operation];
  const capBytes = bytes * CAP_FACTORS[settings.cap];
  const peaks = METHODS.map((method) => needOf(runs[method]));
  const scale = {
    full: Math.max(bytes * (1 + growth) * 1.02, ...peaks),
    result: bytes * growth,
    cap: capBytes,
  };
  const capKey: Record<string, string> = settings.cap === 'none' ? {} : { cap: 'Cap' };
  const peakKey = { needed: 'The result', overhead: 'Overhead', ...capKey };
  if (settings.cap !== 'none') Object.assign(peakKey, { denied: 'Past the cap' });

  return (
    <>
      <Intro title="Change data without a second copy">
        WebAssembly memory grows but never shrinks, so a tab keeps paying for its highest peak. In
        place, padding a dict or deleting a row takes the data’s own size and next to nothing else.
      </Intro>
      <div class="workbench">
        <Controls settings={settings} update={update} />
        <div class="stack">
          {fault && (
            <Message title="The measurement stopped." onRetry={start}>
              {fault}
            </Message>
          )}
          <Card title="Measured peak" aside={<Legend items={peakKey} />}>
            <div class="stack" aria-live="polite" aria-busy={!runs.inPlace && !fault}>
              {METHODS.map((method) => (
                <Peak
                  key={method}
                  method={method}
                  run={runs[method]}
                  scale={scale}
                  wording={wording}
                  measuring={!fault}
                />
              ))}
            </div>
          </Card>
          <Card
            title="The arena, block by block"
            aside={
              <Legend
                items={{
                  original: 'Leaf',
                  padded: `Leaf, ${wording.changed}`,
                  free: 'Free',
                  ...capKey,
                }}
              />
            }
          >
            <ArenaMap label="Before" arena={runs.outOfPlace?.before} {...{ scale, wording }} />
            <div class="afters">
              {METHODS.map((method) => (
                <ArenaMap
                  key={method}
                  label={`After: ${METHOD_NAMES[method].toLowerCase()}`}
                  arena={runs[method]?.after}
                  {...{ scale, wording }}
                />
              ))}
            </div>
            <p class="hint">
              From <code>memory.blocks()</code>, by address. Each method runs in a fresh Worker, and
              its peak is the real size of that Worker’s <code>WebAssembly.Memory</code>.
            </p>
          </Card>
        </div>
      </div>
    </>
  );
}
