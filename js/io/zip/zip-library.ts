// The parts of zip.js that npz and tdz need. The build makes this a file of its own, which a program
// loads only when it meets a zip. This form of the library inflates with the platform's streams.
export { Reader, ZipReader, ZipWriter } from '@zip.js/zip.js/lib/zip-core-custom.js';
