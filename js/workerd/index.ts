// The main entry in Cloudflare Workers, which the export condition `workerd` chooses.
export * from '../index.js';
export { createBatcher } from './shared-batcher.js';
