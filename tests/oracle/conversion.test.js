// `to` against torch, and this library's own rule where torch's answer is undefined.
import assert from 'node:assert/strict';
import { tensor } from 'tensordict-wasm';
import { arrayFromBytes, checkEach, DTYPES, scopedTest, test } from '../support/index.js';
import { readFixture, summary } from './fixtures.js';

const FLOATS = DTYPES.filter((dtype) => dtype.includes('float'));
const INTEGERS = DTYPES.filter((dtype) => dtype.includes('int'));
const decode = (dtype, base64) => arrayFromBytes(dtype, Buffer.from(base64, 'base64'));

const CALLS = {
  'out of place': (input, dtype) => input.to(dtype),
  'in place': (input, dtype) => input.to(dtype, { inplace: true }),
  'from a strided view': (input, dtype) => input.repeatInterleave(2).index('::2').to(dtype),
};

for (const [how, call] of Object.entries(CALLS)) {
  test(`every pair of dtypes converts as in torch, ${how}`, () => {
    checkEach(
      readFixture('conversion'),
      ({ from, to, input, output }) => {
        const result = call(tensor(decode(from, input), { dtype: from }), to);
        assert.equal(result.dtype, to);
        assert.deepEqual(result.toTypedArray(), decode(to, output));
      },
      ({ from, to }) => `${from} to ${to}`,
    );
  });
}

const INFINITY_BITS = { float16: 0x7c00, bfloat16: 0x7f80 };
const everyHalf = Uint16Array.from({ length: 1 << 16 }, (_, bits) => bits);

for (const { dtype, lowHalves, widened, narrowed } of readFixture('half-rounding')) {
  scopedTest(`every ${dtype} widens exactly`, () => {
    const numbers = everyHalf.filter((bits) => (bits & 0x7fff) <= INFINITY_BITS[dtype]);
    const halves = tensor(numbers, { dtype });
    assert.deepEqual(summary(halves.to('float32')), widened);
    assert.deepEqual(summary(tensor(Float32Array.from(halves.toList()))), widened);
  });

  scopedTest(`float32 rounds to ${dtype} as in torch on both sides of every tie`, () => {
    const bits = new Uint32Array(everyHalf.length * lowHalves.length).map(
      (_, at) => (Math.floor(at / lowHalves.length) << 16) | lowHalves[at % lowHalves.length],
    );
    const floats = new Float32Array(bits.buffer).filter((value) => !Number.isNaN(value));
    assert.deepEqual(summary(tensor(floats).to(dtype)), narrowed);
  });
}

scopedTest('NaN stays NaN between floats, whatever its payload, and is true as a bool', () => {
  const payloads = Uint32Array.of(0x7fc00000, 0x7f800001, 0xffffffff, 0x7fffffff);
  const nans = tensor(new Float32Array(payloads.buffer));
  for (const from of FLOATS) {
    for (const to of FLOATS) assert.deepEqual(nans.to(from).to(to).toList(), Array(4).fill(NaN));
    assert.deepEqual(nans.to(from).to('bool').toList(), Array(4).fill(true));
  }
});

scopedTest('a float that an integer cannot hold saturates to 64 bits, then wraps', () => {
  const values = [NaN, Infinity, -Infinity, 1e30, -1e30, 300.5, -1.5, -70000, 2 ** 32 + 2 ** 10];
  const saturated = (value, low, high) => {
    if (Number.isNaN(value)) return 0n;
    return value >= high ? high : value <= low ? low : BigInt(Math.trunc(value));
  };
  for (const from of ['float32', 'float64']) {
    for (const to of INTEGERS.filter((dtype) => dtype !== 'uint64')) {
      const wrap = to.startsWith('u') ? BigInt.asUintN : BigInt.asIntN;
      const bits = Number(to.match(/\d+/)[0]);
      const expected = values.map((value) =>
        wrap(bits, saturated(value, -(2n ** 63n), 2n ** 63n - 1n)),
      );
      const converted = tensor(values, { dtype: from }).to(to).toList();
      assert.deepEqual(converted.map(BigInt), expected, `${from} to ${to}`);
    }
    const unsigned = tensor([NaN, Infinity, 1e30], { dtype: from }).to('uint64');
    assert.deepEqual(unsigned.toList(), [0n, 2n ** 64n - 1n, 2n ** 64n - 1n]);
  }
});
