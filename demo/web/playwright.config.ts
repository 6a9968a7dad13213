// Runs the tests, and the script behind the README's picture, on the built demo in Chromium.

import { defineConfig } from '@playwright/test';
import { findChromium, noChromium } from '../../scripts/lib/chromium.js';
import { findOnPath } from '../../scripts/lib/project.js';

// Each test has a window of its own. The whole browser draws its toolbar for each, and the shell has none.
const shell = process.env.CHROMIUM ? undefined : findOnPath('chromium-headless-shell');
const executablePath = shell ?? findChromium();
if (!executablePath) throw new Error(noChromium);

export default defineConfig({
  globalSetup: './tests/serve.ts',
  outputDir: './build/test-results',
  forbidOnly: true,
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
  use: {
    viewport: { width: 1280, height: 900 },
    launchOptions: { executablePath },
  },
  projects: [
    { name: 'tests', testDir: './tests' },
    { name: 'picture', testDir: './scripts', testMatch: 'picture.ts' },
  ],
});
