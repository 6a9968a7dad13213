// The main job, given the library however it was loaded: TypedArrays in, a nested dict padded in
// place, values out.
export function job({ TensorDict, TensorDictError, memory, scope }) {
  const result = scope(() => {
    const ids = { data: Int32Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3] };
    const x = { data: Float32Array.of(0.5, 1.5, 2.5, 3.5, 4.5, 5.5), shape: [2, 3] };
    const td = new TensorDict({ ids, obs: { x } }, { batchSize: [2, 3] });
    let refusal;
    try {
      td.pad([0, 0, -4, 0], { inplace: true });
    } catch (error) {
      refusal = error instanceof TensorDictError && error.code;
    }
    const inPlace = td.pad([0, 0, 1, 1], { inplace: true, value: { obs: { x: -1 } } }) === td;
    const values = td.toList();
    return { inPlace, batchSize: td.batchSize, ids: values.ids, x: values.obs.x, refusal };
  });
  return { ...result, leakedBytes: memory.stats().liveBytes };
}
