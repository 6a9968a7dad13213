// The one instance of the module, made on first use, and views of its memory that outlast growth.
import { SLOTS, type Exports } from './generated/abi.js';
import { watchGrowth } from './growth.js';
import { BUILD_NAME, moduleBytes } from './tensordict.wasm';

let compiled: WebAssembly.Module | undefined;
let instance: Exports | undefined;
let firstSerial = 0;
let afterGrowth: () => void;

export function core(): Exports {
  return instance ?? instantiate();
}

function instantiate(): Exports {
  compiled ??= new WebAssembly.Module(moduleBytes());
  instance = new WebAssembly.Instance(compiled).exports as unknown as Exports;
  instance.start(firstSerial);
  afterGrowth = watchGrowth(instance);
  return instance;
}

/** Another build's module may have the same exports, and yet other numbers for dtypes or ops. */
export function isOwnModule(module: WebAssembly.Module): boolean {
  return WebAssembly.Module.customSections(module, BUILD_NAME).length > 0;
}

/** Has the next instance made from `module` rather than from the inlined bytes. */
export function useModule(module: WebAssembly.Module): void {
  compiled = module;
}

/** Lets the instance go. Serials carry on, so that no old handle matches a new node. */
export function dropInstance(): void {
  firstSerial = core().next_serial();
  instance = undefined;
  buffer = new ArrayBuffer(0);
  slotView = new Float64Array(0);
  heapViews.clear();
}

let buffer = new ArrayBuffer(0);

function currentBuffer(): ArrayBuffer {
  // Growth detaches the buffer. No view is then usable, so growing once more harms nobody.
  if (buffer.byteLength === 0) {
    const { memory } = core();
    afterGrowth();
    buffer = memory.buffer;
  }
  return buffer;
}

let slotView: Float64Array = new Float64Array(0);

/** The block of numbers that calls read and write. Good until the next call that can allocate. */
export function slots(): Float64Array {
  // Growth detaches a view, which leaves it with no elements.
  if (slotView.length === 0) {
    slotView = new Float64Array(currentBuffer(), core().slots_address(), SLOTS);
  }
  return slotView;
}

const heapViews = new Map<unknown, { length: number }>();

/** All of linear memory as one kind of TypedArray. Good until the next call that can allocate. */
export function heap<View extends { length: number }>(
  type: new (buffer: ArrayBuffer) => View,
): View {
  const cached = heapViews.get(type) as View | undefined;
  if (cached?.length) return cached;
  const view = new type(currentBuffer());
  heapViews.set(type, view);
  return view;
}
