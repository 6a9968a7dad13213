// A load from bytes, or a save to bytes, waits only for promises. A loop of those would never let the
// garbage collector free the tensors that the loop forgets.
import { Pacer } from '../async/turns.js';

let pacer: Pacer | undefined;

export async function giveCollectorItsTurn(): Promise<void> {
  pacer ??= new Pacer();
  if (pacer.isTurnDue) await pacer.turn();
}
