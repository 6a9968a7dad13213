import { DECODER_CHECKS } from './decoder-checks.js';
import { host } from './node-host.js';
const ort = process.argv[2]=='web' ? host.ort : await import('onnxruntime-node');
ort.env.logLevel='fatal';
for (const [n,c] of Object.entries(DECODER_CHECKS)) { if (process.argv[3] && !n.includes(process.argv[3])) continue; const t=performance.now(); await c({...host,ort}).then(()=>console.log('ok',n,(performance.now()-t)|0),e=>console.log('FAIL',n,String(e.message).slice(0,400))); }
