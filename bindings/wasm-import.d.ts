// What the build puts in place of an imported .wasm file: see scripts/lib/inline-wasm.js.
declare module '*.wasm' {
  /** The name of a custom section that only this build's published module has. */
  export const BUILD_NAME: string;
  export function moduleBytes(): Uint8Array<ArrayBuffer>;
}
