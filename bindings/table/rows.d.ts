// What the rows of the table may hold. Each .js file here exports some of a Table's sections, and
// `npm run generate` writes both sides of the boundary from them.

export type Limits = Record<string, { value: number; note: string }>;

export interface Member {
  /** What TypeScript and messages call it. */
  name: string;
  /** Its C constant. The default is the enum's prefix and the name in capitals. */
  c?: string;
  note?: string;
}

export interface Enum {
  /** The C type. */
  c: string;
  /** The default is `TD_`. */
  prefix?: string;
  members: (string | Member)[];
}

export type Enums = Record<string, Enum>;

/** Several results, which the C function gives as one value. */
export interface Struct {
  /** The C type of that value. */
  struct: string;
  /** Each is the struct's member of the same name, or else a C expression on the value, `out`. */
  fields: Record<string, string | [type: string, expression: string]>;
}

/** One export. A type is one of those in scripts/abi/types.js, or the name of an enum. */
export interface Call {
  /** The parameters and their types, in the order of the C function's. */
  takes?: Record<string, string>;
  gives?: string | Struct;
  /** The C function returns a status, and writes what it gives through a last parameter, `result`. */
  canFail?: boolean;
  /** Adds a last parameter `inPlace`, which makes `result` NULL. */
  worksInPlace?: boolean;
  /** The C expression, where it is not `td_<name>(<parameters>)`. */
  call?: string;
  note?: string;
}

export type Calls = Record<string, Call>;

/** The ops that work element by element, by the name of their method. */
export type PointwiseOps = Record<
  string,
  {
    /** How many inputs it has, counting the receiver. */
    inputs: 1 | 2 | 3;
    /** The dtype that its inputs promote to; the same but float32 for integers and bools; or bool. */
    gives: 'common' | 'float' | 'bool';
    /**
     * What its inputs must be, if not anything.
     * - `numbers`: not all bools.
     * - `noBools`: not even one bool.
     * - `divisor`: numbers, of which the second has no 0 if they are integers.
     * - `exponent`: numbers, of which the second is no negative scalar if they are integers.
     * - `truths`: anything, of which only counts whether it is 0. They are not promoted.
     */
    takes?: 'numbers' | 'noBools' | 'divisor' | 'exponent' | 'truths';
  }
>;

export interface Table {
  POINTWISE: PointwiseOps;
  LIMITS: Limits;
  ENUMS: Enums;
  CALLS: Calls;
}
