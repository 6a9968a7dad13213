// Runs the C tests under AddressSanitizer and UBSan. Arguments go to ctest, such as `-R arena`.
import { buildNative, runNativeTests } from './lib/cmake.js';

runNativeTests(buildNative('test'), process.argv.slice(2), { UBSAN_OPTIONS: 'print_stacktrace=1' });
