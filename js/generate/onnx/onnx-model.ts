// What every ONNX model does alike, whether or not it has an encoder.
import { fail } from '../../base/errors.js';
import { lengthOf, type Model, type Row, type Sharing, type Step } from '../model.js';
import type { Batched, Limits } from '../requests/options.js';
import * as caches from './cache.js';
import type { OnnxCache } from './cache.js';
import { Findings } from './findings.js';
import type { DecoderSession } from './session.js';
import type { Signature } from './signature.js';
import { Trials, type Padding } from './trials.js';

/** How many tokens of a prompt one run reads. A model gives a vocabulary of logits for each. */
const CHUNK = 64;

/** The ways for rows to share a step that the session's inputs allow, the best first. */
function possiblePaddings({ hasMask, takesOneRow, encoded }: Signature): Padding[] {
  if (takesOneRow) return [];
  const sides: Padding[] = hasMask ? ['left', 'right'] : [];
  // Only with an encoder do many requests start from prompts of the same length.
  return encoded.length > 0 ? [...sides, 'equal'] : sides;
}

function namedPadding(batched: true | 'right', signature: Signature): Padding {
  const possible = possiblePaddings(signature);
  const named = batched === true ? possible[0] : batched;
  if (possible.includes(named)) return named;
  const obstacle = signature.takesOneRow
    ? "its input 'input_ids' takes one row"
    : "it has no input 'attention_mask'";
  return fail('createDecoder', 'ARGUMENT', `the model cannot be batched so, since ${obstacle}`);
}

export abstract class OnnxModel<Input> implements Model<OnnxCache, Input> {
  readonly chunkSize: number;
  protected readonly findings: Findings;
  private readonly mayBatch: boolean;
  private wasTried = false;

  constructor(
    protected readonly session: DecoderSession,
    limits: Limits,
    batched: Batched,
  ) {
    const { signature } = session;
    const named = batched ? namedPadding(batched, signature) : undefined;
    const candidates = batched === undefined ? possiblePaddings(signature) : [];
    const trials = new Trials(session, (variant) => this.madeUpStart(variant));
    this.findings = new Findings(session, trials, limits, candidates, named);
    this.mayBatch = limits.maxBatchSize > 1 && (named !== undefined || candidates.length > 0);
    this.chunkSize = signature.takesOneToken ? 1 : CHUNK;
  }

  abstract readonly longestResumable: number;
  abstract canResume(length: number): Promise<boolean>;
  abstract readInput(op: string, input: unknown): Input;
  abstract read(past: OnnxCache | undefined, ids: number[], input: Input): Promise<Step<OnnxCache>>;
  /** The cache that a trial's prompt starts from. */
  protected abstract madeUpStart(variant: number): OnnxCache;

  get vocabularySize(): number | undefined {
    return this.session.vocabularySize;
  }

  get sharing(): Sharing | undefined {
    const { padding } = this.findings;
    if (!this.mayBatch) return 'none';
    if (padding) return padding === 'equal' ? 'equal' : 'padded';
    return this.wasTried ? 'none' : undefined;
  }

  async prepare(): Promise<void> {
    await this.findings.findVocabulary();
    if (this.mayBatch) await this.findings.findPadding();
    this.wasTried = true;
  }

  async sharingKey(row: Row<OnnxCache>): Promise<string | undefined> {
    const length = lengthOf(row);
    if (this.sharing === 'equal') return `length ${length}`;
    const canPad = this.sharing === 'padded' && (await this.findings.holdsUpTo(length + 1));
    return canPad ? 'padded' : undefined;
  }

  step(past: OnnxCache, ids: number[]): Promise<Step<OnnxCache>> {
    const rows = ids.map((id) => [id]);
    return this.session.run(past, rows, { side: this.findings.side });
  }

  release(cache: OnnxCache): void {
    caches.releaseTensors(caches.tensorsOf(cache));
  }

  join(rows: Row<OnnxCache>[]): Promise<OnnxCache> {
    return caches.joinRows(this.session.runtime.Class, rows, this.findings.side);
  }

  split(row: Row<OnnxCache>, bounds: number[]): Promise<OnnxCache[]> {
    return caches.splitRow(this.session.runtime.Class, row, this.findings.side, bounds);
  }

  concat(parts: { cache: OnnxCache; length: number }[]): OnnxCache {
    return caches.concatParts(this.session.runtime.Class, parts);
  }

  bytesPerToken(cache: OnnxCache): number {
    return caches.bytesPerToken(cache);
  }
}
