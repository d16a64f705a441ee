#!/usr/bin/env node
import Module from 'node:module';
import { join } from 'node:path';
import envPaths from 'env-paths';

// From version 22.8, Node can keep the code that it compiles. That holds only for what is loaded afterwards.
const { enableCompileCache } = Module as { enableCompileCache?: (folder: string) => unknown };
enableCompileCache?.(join(envPaths('baton', { suffix: '' }).cache, 'compiled'));
await import('./program.ts');
