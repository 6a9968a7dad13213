// Serves the built files as a static host would: under a subpath, with no fallback page.

import { preview } from 'vite';

export default async function serve(): Promise<() => Promise<void>> {
  const server = await preview({ base: '/any/subpath/', appType: 'mpa', preview: { port: 0 } });
  process.env.DEMO_URL = server.resolvedUrls!.local[0];
  return () => server.close();
}
