import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/test-tools.mjs';

/** With no GPU, one spinner keeps a core drawing, and the workbench's turn even where motion is reduced. */
const STILL_WORKBENCH = `if (window === top) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('.codicon, .codicon::before, .custom-view-tree-node-item-icon::before, .progress-bit { animation: none !important }');
  document.adoptedStyleSheets = [sheet];
}`;

/** A test's page lives too briefly to earn back the time of the optimising compilers. */
const NO_OPTIMISING = '--js-flags=--no-turbofan --no-maglev';

/** Opens a page that can reach loopback only. A `frugal` one saves the processor's time, and is not one to measure in. */
export async function openBrowser({
  viewport = { width: 1400, height: 850 },
  deviceScaleFactor = 1,
  frugal = true,
} = {}) {
  const executablePath = findChromium();
  if (!executablePath)
    throw new Error('Chromium was not found. Install Chromium or Chrome, or set CHROMIUM to its path.');
  const browser = await chromium.launch({
    executablePath,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ...(frugal ? [NO_OPTIMISING] : []),
    ],
  });
  const page = await browser.newPage({
    viewport,
    deviceScaleFactor,
    reducedMotion: frugal ? 'reduce' : 'no-preference',
    // The server would compress the workbench's 16 MB anew for each load.
    extraHTTPHeaders: { 'accept-encoding': 'identity' },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  if (frugal) await page.addInitScript(STILL_WORKBENCH);
  page.setDefaultTimeout(60_000);
  // Leaving a window that has unsaved files asks first.
  page.on('dialog', (dialog) => void dialog.accept());
  return { browser, page };
}
