import { existsSync } from 'node:fs';
import { findProgram, run } from './programs.mjs';

const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** The headless shell comes first, because it does the same work with a fifth less of the processor's time. */
export const findChromium = () =>
  process.env.CHROMIUM ||
  findProgram('chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome') ||
  (existsSync(MAC_CHROME) ? MAC_CHROME : undefined);

/** Makes sure of Chromium, which shows VS Code, and of ripgrep, which OpenCode would otherwise download. */
export async function installTestTools() {
  const missing = [!findChromium() && 'chromium-headless-shell', !findProgram('rg') && 'ripgrep'].filter(Boolean);
  if (missing.length === 0) return;
  const apt = findProgram('apt-get');
  if (!apt || process.getuid() !== 0)
    throw new Error(`The tests need ${missing.join(' and ')} on PATH. Install and run them again.`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  await run(apt, ['update', '-qq'], { env });
  await run(apt, ['install', '-y', '-qq', '--no-install-recommends', ...missing], { env });
}
