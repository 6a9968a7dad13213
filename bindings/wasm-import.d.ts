// The build inlines an imported .wasm file as printable ASCII. A byte is the character with code
// 41 + byte % 86, after a `!` (33) from 86 up or a `"` (34) from 172 up. Base64 spells a run of
// bytes differently by where it starts, which hides repeats from gzip and costs a quarter more.
declare module '*.wasm' {
  const text: string;
  export default text;
}
