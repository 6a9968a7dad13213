// How many rows a step may have, given the steps that failed with no request to blame.

/** After this many good steps, a failure is forgotten and a lowered limit doubles. */
const FIRST_PATIENCE = 100;

export class RowLimit {
  most = Infinity;
  /** The rows of the last failed step, until something explains or outdates that failure. */
  private failedRows: number | undefined;
  private goodSteps = 0;
  private patience = FIRST_PATIENCE;
  private wasRaised = false;

  /** One failure may be chance. With a second, the batch is taken to be too large. */
  stepFailed(rows: number): void {
    if (this.failedRows !== undefined) {
      this.most = Math.floor(rows / 2);
      // A failure makes all its rows start again, so a limit that proves lasting is tested less often.
      if (this.wasRaised) this.patience *= 2;
      this.wasRaised = false;
    }
    this.failedRows = rows;
    this.goodSteps = 0;
  }

  stepWorked(rows: number): void {
    if (rows >= (this.failedRows ?? 0)) this.failedRows = undefined;
    if (++this.goodSteps < this.patience) return;
    if (this.wasRaised) this.patience = FIRST_PATIENCE;
    this.wasRaised = this.most < Infinity;
    this.most *= 2;
    this.failedRows = undefined;
    this.goodSteps = 0;
  }

  requestWasBlamed(): void {
    this.failedRows = undefined;
  }
}
