/** Size of the model, its alphabet and ONNX Runtime's wasm, set by vite.config.ts. */
declare const MODEL_DOWNLOAD_BYTES: number;
