// Sends a page's result, or its failure, back to the test.
export async function report(work) {
  const result = await work().catch((error) => ({ error: String(error) }));
  await fetch('/report', { method: 'POST', body: JSON.stringify(result) });
}
