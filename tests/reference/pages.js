// The pages of the reference. Each subpath has one. An export of the main entry goes on the page whose
// `sources` hold the start of its file's path under js/, and stands there in their order.
export const PAGES = [
  {
    file: 'tensors.md',
    title: 'Tensors',
    about: 'How to make a tensor, how to read its values, and the methods that only tensors have.',
    sources: ['api/factories', 'api/random', 'api/tensor.ts', 'base/dtypes', 'input/source'],
  },
  {
    file: 'containers.md',
    title: 'Containers',
    about: 'Dicts of tensors, lazy stacks, tensorclasses, and entries that are not tensors.',
    sources: ['api/tensordict', 'api/container', 'api/typed-', 'api/tensorclass', 'api/non-tensor'],
  },
  {
    file: 'operations.md',
    title: 'Shape operations',
    about: 'Padding, reshaping, indexing, joining and writing, for tensors and containers alike.',
    sources: ['api/shaped', 'api/functions', 'api/types.ts'],
  },
  {
    file: 'math.md',
    title: 'Math',
    about: 'Arithmetic, comparisons, reductions and softmax, for tensors and containers alike.',
    sources: ['api/pointwise', 'api/reductions', 'api/numeric'],
  },
  {
    file: 'images.md',
    title: 'Images',
    about: "How to turn a picture into a model's input, and a detector's output into boxes.",
    sources: ['vision/images', 'vision/boxes'],
  },
  {
    file: 'audio.md',
    title: 'Audio',
    about: "How to turn a recording or a live stream into a model's input.",
    sources: ['audio/'],
  },
  {
    file: 'batching.md',
    title: 'Batching',
    about: 'How to pad samples into batches, and run many of them through a model.',
    sources: ['collate/', 'batcher/'],
  },
  {
    file: 'memory.md',
    title: 'Memory and errors',
    about: 'How to free tensors, how to watch and cap memory, and what a refused call throws.',
    sources: ['api/scope', 'api/memory', 'base/error-class'],
  },
  {
    file: 'onnx.md',
    title: 'ONNX Runtime',
    about: 'How to pass batches to ONNX Runtime, and read its outputs.',
    subpath: 'onnx',
  },
  {
    file: 'transformers.md',
    title: 'Transformers.js',
    about: 'How to convert to and from the tensors of Transformers.js.',
    subpath: 'transformers',
  },
  {
    file: 'tfjs.md',
    title: 'TensorFlow.js',
    about: 'How to convert to and from the tensors of TensorFlow.js.',
    subpath: 'tfjs',
  },
  {
    file: 'worker.md',
    title: 'Workers',
    about: "How to run a batcher's model in other threads.",
    subpath: 'worker',
  },
  {
    file: 'io.md',
    title: 'Files',
    about: 'How to load and save tensors, in formats that Python reads too.',
    subpath: 'io',
  },
  {
    file: 'generate.md',
    title: 'Text generation',
    about: 'How to generate text for many prompts at once with one language model.',
    subpath: 'generate',
  },
];
