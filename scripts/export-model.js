// Prints the folder of a model in ONNX, and exports it first if need be:
// `node scripts/export-model.js t5-small`.
import { exportedModel } from './lib/exported-models.js';

console.log(exportedModel(process.argv[2]));
