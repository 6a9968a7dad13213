// The Memory view: three ways to pad the same dict, each measured in a Worker of its own.

import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { CAPS, LAYOUTS, SIZES_MIB, type Settings, type ViewProps } from '../settings.js';
import { mebibytes, messageOf, MiB, percent } from '../shared/format.js';
import { Alert, Card, Choice, Intro, Legend } from '../shared/widgets.js';
import { runJob } from '../shared/worker.js';
import { ArenaMap, METHOD_TEXT, Peak } from './charts.js';
import { CAP_FACTORS, GROWTH, METHODS, SHARES } from './experiment.js';
import type { Experiment, Measurement, Method } from './experiment.js';
import './memory.css';

const LAYOUT_NAMES = { dominant: 'One large', four: '4 equal', sixteen: '16 equal' };
const CAP_HINTS = {
  none: 'Set a cap, as a phone would, and see who still fits.',
  snug: 'Room for the result, but not for two copies.',
  tight: 'Too little for the result. Does the data survive?',
};

type Runs = Partial<Record<Method, Measurement>> & { fault?: string };

function useMeasurements({ size, layout, cap }: Settings): Runs {
  const key = `${size} ${layout} ${cap}`;
  const [runs, setRuns] = useState<Runs & { key: string }>({ key });

  useEffect(() => {
    const controller = new AbortController();
    const bytes = size * MiB;
    const terms = { bytes, shares: SHARES[layout], maxBytes: bytes * CAP_FACTORS[cap] };
    const record = (news: Runs): void => {
      if (!controller.signal.aborted) setRuns((known) => ({ ...known, ...news }));
    };
    // One at a time, so that the tab never holds more than one method's memory.
    const measureAll = async (): Promise<void> => {
      for (const method of METHODS) {
        const worker = new Worker(new URL('./measure.worker.ts', import.meta.url), {
          type: 'module',
        });
        const experiment: Experiment = { method, ...terms };
        record({ [method]: await runJob<Measurement>(worker, experiment, controller.signal) });
      }
    };
    setRuns({ key });
    measureAll().catch((error: unknown) => record({ fault: messageOf(error) }));
    return () => controller.abort();
  }, [key]);

  return runs.key === key ? runs : {};
}

export function MemoryView({ settings, update }: ViewProps): JSX.Element {
  const runs = useMeasurements(settings);
  const bytes = settings.size * MiB;
  const capBytes = bytes * CAP_FACTORS[settings.cap];
  const peaks = METHODS.map((method) => runs[method]?.after.linearBytes ?? 0);
  const scale = {
    full: Math.max(bytes * (1 + GROWTH) * 1.02, ...peaks),
    result: bytes * GROWTH,
    cap: capBytes,
  };
  const capKey: Record<string, string> = settings.cap === 'none' ? {} : { cap: 'Cap' };

  return (
    <>
      <Intro title="Pad without a second copy">
        WebAssembly memory grows but never shrinks, so a tab keeps paying for its highest peak. In
        place, the peak is the padded data and next to nothing else.
      </Intro>
      <div class="workbench">
        <Card title="The dict to pad">
          <Choice
            label="Size"
            options={SIZES_MIB}
            name={(size) => `${size} MiB`}
            value={settings.size}
            hint={`It grows by ${percent(GROWTH - 1)}, to ${mebibytes(scale.result)}.`}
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
            hint={CAP_HINTS[settings.cap]}
            onChange={(cap) => update({ cap })}
          />
        </Card>
        <div class="stack">
          {runs.fault && <Alert title="The measurement stopped.">{runs.fault}</Alert>}
          <Card
            title="Measured peak"
            aside={<Legend items={{ needed: 'Needed', overhead: 'Overhead', ...capKey }} />}
          >
            <div class="stack" aria-live="polite" aria-busy={!runs.inPlace && !runs.fault}>
              {METHODS.map((method) => (
                <Peak key={method} method={method} run={runs[method]} scale={scale} />
              ))}
            </div>
          </Card>
          <Card
            title="The arena, block by block"
            aside={
              <Legend
                items={{ original: 'Leaf', padded: 'Padded leaf', free: 'Free', ...capKey }}
              />
            }
          >
            <ArenaMap label="Before" arena={runs.outOfPlace?.before} scale={scale} />
            <div class="afters">
              {METHODS.map((method) => (
                <ArenaMap
                  key={method}
                  label={`After: ${METHOD_TEXT[method].name.toLowerCase()}`}
                  arena={runs[method]?.after}
                  scale={scale}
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
