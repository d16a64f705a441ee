import os from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These start servers or threads, or replace the clock, so each file gets a process of its own. */
const APART = [
  'test/{faults,history,opencode,package,playbooks,sandbox,temporal}/*.test.ts',
  'test/recovery/recorded*.test.ts',
  'test/triggers/{control,schedule,webhook}*.test.ts',
  'test/scripts/{agents,mcp,sandbox}.test.ts',
];

/** Parts of the paths of the slowest files, which start first so that no core idles at the end. */
const SLOWEST = ['temporal/limits', 'e2e/agents', 'main-job', 'run-view', 'playbooks/chat', 'e2e/playbooks', 'exports'];

class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const slow = ({ moduleId }: TestSpecification) => Number(SLOWEST.some((part) => moduleId.includes(part)));
    return (await super.sort(files)).sort((one, other) => slow(other) - slow(one));
  }
}

const unit = {
  globalSetup: 'test/support/setup-dist.ts',
  setupFiles: 'test/support/setup-seed.ts',
  // Many tests wait for servers, so one more than the cores keeps those busy.
  maxWorkers: os.availableParallelism() + 1,
  testTimeout: 60_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 30_000 } },
  // These are hundreds of small modules, which Node would load one by one in every process.
  deps: {
    optimizer: {
      ssr: { enabled: true, include: ['yaml', ...['', '/value', '/errors'].map((part) => `@sinclair/typebox${part}`)] },
    },
  },
};

export default defineConfig({
  cacheDir: '.cache/vite',
  test: {
    sequence: { sequencer: SlowestFirst },
    projects: [
      { extends: true, test: { ...unit, name: 'apart', include: APART } },
      {
        extends: true,
        test: {
          ...unit,
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/e2e/**', 'test/api/**', ...APART],
          isolate: false,
        },
      },
      {
        extends: true,
        test: {
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts', 'test/api/**/*.test.ts'],
          globalSetup: [unit.globalSetup, 'test/support/setup-vsix.ts'],
          maxWorkers: 2,
          isolate: false,
          sequence: { groupOrder: 1 },
          testTimeout: 240_000,
          hookTimeout: 240_000,
          expect: { poll: { timeout: 60_000, interval: 100 } },
        },
      },
    ],
  },
});
